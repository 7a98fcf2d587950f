"""Lifts the tables that are drawn with rules out of a page's text."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from sopdesk.parsing.readers.pdf.cells import is_figure, spans_text
from sopdesk.parsing.readers.pdf.lattice import Cell, Lattice, find_lattices
from sopdesk.parsing.readers.pdf.lines import JOIN_GAP, cells_of, rows_of, text_of
from sopdesk.parsing.readers.pdf.model import SLANTED, Band, Grid, Sheet, Span
from sopdesk.parsing.readers.pdf.open_rows import Stack, has_room, open_rows
from sopdesk.text.addresses import without_addresses

_Contents = dict[Cell, list[Span]]
_LONGEST_LABEL = 40


def lift_ruled_tables(sheet: Sheet) -> tuple[list[Grid], list[Span]]:
    """The tables, and the spans that are in none of them."""
    grids, spans = [], sheet.spans
    for lattice in find_lattices(sheet.rules):
        lattice = _divide_open_rows(lattice, _contents(lattice, spans))
        contents = _contents(lattice, spans)
        taken: set[Span] = set()
        for rows in _table_rows(lattice, contents):
            own = {cell: held for cell, held in contents.items() if cell.rows.start in rows}
            if _is_table(lattice, own, page_height=sheet.box[3] - sheet.box[1]):
                grids.append(_grid(lattice, own, rows))
                taken.update(span for held in own.values() for span in held)
        spans = [span for span in spans if span not in taken] if taken else spans
    return grids, spans


def _contents(lattice: Lattice, spans: list[Span]) -> _Contents:
    contents: _Contents = defaultdict(list)
    for span in spans:
        if span.turn != SLANTED and (cell := lattice.cell_at((span.left + span.right) / 2, span.middle)):
            contents[cell].append(span)
    return contents


def _divide_open_rows(lattice: Lattice, contents: _Contents) -> Lattice:
    """Some table styles draw a rule in a few rows or columns only, though the text of the others keeps to it."""
    cells = dict(lattice.cells)
    for cell, spans in contents.items():
        if len(cell.rows) > 1 and _has_a_line_for_each_row(lattice, contents, cell):
            cells.update({(r, c): Cell(range(r, r + 1), cell.columns) for r in cell.rows for c in cell.columns})
            continue
        if len(cell.columns) < len(lattice.xs) - 1 or all(len(span.text.strip()) == 1 for span in spans):
            continue
        phrases = [phrase for row in rows_of(spans) for phrase in cells_of(row, JOIN_GAP)]
        places = [
            (bisect_right(lattice.xs, each.left + 1), bisect_right(lattice.xs, each.right - 1)) for each in phrases
        ]
        if all(first == last for first, last in places) and len(set(places)) > max(1, len(cell.columns) / 2):
            cells.update({(r, c): Cell(cell.rows, range(c, c + 1)) for r in cell.rows for c in cell.columns})
    return Lattice(lattice.xs, lattice.ys, cells)


def _has_a_line_for_each_row(lattice: Lattice, contents: _Contents, cell: Cell) -> bool:
    """Level with the text of the ruled cells beside it, as the lines of a merged cell are only by chance."""
    lines = rows_of(contents[cell])
    if len(lines) != len(cell.rows) or cell.rows.start == 0:
        return False
    for row, line in zip(cell.rows, lines, strict=True):
        beside = (lattice.cells[row, column] for column in range(len(lattice.xs) - 1))
        spans = (span for other in beside if len(other.rows) == 1 for span in contents.get(other, []))
        if not any(abs(span.middle - line[0].middle) < 0.1 * span.size for span in spans):
            return False
    texts = [text_of(line) for line in lines]
    return all(map(is_figure, texts)) or (min(map(len, texts)) > 1 and has_room(lines, _width(lattice, cell)))


def _table_rows(lattice: Lattice, contents: _Contents) -> Iterator[range]:
    """Cells as wide as the table are a title, a note or the body of a framed page, unless short and between rows."""

    def is_full_width(row: int) -> bool:
        return len(lattice.cells[row, 0].columns) == len(lattice.xs) - 1

    def is_body(row: int) -> bool:
        return is_full_width(row) and len(rows_of(contents.get(lattice.cells[row, 0], []))) > 2

    def walls(row: int) -> set[int]:
        return {lattice.cells[row, column].columns.start for column in range(len(lattice.xs) - 1)} - {0}

    for body, run in groupby(range(len(lattice.ys) - 1), key=is_body):
        divided = [row for row in run if not is_full_width(row)]
        if divided and not body:
            # Rows with no rule in common are two tables that touch, or the lines of a form.
            starts = [row for above, row in pairwise(divided) if walls(above).isdisjoint(walls(row))]
            for start, stop in pairwise([divided[0], *starts, divided[-1] + 1]):
                yield range(start, stop)


def _is_table(lattice: Lattice, contents: _Contents, page_height: float) -> bool:
    if len(contents) == 2 or len({cell.columns.start for cell in contents}) == 1:
        heights = (lattice.ys[cell.rows.stop] - lattice.ys[cell.rows.start] for cell in contents)
        return max(heights) < page_height / 2  # or else a frame around one or two columns of text
    return bool(contents)


def _grid(lattice: Lattice, contents: _Contents, row_range: range) -> Grid:
    texts = {cell: spans_text(spans) for cell, spans in contents.items()}
    # Slivers between rules that are not quite in line are no columns.
    every_cell = {lattice.cells[row, column] for row in row_range for column in range(len(lattice.xs) - 1)}
    wide = {cell for cell in every_cell if _width(lattice, cell) > 24}
    columns = sorted({cell.columns.start for cell in (*texts, *wide)})
    starts = {cell.rows.start for cell in texts}
    layout = [[lattice.cells[row, column] for column in columns] for row in row_range if row in starts]
    regular = 2 * sum(len(set(cells)) == len(columns) for cells in layout) >= len(layout) - 1
    depth = _header_depth(layout) if regular else 1

    rows = []
    if depth > 1:
        above_each_other = (dict.fromkeys(cells) for cells in zip(*layout[:depth], strict=True))
        rows.append(tuple(" ".join(texts[c] for c in cells if texts.get(c)) for cells in above_each_other))
    for cells in layout[depth if depth > 1 else 0 :]:
        row = _row(cells, texts, repeat_across=regular)
        if len(set(cells)) < len(cells):
            rows.append(Band(row) if len(set(cells)) == 1 else row)
            continue
        height = min(len(cell.rows) for cell in cells)
        stacks = [Stack(contents.get(cell, []), _width(lattice, cell), len(cell.rows) > height) for cell in cells]
        rows.extend(open_rows(stacks, is_first=not rows) or [row])
    box = lattice.xs[0], lattice.ys[row_range.start], lattice.xs[-1], lattice.ys[row_range.stop]
    order = min(span.order for spans in contents.values() for span in spans)
    return Grid(tuple(rows), box, order, tuple(lattice.xs[column] for column in columns), ruled=True)


def _width(lattice: Lattice, cell: Cell) -> float:
    return lattice.xs[cell.columns.stop] - lattice.xs[cell.columns.start]


def _header_depth(layout: list[list[Cell]]) -> int:
    """More than one where a heading spans columns that have headings of their own below it."""
    depth = 1
    while depth < min(3, len(layout) - 1):
        above, below = layout[depth - 1], layout[depth]
        if len(set(below)) <= len(set(above)) or set(layout[0]).isdisjoint(below):
            break
        depth += 1
    return depth


def _row(cells: list[Cell], texts: dict[Cell, str], repeat_across: bool) -> tuple[str, ...]:
    """A value merged across columns holds for each of them. A label or a remark is given once."""
    row = []
    for index, cell in enumerate(cells):
        text = texts.get(cell, "")
        repeats = repeat_across and cell != cells[0] and len(without_addresses(text)) <= _LONGEST_LABEL
        row.append(text if repeats or index == 0 or cell != cells[index - 1] else "")
    return tuple(row)
