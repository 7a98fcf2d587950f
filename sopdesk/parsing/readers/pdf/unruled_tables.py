"""Finds the tables that only alignment holds together."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from sopdesk.parsing.readers.pdf.cells import cell_text, is_figure
from sopdesk.parsing.readers.pdf.lines import box_of, cells_of, clean, drawn_in_turn, rows_of
from sopdesk.parsing.readers.pdf.markers import is_marker, marker_of
from sopdesk.parsing.readers.pdf.model import Grid, Row, Span
from sopdesk.parsing.readers.pdf.open_rows import Stack, open_rows
from sopdesk.text.addresses import without_addresses

_Extent = tuple[float, float]
_NARROWEST_GUTTER = 0.6  # in font sizes


def lift_unruled_tables(rows: list[Row]) -> Iterator[Row | Grid]:
    """The rows in order, with those that make a table replaced by it."""
    rows, celled = list(rows), [cells_of(row) for row in rows]
    for index in range(1, len(rows) - 1):
        if _is_centred_band(*celled[index - 1 : index + 2]):
            first = celled[index + 1][0]
            rows[index] = celled[index] = [celled[index][0]._replace(left=first.left, right=first.right)]
    plain: list[Row] = []
    start = 0
    while start < len(rows):
        end, columns = _aligned_run(rows, celled, start)
        if grid := _grid(rows[start:end], columns):
            if plain and (header := _loose_header(plain[-1], grid)):
                grid = replace(grid, rows=(header, *grid.rows))
                plain.pop()
            yield from plain
            yield grid
            plain = []
        else:
            plain.extend(rows[start:end])
        start = end
    yield from plain


def _is_centred_band(above: Row, row: Row, below: Row) -> bool:
    """A label between two rows that keeps to none of their columns. It belongs in the first."""
    if len(row) > 1 or not 2 < len(above) == len(below):
        return False
    band = row[0]
    if not (above[0].right < band.left < band.right < above[-1].right) or band.order < above[-1].order:
        return False
    is_close = all(0.3 < gap / band.size < 1.5 for gap in (band.top - above[0].bottom, below[0].top - band.bottom))
    offsets = [(cell.left - band.left, cell.right - band.right) for cell in above]
    is_aligned = any(min(abs(left), abs(right), abs(left + right)) < 0.1 * band.size for left, right in offsets)
    over_a_header = any(is_figure(cell.text) for cell in above) and not any(is_figure(cell.text) for cell in below)
    return is_close and not is_aligned and not over_a_header


def _loose_header(above: Row, grid: Grid) -> tuple[str, ...] | None:
    """Headings may be wider than their columns, or aligned left over figures that are aligned right."""
    cells = tuple(clean(cell.text) for cell in cells_of(above, _NARROWEST_GUTTER))
    fits = len(cells) == len(grid.edges) and grid.box[1] - above[0].bottom < 1.5 * above[0].size
    is_needed = any(map(is_figure, grid.rows[0])) and not any(map(is_figure, cells))
    return cells if fits and is_needed and not is_marker(cells[0]) and not cells[0].endswith((":", "：")) else None


def _aligned_run(rows: list[Row], celled: list[Row], start: int) -> tuple[int, list[_Extent]]:
    """Where the rows from `start` stop keeping to the same columns, and those columns."""
    first = celled[start]
    if len(first) < 2 or (len(first) == 2 and is_marker(clean(first[0].text))):
        return start + 1, []
    size = first[0].size
    columns = kept = [(cell.left, cell.right) for cell in first]
    end, latest = start + 1, max(cell.order for cell in first)
    for index in range(start + 1, len(rows)):
        cells = celled[index]
        gap = cells[0].top - celled[index - 1][0].bottom
        widened = _widen(columns, cells, size)
        if widened is None:  # long cells may come closer than a cell gap
            cells = cells_of(rows[index], _NARROWEST_GUTTER)
            widened = _widen(columns, cells, size)
        if gap > 3 * size or widened is None or cells[0].size > 1.2 * size:
            break
        columns = widened
        # A lone cell in the first column is a heading or a paragraph, unless the table goes on below it.
        wraps = cells[0].order < latest or (cells[0].text[0].islower() and gap < 0.6 * size)
        latest = max(latest, *(cell.order for cell in cells))
        if len(cells) > 1 or wraps or (cells[0].left > columns[0][1] and gap < size):
            end, kept = index + 1, columns
        elif index > end or marker_of(text := clean(cells[0].text)) or text.endswith((":", "：", "。")):
            break
    return end, kept


def _widen(columns: list[_Extent], cells: Row, size: float) -> list[_Extent] | None:
    """The columns grown to hold these cells too, or None if that closes a gutter."""
    merged: list[_Extent] = []
    for left, right in sorted([*columns, *((cell.left, cell.right) for cell in cells)]):
        if merged and left < merged[-1][1] + _NARROWEST_GUTTER * size:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    starts = [left for left, _ in merged]
    homes = {bisect_right(starts, left) for left, _ in columns}
    return merged if len(homes) == len(columns) else None


def _grid(rows: list[Row], columns: list[_Extent]) -> Grid | None:
    if len(rows) < 2:
        return None
    starts = [left for left, _ in columns]
    records = _records(rows, starts)
    table: list[tuple[str, ...]] = []
    for spans in records:
        cells: list[list[Span]] = [[] for _ in columns]
        for span in spans:
            cells[_column(span, starts)].append(span)
        stacks = [Stack(cell, right - left) for cell, (left, right) in zip(cells, columns, strict=True)]
        is_group = bool(table) and len(cells[0]) == 1  # a label halfway down its rows is drawn before them all
        table += (is_group and open_rows(stacks, is_first=False)) or [tuple(cell_text(rows_of(cell)) for cell in cells)]
    if not _is_table(table):
        return None
    table = _with_labels(table)
    spans = [span for row in rows for span in row]
    return Grid(tuple(table), box_of(spans), min(span.order for span in spans), tuple(starts), ruled=False)


def _with_labels(table: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Where the first column names only the first row of each group, the others get that name too."""
    unnamed = [index for index, row in enumerate(table) if index and not row[0] and all(row[1:])]
    if len(table[0]) > 2 and len(unnamed) > 1 and table[1][0]:
        for index in unnamed:
            table[index] = (table[index - 1][0], *table[index][1:])
    return table


