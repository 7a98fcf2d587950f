"""The rule that a line belongs to: its lead-in, its list, its exceptions, or the answer under a question."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from sopdesk.text.addresses import without_addresses
from sopdesk.text.brackets import is_label
from sopdesk.text.fold import fold
from sopdesk.text.markers import is_list_item
from sopdesk.text.sections import Section, Span, line_spans
from sopdesk.text.sentences import sentence_spans

# In bytes.
_LONGEST_WHOLE_LINE, _PIECE = 700, 350  # a longer line is quoted in runs of sentences
_SHORT_LIST = 800  # comes whole with any of its items
_LONGEST_RULE = 1500
_CAPTION = 70

_QUESTION = re.compile(r"(?:q|问题?) ?\d{0,3} ?[:.、]|question ?\d{0,3} ?[:.]|.{1,200}\?\W{0,2}$")
_QUALIFIES = re.compile(
    r"[(※*\s]*(?:但|惟|唯|不过|然而|除外|例外|备?注[意:]|前[项款二两]|上[述开]"
    r"|(?:however|but|except(?:ions?)?|unless|otherwise|note|please note|provided|this (?:does not|doesn't))\b)"
)
_REFERS_BACK = re.compile(r"前[款项目二两]|同上|\b(?:preceding|previous) (?:item|paragraph)")
_FIGURE = re.compile(
    r"\d|[一二两三四五六七八九十百千万半] ?个?(?:[日天月年周元时倍次]|小时|星期)|百分之"
    r"|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|half|twice|(?:mon|fri)day)\b"
)
_NUMBERED, _FIRST = re.compile(r"\d{1,3}(?:[.)] |、)"), re.compile(r"1\D")
_STEP = re.compile(r"(?:step|stage|phase) ?\w{1,5}\b|步骤 ?[\d一二三四五六七八九十]|第.{1,3}(?:步|阶段)")
_BULLET = re.compile(r"[-*•·▪●○■□◆]")


@dataclass(frozen=True)
class Rule:
    span: Span
    lead_in: str | None = None  # if it stands apart from the span
    left_out: int = 0  # lines of its list that are not in the span
    columns: tuple[int, ...] = ()  # the asker's own, where a table's brackets run along its header


def has_figure(text: str) -> bool:
    return bool(_FIGURE.search(fold(_NUMBERED.sub("", without_addresses(text)))))


def list_items(text: str) -> int:
    return sum(map(is_list_item, text.split("\n", 40)))


def is_step(heading: str) -> bool:
    return bool(_STEP.match(fold(heading)))


def has_steps(section: Section) -> bool:
    return list_items(section.text) > 2 or any(map(is_step, section.headings))


def is_question(line: str) -> bool:
    return bool(_QUESTION.match(fold(without_addresses(line)))) and not line.startswith("|")


def is_lead_in(line: str) -> bool:
    return without_addresses(line).endswith((":", "："))


def is_caption(line: str) -> bool:
    """A short line that heads the next without being a heading."""
    line = without_addresses(line)
    is_short = 0 < len(line.encode()) <= _CAPTION and not is_list_item(line)
    return is_short and (line[-1].isalnum() or line[-1] in "】]")


def first_step(lines: list[str]) -> int:
    """Where the numbering starts that the last of these lines is in. Notes and bullets may stand between steps."""
    numbered = [at for at, line in enumerate(lines) if _NUMBERED.match(line)]
    if not numbered or not all(map(is_list_item, lines[numbered[-1] + 2 :])):
        return len(lines) - 1
    return next((at for at in reversed(numbered) if _FIRST.match(lines[at])), numbered[0])


def pieces_of(text: str, line: Span) -> list[Span]:
    if _size(text, line) <= _LONGEST_WHOLE_LINE:
        return [line]
    pieces: list[Span] = []
    for sentence in sentence_spans(text, line):
        goes_on = not _size(text, sentence) or _QUALIFIES.match(fold(sentence.of(text)[:30]))
        if pieces and (goes_on or _size(text, pieces[-1]) < _PIECE):
            sentence = Span(pieces.pop().start, sentence.end)
        pieces.append(sentence)
    return pieces


def outcomes_under_labels(text: str) -> dict[str, Span]:
    """Conditions that each have their outcome on the next line, as in a nested list."""
    lines = [(line, is_label(line.of(text))) for line in line_spans(text)]
    found = {label.of(text): below for (label, is_one), (below, is_too) in pairwise(lines) if is_one and not is_too}
    return found if len(found) > 1 else {}


def with_exceptions(text: str, span: Span) -> Span:
    """And the lines straight after it that qualify it."""
    for line in line_spans(text, Span(span.end, len(text))):
        if not _QUALIFIES.match(fold(line.of(text)[:30])) or _size(text, Span(span.start, line.end)) > _LONGEST_RULE:
            break
        span = Span(span.start, line.end)
    return span


def rule_around(text: str, piece: Span) -> Rule:
    spans = list(line_spans(text))
    lines = [span.of(text) for span in spans]
    at = bisect_right(spans, piece.start, key=lambda span: span.start) - 1
    if piece.end < spans[at].end:  # part of a long paragraph
        asked = at and piece.start == spans[at].start and is_question(lines[at - 1])
        return Rule(Span(spans[at - 1].start if asked else piece.start, piece.end))
    first, last = _block(lines, at)
    start = piece.start if first == at else spans[first].start
    longest = _LONGEST_RULE if _introduced(lines, at) > at or is_question(lines[first]) else _SHORT_LIST
    if _size(text, Span(start, spans[last].end)) <= longest or first == last:
        if first and start == spans[first].start and _REFERS_BACK.search(fold(lines[first][:60])):
            start = spans[first - 1].start if len(lines[first - 1].encode()) <= _LONGEST_WHOLE_LINE else start
        return Rule(with_exceptions(text, Span(start, spans[last].end)))
    end = _introduced(lines, at)
    begin = at - 1 if at - 1 > first and _REFERS_BACK.search(fold(lines[at])) else at
    while end > at and _size(text, Span(piece.start, spans[end].end)) > _LONGEST_RULE:
        end -= 1
    span = Span(piece.start if begin == at else spans[begin].start, spans[end].end)
    lead_in = None if first == at or _introduced(lines, first) < at else pieces_of(text, spans[first])[-1].of(text)
    return Rule(span, lead_in, max(0, last - first - (end - begin) - bool(lead_in)))


def _block(lines: list[str], at: int) -> tuple[int, int]:
    """The first and last line of what this one introduces, or else of what it is introduced with."""
    if (last := _introduced(lines, at)) > at:
        return at, last
    above = (first for first in range(at - 1, max(at - 60, -1), -1) if _introduced(lines, first) >= at)
    if (first := next(above, None)) is not None:
        return first, _introduced(lines, first)
    first = at  # steps belong together even with no lead-in
    while _NUMBERED.match(lines[at]) and first and is_list_item(lines[first - 1]) and not _FIRST.match(lines[first]):
        first -= 1
    while _NUMBERED.match(lines[at]) and last + 1 < len(lines) and _NUMBERED.match(lines[last + 1]):
        last += 1
    return first, last


def _introduced(lines: list[str], at: int) -> int:
    """The last line that this one introduces, or itself."""
    line, last = lines[at], at
    following = lines[at + 1 :]
    if not following or line.startswith("|"):
        return at
    if is_question(line):
        count = next((n for n, each in enumerate(following) if is_question(each)), len(following))
        return at + count
    own, next_kind = _kind(line), _kind(following[0])
    if not next_kind:
        return at + ((is_lead_in(line) or is_caption(line)) and not following[0].startswith("|"))
    is_back_out = next_kind in map(_kind, lines[:at])  # the last of some sub-items
    if own and not is_lead_in(line) and (own in (next_kind, "bullet") or is_back_out):
        return at
    for each in following:
        if not _kind(each) or (_kind(each) == own and (own != next_kind or is_lead_in(each))):
            break
        last += 1
    return last


def _kind(line: str) -> str:
    """Of its list marker. A section keeps no indentation, so only a change of kind shows nesting."""
    if not is_list_item(line):
        return ""
    if _BULLET.match(line):
        return "bullet"
    bracket, first = ("(", fold(line[1])) if line[0] in "(（" else ("", fold(line[0]))
    return bracket + ("1" if first.isdigit() else "a" if first.isascii() else "一")


def _size(text: str, span: Span) -> int:
    return len(without_addresses(span.of(text)).encode())
