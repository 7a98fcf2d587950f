"""Widens the chunk that matched to the clause around it."""

from collections.abc import Callable, Sequence

from sopdesk.text.addresses import without_addresses
from sopdesk.text.markers import is_list_item
from sopdesk.text.sections import TABLE_RULE, Section, Span, line_spans
from sopdesk.text.sentences import sentence_spans

# In UTF-8, which gives about as much meaning in each language: 500 Chinese characters or 250 English words.
PASSAGE_BYTES = 1500


def widen(section: Section, match: Span, taken: Sequence[Span] = (), size: int = PASSAGE_BYTES) -> Span:
    """As much around the match as fits, in whole lines if possible, short of passages that were already taken.

    Addresses count towards a passage, which is shown, and not towards a smaller window, which is only ranked.
    """
    floor = max((span.end for span in taken if span.end <= match.start), default=0)
    ceiling = min((span.start for span in taken if span.start >= match.end), default=len(section.text))
    text = section.text

    def fits(start: int, end: int) -> bool:
        shown = section.excerpt(Span(start, end)) if floor <= start and end <= ceiling else None
        return (
            shown is not None and len((shown if size == PASSAGE_BYTES else without_addresses(shown)).encode()) <= size
        )

    if fits(0, len(text)):
        return Span(0, len(text))
    lines = [line for line in line_spans(text) if not TABLE_RULE.fullmatch(line.of(text))]
    touched = [line for line in lines if line.end > match.start and line.start < match.end]
    if not touched:
        return match
    if not fits(touched[0].start, touched[-1].end):
        return _grown(match, [sentence for line in lines for sentence in sentence_spans(text, line)], fits)
    span = Span(touched[0].start, touched[-1].end)
    lead_in = _lead_in(text, lines, touched[0])
    return _grown(Span(lead_in.start, span.end) if fits(lead_in.start, span.end) else span, lines, fits)


def _lead_in(text: str, lines: Sequence[Span], line: Span) -> Span:
    """The line that introduces the list that this line is in. An item means little without it."""
    index = lines.index(line)
    while index and is_list_item(lines[index].of(text)) and not lines[index].of(text).endswith((":", "：")):
        index -= 1
    return lines[index]


def _grown(span: Span, units: Sequence[Span], fits: Callable[[int, int], bool]) -> Span:
    start, end = span
    earlier = [unit.start for unit in units if unit.start < start]
    later = [unit.end for unit in reversed(units) if unit.end > end]
    while True:
        reached = start, end
        if later and fits(start, later[-1]):
            end = later.pop()
        if earlier and fits(earlier[-1], end):
            start = earlier.pop()
        if reached == (start, end):
            return Span(start, end)
