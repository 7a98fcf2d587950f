"""Finds each block's place under the document's headings and clause numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sopdesk.ingest.blocks import Block, Heading, Paragraph
from sopdesk.text.markers import Marker, Rank, is_list_item, leading_marker
from sopdesk.text.quantities import find_quantities

_TITLE_WIDTH = 60  # in bytes: 20 Chinese characters, or ten words
_LONGEST_HEADING = 120
_SENTENCE_MARKS = re.compile(r"[。，；：！？,;:!?]|\.$")
_CONTENTS_ENTRY = re.compile(r"[.…·．]{4} ?\d{1,4}$|…… ?\d{1,4}$")
_CAPTION = re.compile(r" ?[（(【〔][^）)】〕]{1,30}[）)】〕]")
_ITEM_RANKS = (Rank.CHINESE_ITEM, Rank.ARABIC_ITEM)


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


def outline(blocks: Sequence[Block]) -> Iterator[Placed]:
    return _Outliner(_with_title(blocks)).placed()


def _with_title(blocks: Sequence[Block]) -> Sequence[Block]:
    """A short first line is the title, even in a format with no headings."""
    first = blocks[0]
    if len(blocks) > 1 and isinstance(first, Paragraph) and _is_title(first.text, _TITLE_WIDTH * 2):
        has_title = any(isinstance(block, Heading) and block.level == 1 for block in blocks[1:4] if not _marker(block))
        if not (has_title or leading_marker(first.text) or is_list_item(first.text) or _has_amount(first.text)):
            return [Heading(first.text, 0, first.page), *blocks[1:]]
    return blocks


class _Outliner:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._open: list[_Open] = []
        self._last_numbers: dict[int, str] = {}
        self._last_inner_item: Marker | None = None
        self._in_introduced_list = False

    def placed(self) -> Iterator[Placed]:
        for block, following in zip(self._blocks, [*self._blocks[1:], None], strict=True):
            marker = _marker(block)
            if isinstance(block, Heading):
                yield self._heading(block, marker)
            elif isinstance(block, Paragraph) and marker and self._starts_section(block, marker, following):
                yield self._clause(block, marker)
            else:
                self._last_inner_item = marker if marker and marker.rank in _ITEM_RANKS else self._last_inner_item
                yield Placed(block, self._path(), starts_section=False)
            if isinstance(block, Paragraph) and block.text.endswith(("：", ":")):
                self._in_introduced_list = True

    def _heading(self, heading: Heading, marker: Marker | None) -> Placed:
        while self._open and not _contains(self._open[-1], heading.level, marker):
            self._open.pop()
        if len(heading.text) > _LONGEST_HEADING or heading.text.endswith("。"):  # a sentence in a heading's style
            label = _label(heading.text, marker) if marker else heading.text[:30]
            return self._enter(Paragraph(heading.text, heading.page), _Open(label, heading.level, marker))
        return self._enter(heading, _Open(heading.text, heading.level, marker))

    def _clause(self, line: Paragraph, marker: Marker) -> Placed:
        for depth, entry in enumerate(self._open):
            rank = entry.marker.rank if entry.marker else 0
            if rank == marker.rank or (rank > marker.rank and entry.level is None):
                del self._open[depth:]
                break
        rest = line.text[marker.end :].lstrip(" .:：．")
        if not rest or (_is_title(rest, _TITLE_WIDTH) and not _has_amount(rest)):
            return self._enter(Heading(line.text, 0, line.page), _Open(line.text, None, marker))
        return self._enter(line, _Open(_label(line.text, marker), None, marker))

    def _enter(self, block: Block, entry: _Open) -> Placed:
        self._open.append(entry)
        self._in_introduced_list, self._last_inner_item = False, None
        if entry.marker:
            self._last_numbers[entry.marker.rank] = entry.marker.number
        if isinstance(block, Heading):
            block = replace(block, level=len(self._open))
        return Placed(block, self._path(), starts_section=True)

    def _starts_section(self, line: Paragraph, marker: Marker, following: Block | None) -> bool:
        if _CONTENTS_ENTRY.search(line.text):
            return False
        rest = line.text[marker.end :].strip()
        ranks = [entry.marker.rank for entry in self._open if entry.marker]
        if marker.rank in _ITEM_RANKS:
            return self._item_starts_section(marker, rest, ranks, following)
        if marker.rank >= Rank.DOTTED:
            # The items of a list stay with its lead-in and with each other, or a bracket could be read alone.
            listed = self._in_introduced_list or (_has_amount(rest) and len(rest.encode()) <= 2 * _TITLE_WIDTH)
            return not listed or any(rank >= marker.rank for rank in ranks) or self._leaves_parent(marker)
        return marker.set_apart or _follows(marker, self._last_numbers.get(marker.rank))

    def _item_starts_section(self, marker: Marker, rest: str, ranks: list[int], following: Block | None) -> bool:
        """一、 and 1. number a document's own sections as often as the items of a list."""
        inner = self._last_inner_item
        if inner and inner.rank == marker.rank and _follows(marker, inner.number):
            return False
        if marker.rank in ranks:
            return marker.number != "1" and _follows(marker, self._last_numbers.get(marker.rank))
        after = _marker(following) if following else None
        return (
            all(rank < Rank.ARTICLE for rank in ranks)
            and not self._in_introduced_list
            and following is not None
            and not (after and after.rank == marker.rank)
            and _is_title(rest.rstrip("：:"), _TITLE_WIDTH // 2)
            and not _has_amount(rest)
        )

    def _leaves_parent(self, marker: Marker) -> bool:
        parent = self._open[-1].marker if self._open else None
        return bool(parent and parent.rank >= Rank.ARABIC_ITEM and not marker.number.startswith(f"{parent.number}."))

    def _path(self) -> tuple[str, ...]:
        return tuple(entry.label for entry in self._open)


def _marker(block: Block) -> Marker | None:
    return leading_marker(block.text) if isinstance(block, Heading | Paragraph) else None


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
    """The clause's number, and its caption if it has one: 第 3 條（特別休假）."""
    caption = _CAPTION.match(line, marker.end)
    return line[: caption.end() if caption else marker.end].rstrip(" .、")


def _is_title(text: str, width: int) -> bool:
    return 0 < len(text.encode()) <= width and not _SENTENCE_MARKS.search(text)


def _has_amount(text: str) -> bool:
    return bool(find_quantities(text))
