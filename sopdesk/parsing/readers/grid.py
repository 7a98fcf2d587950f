"""A table as it is drawn, with merges and title rows, to a table whose rows can each be read with the header alone."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Paragraph, Table
from sopdesk.text.addresses import without_addresses

MAX_CELLS = 2_000_000
_MAX_HEADER_ROWS = 4
_LONGEST_LABEL = 40
_LONGEST_REPEAT = 200
_SAME_AS_LEFT = "←"
_FIGURE = re.compile(r"[^\w]{0,3}(?:NT\$|US\$)?\d[\d\s.,:/%)-]*")


@dataclass(frozen=True, eq=False)
class Cell:
    """A merged cell is one object in several places, so equal neighbours are never taken for a merge."""

    blocks: tuple[Block, ...] = ()
    is_header: bool = False

    @classmethod
    def of(cls, text: str, is_header: bool = False) -> "Cell":
        return cls(tuple(Paragraph(line.strip()) for line in text.splitlines() if line.strip()), is_header)

    @cached_property
    def text(self) -> str:
        return one_line(self.blocks)

    @property
    def words(self) -> str:
        """For judging what the cell is."""
        return without_addresses(self.text)

    @property
    def is_figure(self) -> bool:
        return bool(_FIGURE.fullmatch(self.words))


EMPTY = Cell()
Row = Sequence[Cell]


def one_line(blocks: Iterable[Block]) -> str:
    return " ".join(
        "; ".join(" / ".join(filter(None, row)) for row in block.rows) if isinstance(block, Table) else block.text
        for block in blocks
    )


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UnreadableDocumentError(f"it has more than {MAX_CELLS:,} table cells; split it into smaller files")


def filled(row: Row) -> list[Cell]:
    """The row's cells that hold text, a merged one once."""
    return [cell for cell in dict.fromkeys(row) if cell.blocks]


def table_blocks(grid: Sequence[Row]) -> list[Block]:
    rows = _without_spare_lines(grid)
    blocks: list[Block] = []
    if all(len(filled(row)) == 1 for row in rows):
        return _as_paragraphs(rows)
    titles = next(n for n in range(len(rows)) if not _is_title(rows, n))
    blocks += _as_paragraphs(rows[:titles])
    rows = _without_spare_lines(rows[titles:])
    if len(rows) == 1 or _is_form(rows):
        return blocks + _as_paragraphs(rows)
    depth = _header_depth(rows)
    return blocks + _tables(rows[:depth], rows[depth:])


def _without_spare_lines(grid: Sequence[Row]) -> list[Row]:
    """Drop the rows and columns in which no text begins: they are spacing, or the rest of a merge."""
    width = max(map(len, grid), default=0)
    check_size(width * len(grid))
    seen: set[Cell] = set()
    rows, columns = [], set()
    for row in grid:
        before = len(seen)
        for column, cell in enumerate(row):
            if cell.blocks and cell not in seen:
                seen.add(cell)
                columns.add(column)
        if len(seen) > before:
            rows.append(row)
    kept = sorted(columns)
    return [[row[column] if column < len(row) else EMPTY for column in kept] for row in rows]


def _as_paragraphs(rows: Sequence[Row]) -> list[Block]:
    blocks: list[Block] = []
    for row in rows:
        cells = filled(row)
        if len(cells) > 1 and all(len(cell.blocks) == 1 and not isinstance(cell.blocks[0], Table) for cell in cells):
            blocks.append(Paragraph(" | ".join(cell.text for cell in cells)))
        else:
            blocks += [block for cell in cells for block in cell.blocks]
    return blocks


def _is_title(rows: Sequence[Row], index: int) -> bool:
    row, cells = rows[index], filled(rows[index])
    if len(cells) > 1 or index + 1 == len(rows) or cells[0] in rows[index + 1]:
        return False
    # With an empty corner, one cell may name the only other column, or a group of columns.
    return row[0] is cells[0] or (len(row) > 2 and row.count(cells[0]) == 1)


def _is_form(rows: Sequence[Row]) -> bool:
    """Labels beside their values: the first row says nothing about the others."""

    def is_label(cell: Cell) -> bool:
        return cell.is_header or cell.words.endswith((":", "："))

    first = filled(rows[0])
    alternates = all(is_label(cell) == (index % 2 == 0) for index, cell in enumerate(first))
    return alternates and len(first) % 2 == 0 and first[0] is rows[0][0] and all(is_label(row[0]) for row in rows)


def _header_depth(rows: Sequence[Row]) -> int:
    depth = 1
    while depth < min(_MAX_HEADER_ROWS, len(rows) - 1) and _continues_header(rows[0], rows[depth - 1], rows[depth]):
        depth += 1
    return depth


def _continues_header(first: Row, above: Row, row: Row) -> bool:
    columns = list(zip(above, row, strict=True))
    divides_a_group = any(
        top is next_top and top.blocks and cell is not next_cell and cell.blocks and next_cell.blocks
        for (top, cell), (next_top, next_cell) in pairwise(columns)
    )
    if not divides_a_group:
        return False
    if not row[0].blocks or row[0] is first[0] or all(cell.is_header for cell in filled(row)):
        return True
    return above is first and not (first[0].blocks and first[0] is not first[1]) and not any(c.is_figure for c in row)


def _tables(head: Sequence[Row], body: Sequence[Row]) -> list[Block]:
    """A row merged across the table is a label for the rows below it if it is short, and otherwise a note."""
    owners = [tuple(filled(column)) for column in zip(*head, strict=True)]
    header = tuple(" ".join(cell.text for cell in cells) for cells in owners)
    blocks: list[Block] = []
    pending: list[tuple[str, ...]] = []
    label = ""

    def close_table() -> None:
        if pending or not blocks:
            start = 0 if any(row[0] for row in pending) else 1
            blocks.append(Table(tuple(row[start:] for row in [("", *header), *pending])))
            pending.clear()

    for index, row in enumerate(body):
        if not _spans_table(row):
            pending.append((label, *_row_texts(row, owners)))
        elif len(row[0].words) <= _LONGEST_LABEL and index + 1 < len(body) and not _spans_table(body[index + 1]):
            label = row[0].text
        else:
            close_table()
            blocks += row[0].blocks
    close_table()
    return blocks


def _spans_table(row: Row) -> bool:
    return len(set(row)) == 1 and bool(row[0].blocks)


def _row_texts(row: Row, owners: Sequence[tuple[Cell, ...]]) -> list[str]:
    """A value merged across columns holds for each heading above it."""
    texts = [row[0].text]
    for column, (left, cell) in enumerate(pairwise(row), 1):
        if cell is not left:
            texts.append(cell.text)
        elif owners[column] == owners[column - 1] or not owners[column]:
            texts.append("")
        else:
            texts.append(cell.text if len(cell.text) <= _LONGEST_REPEAT else _SAME_AS_LEFT)
    return texts
