"""Reads each line's number in the light of the lines around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sopdesk.parsing.blocks import Block, Heading, Paragraph, Table
from sopdesk.parsing.titles import CAPTION_BYTES, is_caption
from sopdesk.text.brackets import is_label
from sopdesk.text.brackets.conditions import Condition, find_conditions
from sopdesk.text.fold import fold, squash
from sopdesk.text.markers import Marker, Rank, leading_marker
from sopdesk.text.quantities import find_quantities

_LEADERS = re.compile(r"[.…·．]{4} ?\d{1,4}$|…… ?\d{1,4}$")
_PAGE_NUMBER = re.compile(r" \d{1,4}$")
_BARE_NUMBER = re.compile(r"([1-9]\d?) (?=[^\W\da-z])")
_ANNEX = re.compile(r"附 ?[则件表录] ?[\d一二三四五六七八九十]{0,3}(?= |$)|(?:appendix|annex) [a-z\d]{1,3}(?=[ :.]|$)")
_BRACKET_CHARACTERS = 400


@dataclass(frozen=True)
class Numbered:
    block: Block
    marker: Marker | None
    has_subclauses: bool = False  # 4, when 4.1 is the next number
    is_bracket: bool = False  # one of a list such as 未滿一年…, 一年以上…
    follows_bracket: bool = False

    @property
    def text(self) -> str:
        return "" if isinstance(self.block, Table) else self.block.text

    @property
    def rest(self) -> str:
        return self.text[self.marker.end if self.marker else 0 :].strip()


def numbered(blocks: Sequence[Block]) -> list[Numbered]:
    lines = [Numbered(block, None if isinstance(block, Table) else leading_marker(block.text)) for block in blocks]
    for step in (_without_contents, _with_parents, _with_annexes, _without_bracket_headings, _with_brackets):
        lines = step(lines)
    return lines


def _without_contents(lines: list[Numbered]) -> list[Numbered]:
    """An entry in a table of contents looks like the heading that it points to."""
    whole_lines = {squash(line.text) for line in lines if line.marker and len(line.text) <= 2 * CAPTION_BYTES}

    def is_entry(text: str) -> bool:
        page = _PAGE_NUMBER.search(text)
        return bool(_LEADERS.search(text) or (page and squash(text[: page.start()]) in whole_lines))

    return [
        Numbered(line.block, None)
        if line.marker and isinstance(line.block, Paragraph) and is_entry(line.text)
        else line
        for line in lines
    ]


def _with_parents(lines: list[Numbered]) -> list[Numbered]:
    """Finds the lines that stand over 4.1. They may have a bare number, "4 Leave", and then so do their siblings."""
    found, next_number = [], None
    for line in reversed(lines):
        marker = line.marker or _bare_marker(line.text)
        if marker and marker.rank == Rank.ARABIC_ITEM and next_number == f"{marker.number}.1":
            line = Numbered(line.block, marker, has_subclauses=True)
        next_number = line.marker.number if line.marker else next_number
        found.append(line)
    found.reverse()
    last_bare = None
    for index, line in enumerate(found):
        bare = _bare_marker(line.text)
        if bare and (line.has_subclauses or last_bare == int(bare.number) - 1):
            found[index], last_bare = replace(line, marker=bare), int(bare.number)
    return found


def _bare_marker(text: str) -> Marker | None:
    match = _BARE_NUMBER.match(text)
    if not match or not is_caption(text) or any(quantity.unit != "number" for quantity in find_quantities(text)):
        return None
    return Marker(Rank.ARABIC_ITEM, match[1], match.end(1), set_apart=True)


def _with_annexes(lines: list[Numbered]) -> list[Numbered]:
    """An annex after the last clause is no part of that clause."""
    last_clause = max(
        (i for i, line in enumerate(lines) if line.marker and line.marker.rank <= Rank.ARTICLE), default=0
    )
    return [
        Numbered(line.block, Marker(Rank.CHAPTER, "", annex.end(), set_apart=True))
        if index > last_clause > 0
        and is_caption(line.text.replace(":", ""))
        and (annex := _ANNEX.match(fold(line.text)))
        else line
        for index, line in enumerate(lines)
    ]


def _without_bracket_headings(lines: list[Numbered]) -> list[Numbered]:
    """Headings such as "After 5 years", each over one paragraph, are a list that must be read as a whole."""
    blocks = [line.block for line in lines]
    levels = {
        at: block.level
        for at, (block, below) in enumerate(pairwise(blocks))
        if isinstance(block, Heading)
        and isinstance(below, Paragraph)
        and all(isinstance(after, Heading) and after.level <= block.level for after in blocks[at + 2 : at + 3])
        and not lines[at].marker
        and is_label(block.text)
    }
    found = list(lines)
    for at, level in levels.items():
        continues = levels.get(at - 2) == level and isinstance(found[at - 2].block, Paragraph)
        # Under a sibling with another subject, they would be cited as part of that one.
        earlier = (block for before in reversed(range(at)) if isinstance(block := blocks[before], Heading))
        if continues or (levels.get(at + 2) == level and next(earlier, Heading("", -1)).level < level):
            found[at] = Numbered(Paragraph(lines[at].text, blocks[at].page), None)
    return found


def _with_brackets(lines: list[Numbered]) -> list[Numbered]:
    joins = [False, *(_are_brackets(above, line) for above, line in pairwise(lines)), False]
    return [
        replace(line, is_bracket=True, follows_bracket=above) if above or below else line
        for line, (above, below) in zip(lines, pairwise(joins), strict=True)
    ]


def _are_brackets(above: Numbered, line: Numbered) -> bool:
    """Whether two neighbours each set a bound on the same kind of thing, as 未滿一年 and 一年以上 do."""
    if not (above.marker and line.marker and above.marker.rank == line.marker.rank > Rank.DIVISION):
        return False
    if line.marker.number == "1" or above.rest.endswith((":", "：")) or line.rest.endswith((":", "：")):
        return False
    pairs = [(a, b) for a in _bounds(above.rest) for b in _bounds(line.rest) if a.dimension == b.dimension]
    if line.marker.rank == Rank.ARTICLE:  # people cite these, and neighbours often just happen to set limits
        is_short = max(len(above.rest.encode()), len(line.rest.encode())) <= 2 * CAPTION_BYTES
        if not pairs:
            return False
        return (is_short and any(a.first != b.first for a, b in pairs)) or _take_turns(above.rest, line.rest, *pairs[0])
    return bool(pairs)


def _take_turns(above: str, line: str, a: Condition, b: Condition) -> bool:
    """Both open with the same words, and one's range starts where the other's ends."""
    return above[: a.start] == line[: b.start] and (a.last[0] == b.first[0] or a.first[0] == b.last[0])


def _bounds(text: str) -> list[Condition]:
    text = text[:_BRACKET_CHARACTERS]
    return [condition for condition in find_conditions(fold(text), find_quantities(text)) if not condition.is_exact]
