"""Finds brackets in list items and running sentences."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from sopdesk.text.brackets.clauses import Clause, find_clauses
from sopdesk.text.brackets.groups import Bracket, Candidate, Group, continues, is_ladder, split_into_groups, terms
from sopdesk.text.brackets.topics import topic_after, topic_before, topic_of_lead_in
from sopdesk.text.fold import fold
from sopdesk.text.quantities import LIST_MARKER, fold_keeping_markers

_MARKER = re.compile(LIST_MARKER)
_NUMBERING = re.compile("(?P<digit>[0-9]+)|(?P<han>[一二三四五六七八九十]+)|(?P<letter>[a-z]+)|(?P<sign>[㈠-㈩⑴-⒛])")
_HEADING = re.compile(r"#|第 ?[0-9一二三四五六七八九十百零-]{1,8} ?[章节]")  # articles in one passage are brackets
_DEADLINE = re.compile(r"^within|^after|^from|(?<!以)内$|起$")
_MARKED_AS_CONDITION = re.compile(r"[^,;。]{0,8}(?:者|的,|:)")
_PLAIN = ""


@dataclass(frozen=True)
class _Found:
    candidate: Candidate
    sentence: tuple[int, int]  # which line, and which sentence of it


def groups_in_prose(lines: list[str]) -> list[Group]:
    """`lines` has no table in it."""
    lines = [line for line in lines if line.strip()]
    folded = [fold_keeping_markers(line) for line in lines]
    styles = [_marker_style(line) for line in folded]
    sequences: dict[tuple[int, str, str], list[_Found]] = defaultdict(list)
    open_lists: list[tuple[str, int]] = []  # the style and first line of each list that is still going on
    for at, line in enumerate(lines):
        clauses = find_clauses(folded[at])
        still_open = [style for style, _ in open_lists]
        if styles[at] == _PLAIN and (not clauses or _HEADING.match(folded[at]) or still_open != [_PLAIN]):
            open_lists.clear()
            if not clauses:
                continue
        elif styles[at] in still_open:
            del open_lists[still_open.index(styles[at]) + 1 :]
        if not open_lists or open_lists[-1][0] != styles[at]:
            open_lists.append((styles[at], at))
        first = open_lists[-1][1]
        introduces = first > 0 and (styles[at] != _PLAIN or folded[first - 1].rstrip(" *").endswith(":"))
        lead_in = lines[first - 1].strip() if introduces else None
        for dimension in dict.fromkeys(clause.condition.dimension for clause in clauses):
            alike = [clause for clause in clauses if clause.condition.dimension == dimension]
            sequences[first, styles[at], dimension] += _in_line(line, at, alike, lead_in, styles[at] != _PLAIN)
    return [group for (_, style, _), found in sequences.items() for group in _groups(found, style != _PLAIN)]


def _marker_style(folded: str) -> str:
    """The same for 一、 and 二、, and different for (一) and for deeper bullets."""
    marker = _MARKER.match(folded)
    return _NUMBERING.sub(lambda number: str(number.lastgroup), marker[0]) if marker else _PLAIN


def _groups(found: list[_Found], is_list: bool) -> list[Group]:
    sentences = {id(each.candidate): each.sentence for each in found}

    def hangs_together(group: Group) -> bool:
        """Separate sentences that each name a threshold are a ladder only if they grant the same kind of thing."""
        if is_list or not is_ladder(group) or len({sentences[id(member)] for member in group}) == 1:
            return True
        shared_terms = frozenset.intersection(*(member.outcome for member in group))
        return bool(frozenset.intersection(*(member.figures for member in group)) or shared_terms)

    return [group for group in split_into_groups(each.candidate for each in found) if hangs_together(group)]


def _in_line(line: str, at: int, clauses: list[Clause], lead_in: str | None, is_item: bool) -> list[_Found]:
    folded = fold_keeping_markers(line)
    found = [_Found(_candidate(line, folded, clause, lead_in), (at, clause.sentence)) for clause in clauses]
    if is_item and (len(found) == 1 or not continues([found[0].candidate], found[1].candidate)):
        return [_with_bracket(found[0], line.strip(), lead_in)]
    if len(found) == 1:
        return found

    first = clauses[0]
    colon = folded.rfind(":", first.start, first.opening_end) + 1
    if colon and not any(":" in folded[clause.start : clause.opening_end] for clause in clauses[1:]):
        opening = line[first.start : colon].strip()
        found[0] = _with_bracket(found[0], line[colon : first.end].strip(), opening)
        return [_with_bracket(each, each.candidate.bracket.text, opening) for each in found]

    opening = line[first.start : first.opening_end].strip(" *")
    for index, each in enumerate(found[1:], 1):
        text = each.candidate.bracket.text
        # A clause with a subject of its own needs no opening, which might name another bracket's outcome.
        subject = each.candidate.subject
        has_own_subject = bool(subject) if opening.isascii() else not subject <= found[0].candidate.subject
        if terms(fold(opening)) and opening not in text and not has_own_subject:
            found[index] = _with_bracket(each, text, opening)
    return found


def _with_bracket(found: _Found, text: str, lead_in: str | None) -> _Found:
    return replace(found, candidate=replace(found.candidate, bracket=Bracket(text, lead_in)))


def _candidate(line: str, folded: str, clause: Clause, lead_in: str | None) -> Candidate:
    condition = clause.condition
    before, after = folded[clause.start : condition.start], folded[condition.end : clause.end]
    topic = topic_after(after) or topic_before(re.split("[,:]", before)[-1]) or topic_of_lead_in(before)
    has_deadline_word = bool(_DEADLINE.search(folded[condition.start : condition.end]))
    is_step = condition.high is None and bool(clause.figures) and (topic == "service" or condition.first[0] >= 90)
    return Candidate(
        Bracket(line[clause.start : clause.end].strip(), lead_in),
        condition,
        topic=topic or topic_of_lead_in(fold(lead_in or "")),
        subject=terms(folded[clause.start : clause.opening_end]),
        outcome=terms(after),
        figures=clause.figures,
        is_deadline=has_deadline_word and not is_step and not _MARKED_AS_CONDITION.match(after),
    )
