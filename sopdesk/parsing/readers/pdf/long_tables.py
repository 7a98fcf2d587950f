"""Puts together a table that runs over several pages or columns."""

from sopdesk.parsing.blocks import Table
from sopdesk.parsing.readers.pdf.cells import join_in_cell
from sopdesk.parsing.readers.pdf.markers import ARTICLE, is_marker, marker_of
from sopdesk.parsing.readers.pdf.model import Grid, Passage

_SHORT_VALUE = 12  # characters; too few to have wrapped


def table_items(parts: list[tuple[int, Grid]]) -> list[Table | Passage]:
    """A table for each part, so that each keeps its page, all under the first one's header."""
    header = parts[0][1].rows[0]
    bodies: list[tuple[int, list[tuple[str, ...]]]] = []
    last_rows: list[tuple[str, ...]] = []
    for page, grid in parts:
        rows = list(grid.rows[1:] if grid.rows[0] == header else grid.rows)
        if rows and last_rows and grid.ruled:
            rows = _mend_cut_row(last_rows, rows)
        if rows:
            bodies.append((page, rows))
            last_rows = rows
    if not bodies or _is_clause(header):  # a frame around text, not a table with a header
        every_row = [(parts[0][0], header), *((page, row) for page, rows in bodies for row in rows)]
        return [Passage(" ".join(filter(None, row)), page) for page, row in every_row if any(row)]
    return [Table((header, *rows), page) for page, rows in bodies]


def continues(before: Grid, after: Grid) -> bool:
    """For the last thing in a column or on a page, and the first thing on the next."""
    if len(before.edges) != len(after.edges) or before.ruled != after.ruled:
        return False
    if _has_own_header(before, after):
        return False
    tolerance = 4 if before.ruled else 25
    shift = after.edges[0] - before.edges[0]
    return all(abs(new - old - shift) < tolerance for old, new in zip(before.edges, after.edges, strict=True))


def _has_own_header(before: Grid, after: Grid) -> bool:
    """Words above a column that holds figures in both tables."""
    if after.rows[0] == before.rows[0] or len(after.rows) < 2 or len(before.rows) < 2:
        return False

    def has_digit(text: str) -> bool:
        return any(map(str.isdigit, text))

    columns = zip(before.rows[-1], after.rows[0], after.rows[1], strict=True)
    tops = [top for above, top, below in columns if has_digit(above) and has_digit(below)]
    return bool(tops) and all(after.rows[0]) and not any(map(has_digit, after.rows[0]))


def _mend_cut_row(above: list[tuple[str, ...]], rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The break may have cut a row or a merged cell in two. The rest of a row is moved up into `above`."""
    last, first = above[-1], rows[0]
    is_rest = not all(first) or (first[0].endswith(("。", ".")) and not marker_of(first[0]))
    if first[0] and is_rest and all(_stops_midway(old) for old, new in zip(last, first, strict=True) if new):
        above[-1] = _joined(last, first)
        return rows[1:]
    if first[0] or not last[0]:
        return rows
    merged = next((column for column, cell in enumerate(first) if cell), len(first))
    has_blanks = any(old and not new for old, new in zip(last[merged:], first[merged:], strict=True))
    only_last_goes_on = merged == len(first) - 1 and (len(last[-1]) > _SHORT_VALUE or first[-1][0].islower())
    if has_blanks or only_last_goes_on:
        above[-1] = _joined(last, first)
        rows = rows[1:]
    for index, row in enumerate(rows):
        if row[0]:
            break
        empty = min(merged, next((column for column, cell in enumerate(row) if cell), 0))
        rows[index] = (*last[:empty], *row[empty:])
    return rows


def _stops_midway(cell: str) -> bool:
    return len(cell) > 2 * _SHORT_VALUE and not cell.endswith(tuple("。.)）"))


def _joined(top: tuple[str, ...], rest: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(join_in_cell(pair) for pair in zip(top, rest, strict=True))


def _is_clause(row: tuple[str, ...]) -> bool:
    marker = marker_of(row[0])
    return len(row) == 2 and marker is not None and is_marker(row[0]) and (marker.depth <= ARTICLE or len(row[1]) > 20)
