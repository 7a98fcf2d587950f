"""A part of a section that has been chosen for quoting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sopdesk.retrieval.lines import Line
from sopdesk.store.chunks import Chunk
from sopdesk.text.rules import Rule
from sopdesk.text.sections import Span

Outline = Callable[[Chunk], list[Chunk]]  # every section of a chunk's document, each as one chunk

LONGEST_ANSWER, MOST_LINES = 5000, 60  # the first in bytes


@dataclass(frozen=True)
class Pick:
    chunk: Chunk
    rule: Rule

    @property
    def text(self) -> str:
        return self.rule.span.of(self.chunk.section.text)

    def holds(self, line: Line) -> bool:
        return self.chunk.section_id == line.chunk.section_id and self.rule.span.holds(line.span)


def chance_of(picks: Sequence[Pick], lines: Sequence[Line]) -> float:
    return sum(line.chance for line in lines if any(pick.holds(line) for pick in picks))


def size_of(picks: Sequence[Pick]) -> int:
    return sum(len(pick.text.encode()) for pick in picks)


def merged(picks: Sequence[Pick]) -> list[Pick]:
    """The best section first, and within each the document's own order. Neighbours become one quote."""
    order = list(dict.fromkeys(pick.chunk.section_id for pick in picks))
    found: list[Pick] = []
    for pick in sorted(picks, key=lambda pick: (order.index(pick.chunk.section_id), pick.rule.span)):
        if found and _adjoins(found[-1], pick):
            rule = found.pop().rule
            span = Span(rule.span.start, max(rule.span.end, pick.rule.span.end))
            added = pick.chunk.section.text.count("\n", rule.span.end, span.end)
            left_out = max(0, rule.left_out - added) if rule.left_out else pick.rule.left_out
            pick = Pick(pick.chunk, replace(rule, span=span, left_out=left_out))
        found.append(pick)
    return found


def _adjoins(first: Pick, second: Pick) -> bool:
    is_next = first.chunk.section_id == second.chunk.section_id and second.rule.span.start <= first.rule.span.end + 1
    return is_next and second.rule.lead_in in (None, first.rule.lead_in, *first.text.split("\n"))
