"""What the stages of the PDF reader pass to each other. Lengths are in points, and y grows downwards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

Box = tuple[float, float, float, float]  # left, top, right, bottom
Colour = tuple[int, ...]  # red, green, blue and opacity, each up to 255

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)
DOWNWARDS = 1  # the turn of vertical Chinese text, whose lines follow each other from right to left
SLANTED = 4  # at no right angle, as watermarks are


class Span(NamedTuple):
    """Characters that stand close together on one line. A tuple, because a long file has a million of them."""

    text: str  # ends with a space where the author typed one
    left: float
    top: float
    right: float
    bottom: float
    size: float
    order: float  # its place in the order of drawing, which is usually the order of reading
    bold: bool = False
    turn: int = 0  # quarter turns clockwise from left-to-right
    links: tuple[str, ...] = ()
    colour: Colour = BLACK

    @property
    def box(self) -> Box:
        return self.left, self.top, self.right, self.bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def upright(self, turn: int) -> "Span":
        """This span as seen once the page is turned so that text of that `turn` runs from left to right."""
        own_turn = self.turn if self.turn == SLANTED else (self.turn - turn) % 4
        return Span(self.text, *turn_box(self.box, turn), self.size, self.order, self.bold, own_turn, self.links)


Row = list[Span]  # spans side by side, from left to right


@dataclass(frozen=True)
class Sheet:
    """A page as it was drawn or scanned."""

    box: Box
    spans: list[Span]
    rules: list[Box]  # horizontal and vertical lines
    doubt: str | None = None  # what OCR may have misread


class Band(tuple[str, ...]):
    """A row of a table that is one cell, as wide as the table."""


@dataclass(frozen=True)
class Grid:
    """A table on one page."""

    rows: tuple[tuple[str, ...], ...]
    box: Box
    order: float
    edges: tuple[float, ...]  # where each column starts
    ruled: bool


@dataclass(frozen=True)
class Page:
    """A page turned upright, with its ruled tables lifted out of the text."""

    number: int
    box: Box
    spans: list[Span]
    grids: list[Grid]
    asides: list[str]  # text outside the flow, such as a stamp along the edge


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    bottom: float
    size: float
    bold: bool
    page: int
    column: Box
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Passage:
    """A paragraph or a heading: which of the two is decided once the whole document is known."""

    text: str
    page: int
    page_turns: tuple[int, ...] = ()
    size: float = 0
    bold: bool = False
    links: tuple[str, ...] = ()


def turn_box(box: Box, turn: int) -> Box:
    left, top, right, bottom = box
    if turn == 1:
        return top, -right, bottom, -left
    if turn == 2:
        return -right, -bottom, -left, -top
    if turn == 3:
        return -bottom, left, -top, right
    return box


def enclose(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


@lru_cache(maxsize=1024)
def contrast(ink: Colour, ground: Colour) -> float:
    return max(abs(one - other) for one, other in zip(ink[:3], ground, strict=False)) * ink[3] / 255


def links_of(texts: Iterable[Span | Line]) -> tuple[str, ...]:
    return tuple([link for text in texts for link in text.links])


def usual_size(texts: Iterable[Span | Line | Passage]) -> float:
    """The font size of most of the characters."""
    sizes: Counter[float] = Counter()
    for text in texts:
        sizes[text.size] += len(text.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)
