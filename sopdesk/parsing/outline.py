"""Finds each block's place under the document's headings and clause numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sopdesk.parsing.blocks import Block, Heading, Paragraph, Table
from sopdesk.parsing.numbering import Numbered, numbered
from sopdesk.parsing.titles import CAPTION_BYTES, is_caption
from sopdesk.text.markers import Marker, Rank
from sopdesk.text.quantities import find_quantities

_LONGEST_HEADING = 120
_CAPTION = re.compile(r" ?[（(【〔][^）)】〕]{1,30}[）)】〕]")
_RUN_IN_CAPTION = re.compile(r"[^，。；,;:：]{1,10}(?=[:：])")
_ITEM_RANKS = (Rank.CHINESE_ITEM, Rank.ARABIC_ITEM)
_COLONS = ("：", ":")


@dataclass(frozen=True)
class Placed:
    """A Heading here is one that a reader found or a line promoted to one; its level is its depth in the outline."""

    block: Block
    headings: tuple[str, ...]
    starts_section: bool


@dataclass(frozen=True)
class _Open:
    label: str
    level: int | None  # None for one known only by its marker
    marker: Marker | None


def outline(blocks: Sequence[Block], title_at: int | None) -> list[Placed]:
    """The title, if there is one, heads every path, even that of a letterhead above it."""
    if title_at is None or isinstance(title := blocks[title_at], Table):
        return list(_Outliner().placed(numbered(blocks)))
    placed = list(_Outliner().placed(numbered([Heading(title.text, 0, title.page), *blocks[title_at + 1 :]])))
    above = [block if isinstance(block, Table) else _as_paragraph(block) for block in blocks[:title_at]]
    return [Placed(block, placed[0].headings, starts_section=False) for block in above] + placed


class _Outliner:
    def __init__(self) -> None:
        self._open: list[_Open] = []
        self._last_numbers: dict[int, str] = {}
        self._last_inner_item: Numbered | None = None
        self._in_introduced_list = False
        self._after_lead_in = False

    def placed(self, lines: Sequence[Numbered]) -> Iterator[Placed]:
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            block = line.block
            if isinstance(block, Table):
                yield self._inside(line)
            elif line.marker and line.is_bracket:
                yield self._bracket(replace(line, block=_as_paragraph(block)), line.marker)
            elif isinstance(block, Heading):
                yield self._heading(block, line.marker)
            elif line.marker and self._starts_section(line, line.marker, following):
                yield self._clause(block, line.marker)
            else:
                yield self._inside(line)
            self._after_lead_in = line.text.endswith(_COLONS)
            self._in_introduced_list |= self._after_lead_in

    def _inside(self, line: Numbered) -> Placed:
        if line.marker and line.marker.rank in _ITEM_RANKS:
            self._last_inner_item = line
        return Placed(line.block, self._path(), starts_section=False)

    def _bracket(self, line: Numbered, marker: Marker) -> Placed:
        """Brackets stay with their lead-in and with each other, or one could be read as the whole rule."""
        is_sibling = marker.rank in self._ranks() and marker.number != "1" and not self._continues_inner_list(marker)
        if not is_sibling:
            return self._inside(line)
        self._last_numbers[marker.rank] = marker.number
        if line.follows_bracket or self._after_lead_in:
            return Placed(line.block, self._path(), starts_section=False)
        self._close_for(marker)  # or they would be cited as the clause before them
        return self._enter(line.block, _Open(line.text[: marker.end].rstrip(" .、"), None, marker))

    def _heading(self, heading: Heading, marker: Marker | None) -> Placed:
        while self._open and not _contains(self._open[-1], heading.level, marker):
            self._open.pop()
        if len(heading.text) > _LONGEST_HEADING or heading.text.endswith("。"):  # a sentence in a heading's style
            label = _label(heading.text, marker) if marker else heading.text[:30]
            return self._enter(_as_paragraph(heading), _Open(label, heading.level, marker))
        return self._enter(heading, _Open(heading.text, heading.level, marker))

    def _clause(self, line: Paragraph, marker: Marker) -> Placed:
        self._close_for(marker)
        rest = line.text[marker.end :].lstrip(" .:：．")
        if not rest or (is_caption(rest) and not _has_amount(rest)):
            return self._enter(Heading(line.text, 0, line.page), _Open(line.text, None, marker))
        return self._enter(line, _Open(_label(line.text, marker), None, marker))

    def _close_for(self, marker: Marker) -> None:
        for depth, entry in enumerate(self._open):
            rank = entry.marker.rank if entry.marker else 0
            if rank == marker.rank or (rank > marker.rank and entry.level is None):
                del self._open[depth:]
                return

    def _enter(self, block: Block, entry: _Open) -> Placed:
        self._open.append(entry)
        self._in_introduced_list, self._last_inner_item = False, None
        if entry.marker:
            self._last_numbers[entry.marker.rank] = entry.marker.number
        if isinstance(block, Heading):
            block = replace(block, level=len(self._open))
        return Placed(block, self._path(), starts_section=True)

    def _starts_section(self, line: Numbered, marker: Marker, following: Numbered | None) -> bool:
        if marker.rank in _ITEM_RANKS:
            return self._item_starts_section(line, marker, following)
        if marker.rank >= Rank.DOTTED:
            is_short_rule = _has_amount(line.rest) and len(line.rest.encode()) <= 2 * CAPTION_BYTES
            is_listed = self._in_introduced_list or is_short_rule
            return not is_listed or any(rank >= marker.rank for rank in self._ranks()) or self._leaves_parent(marker)
        if marker.rank == Rank.FORMAL_ITEM and self._in_introduced_list and marker.rank not in self._ranks():
            return is_caption(line.rest) and not _has_amount(line.rest)
        return marker.set_apart or _follows(marker, self._last_numbers.get(marker.rank))

    def _item_starts_section(self, line: Numbered, marker: Marker, following: Numbered | None) -> bool:
        """一、 and 1. number a document's own sections as often as the items of a list."""
        ranks = self._ranks()
        is_followed_by_text = following is not None and not (following.marker and following.marker.rank == marker.rank)
        looks_like_heading = is_followed_by_text and _is_item_heading(line)
        if marker.rank in ranks:
            is_next = marker.number != "1" and _follows(marker, self._last_numbers.get(marker.rank))
            if self._last_inner_item and self._continues_inner_list(marker):  # then its looks must settle it
                return is_next and looks_like_heading and not _is_item_heading(self._last_inner_item)
            return is_next
        if line.has_subclauses:
            return Rank.ARTICLE not in ranks
        is_free = not (self._in_introduced_list or self._continues_inner_list(marker))
        return is_free and looks_like_heading and all(rank < Rank.ARTICLE for rank in ranks)

    def _continues_inner_list(self, marker: Marker) -> bool:
        inner = self._last_inner_item.marker if self._last_inner_item else None
        return bool(inner and inner.rank == marker.rank and _follows(marker, inner.number))

    def _leaves_parent(self, marker: Marker) -> bool:
        parent = self._open[-1].marker if self._open else None
        return bool(parent and parent.rank >= Rank.ARABIC_ITEM and not marker.number.startswith(f"{parent.number}."))

    def _ranks(self) -> list[int]:
        return [entry.marker.rank for entry in self._open if entry.marker]

    def _path(self) -> tuple[str, ...]:
        return tuple(entry.label for entry in self._open)


