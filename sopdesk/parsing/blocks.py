"""What every reader produces: a document as a flat run of headings, paragraphs and tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str
    level: int  # 1 is the outermost
    page: int | None = None


@dataclass(frozen=True)
class Paragraph:
    """One paragraph or list item on one line, with its number or bullet in front as the reader sees it."""

    text: str
    page: int | None = None  # where it starts
    page_turns: tuple[int, ...] = ()  # offsets in `text` at which it moves on to the next page


@dataclass(frozen=True)
class Table:
    """`rows[0]` is the header. Rows are equally long, and each can be understood with the header alone."""

    rows: tuple[tuple[str, ...], ...]
    page: int | None = None


Block = Heading | Paragraph | Table


@dataclass(frozen=True)
class Reading:
    blocks: tuple[Block, ...]
    title: str | None = None  # only one that the reader trusts, such as an HTML page's
    warnings: tuple[str, ...] = ()  # what could not be read, such as a page with no text
