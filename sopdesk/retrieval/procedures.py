"""A procedure from its first step to its last, however many chunks and sections it spans."""

import re
from collections.abc import Sequence

from sopdesk.retrieval.lines import Line
from sopdesk.retrieval.picks import LONGEST_ANSWER, MOST_LINES, Outline, Pick
from sopdesk.store.chunks import Chunk
from sopdesk.text.fold import fold
from sopdesk.text.markers import Rank, is_list_item, leading_marker
from sopdesk.text.rules import Rule, first_step, is_step, list_items
from sopdesk.text.sections import Span, line_spans

_SHORT_SECTION = 1800  # in bytes
_PROCEDURE = re.compile(r"流程|程序|步骤|\b(?:procedure|process|steps|how to)\b")


def procedure(lines: Sequence[Line], outline: Outline) -> list[Pick]:
    def chance_of_section(line: Line) -> float:
        return sum(each.chance for each in lines if each.chunk.section_id == line.chunk.section_id)

    best = max(lines, key=chance_of_section)
    parts = _carried_on(best.chunk, outline(best.chunk)) or [best.chunk]
    start = _start(best) if len(parts) == 1 else 0
    every = [(part, line) for part in parts for line in line_spans(part.section.text)]
    spans: dict[int, tuple[Chunk, Span]] = {}
    room, shown = LONGEST_ANSWER, 0
    for part, line in (each for each in every if each[1].start >= start):
        if (room := room - len(line.of(part.section.text).encode())) < 0 < shown or shown == MOST_LINES:
            break
        spans[part.section_id] = part, Span(spans.get(part.section_id, (part, line))[1].start, line.end)
        shown += 1
    *picks, last = (Pick(part, Rule(span)) for part, span in spans.values())
    return [*picks, Pick(last.chunk, Rule(last.rule.span, left_out=len(every) - shown))]


def _start(best: Line) -> int:
    """In a long section, what stands before the list is another matter."""
    text = best.chunk.section.text
    if len(text.encode()) <= _SHORT_SECTION:
        return 0
    earlier = [line for line in line_spans(text) if line.start <= best.span.start]
    earlier = earlier[: first_step([line.of(text) for line in earlier]) + 1]
    return next((line.start for line in reversed(earlier) if not is_list_item(line.of(text))), 0)


def _carried_on(chunk: Chunk, sections: Sequence[Chunk]) -> list[Chunk]:
    """Steps may be headings, or stand in the sections under this one. A long list is stored in parts."""
    own = chunk.section.headings

    def under(headings: tuple[str, ...]) -> list[Chunk]:
        return [each for each in sections if each.section.headings[: len(headings)] == headings]

    def is_short(some: Sequence[Chunk]) -> bool:
        return sum(len(each.section.text.encode()) for each in some) <= LONGEST_ANSWER

    if depth := next((at for at in range(len(own), 0, -1) if is_step(own[at - 1])), None):
        return under(own[: depth - 1])
    if list_items(chunk.section.text) > 1:
        return [each for each in under(own) if each.section.headings == own]
    marker = leading_marker(own[-1]) if len(own) > 1 else None
    is_numbered = marker and marker.rank > Rank.ARTICLE and _PROCEDURE.search(fold(own[-2]))
    family = under(own[:-1] if is_numbered else own)
    if any(is_step(heading) for each in family for heading in each.section.headings[len(own) :][:1]):
        return family
    return family if (len(own) > 1 or _PROCEDURE.search(fold(chunk.title))) and is_short(family) else []