def _as_paragraph(block: Heading | Paragraph) -> Paragraph:
    return Paragraph(block.text, block.page) if isinstance(block, Heading) else block


def _contains(entry: _Open, level: int, marker: Marker | None) -> bool:
    # A chapter contains an article even when both are set in the same type.
    if entry.marker and marker and entry.marker.rank < marker.rank and entry.marker.rank <= Rank.DIVISION:
        return True
    return entry.level is not None and entry.level < level


def _follows(marker: Marker, previous: str | None) -> bool:
    number, before = marker.number.partition("-")[0], (previous or "0").partition("-")[0]
    if not (number.isdigit() and before.isdigit()):
        return False
    return number == "1" or int(number) == int(before) + (0 if "-" in marker.number else 1)


def _label(line: str, marker: Marker) -> str:
    """The clause's number, and its caption if it has one: 第 3 條（特別休假）, or 五、婚假 before a colon."""
    caption = _CAPTION.match(line, marker.end)
    if not caption and marker.rank != Rank.ARTICLE:
        caption = _RUN_IN_CAPTION.match(line, marker.end)
    return line[: caption.end() if caption else marker.end].rstrip(" .、")


def _is_item_heading(line: Numbered) -> bool:
    return is_caption(line.rest.rstrip("：:"), CAPTION_BYTES // 2) and not _has_amount(line.rest)


def _has_amount(text: str) -> bool:
    return bool(find_quantities(text))