def _column(span: Span, starts: list[float]) -> int:
    return max(0, bisect_right(starts, span.left) - 1)


def _records(rows: list[Row], starts: list[float]) -> list[list[Span]]:
    """The spans of each table row, which takes several lines where a cell wraps."""
    runs = drawn_in_turn(rows)
    if len(runs) == 1 and len(rows) <= 3 and len(starts) > 1:
        return [[span for row in rows for span in row]]  # boxes side by side, each finished before the next
    if len(runs) == 1:  # drawn column by column, so the order tells nothing
        runs = [range(index, index + 1) for index in range(len(rows))]
    gaps = [below[0].top - above[0].bottom for above, below in pairwise(rows)]
    records: list[list[Span]] = []
    for run in runs:
        spans = [span for index in run for span in rows[index]]
        filled = {_column(span, starts) for span in spans}
        if records and len(run) == 1 and len(filled) < len(starts):
            gap, size = gaps[run.start - 1], spans[0].size
            closer_than_rows = gap < max(gaps) - 0.25 * size and gap < 0.6 * size
            goes_on = all(span.text[0].islower() for span in cells_of(spans))
            if (0 not in filled and len(filled) == 1) or goes_on or (closer_than_rows and len(filled) == 1):
                records[-1].extend(spans)
                continue
        records.append(spans)
    return records


def _is_table(table: list[tuple[str, ...]]) -> bool:
    width = len(table[0])
    full = [row for row in table if sum(map(bool, row)) > 1]
    if len(full) < (3 if width == 2 else 2):
        return False
    if sum(map(bool, table[0])) < width - (len(table) > 2) and len(full) < 4:
        return False  # a sentence with blanks to fill in
    if any(leader in cell for cell in table[0] for leader in ("……", ".....", ". . . .")):
        return False  # a list of contents
    cells = [cell for row in full for cell in row if cell]
    if 2 * len(cells) <= width * len(full) or all(len(cell) == 1 and not cell.isdigit() for cell in cells):
        return False  # scattered words, or letter-spaced ones
    if is_marker(table[0][0]) or table[0][0].endswith((":", "：")):
        return False  # a list of clauses, or the labels of a form
    return 2 * sum(any(mark in without_addresses(cell) for mark in ":：") for cell in table[0]) <= width
