"""Puts together a table that runs over several pages or columns, or that bands divide."""

from dataclasses import replace
from itertools import pairwise

from sopdesk.parsing.blocks import Table
from sopdesk.parsing.readers.pdf.cells import is_figure, join_in_cell
from sopdesk.parsing.readers.pdf.markers import ARTICLE, is_marker, marker_of
from sopdesk.parsing.readers.pdf.model import Band, Grid, Line, Passage
from sopdesk.text.addresses import ADDRESS, with_addresses, without_addresses

_SHORT_VALUE = 12  # characters; too few to have wrapped
_LONGEST_LABEL = 40

_Body = tuple[int, list[tuple[str, ...]]]  # a page, and the rows on it


def table_items(parts: list[tuple[int, Grid]]) -> list[Table | Passage]:
    """A table for each part, so that each keeps its page, all under the first one's header."""
    header = parts[0][1].rows[0]
    bodies: list[_Body] = []
    last_rows: list[tuple[str, ...]] = []
    for page, grid in parts:
        rows = [row for row in grid.rows[:2] if row != header] + list(grid.rows[2:])
        if rows and last_rows and grid.ruled and not isinstance(rows[0], Band):
            rows = _mend_cut_row(last_rows, rows)
        if rows and bodies and isinstance(rows[0], Band) and bodies[-1][0] == page:
            last_rows += rows
        elif rows:
            bodies.append((page, rows))
            last_rows = rows
    if not bodies or _is_clause(header):  # a frame around text, not a table with a header
        every_row = [(parts[0][0], header), *((page, row) for page, rows in bodies for row in rows)]
        return [Passage(" ".join(filter(None, row)), page) for page, row in every_row if any(row)]
    return _labelled(header, bodies)


def _labelled(header: tuple[str, ...], bodies: list[_Body]) -> list[Table | Passage]:
    """A short band names the rows below it, so it goes in front of each, as in the other formats."""
    rows = [row for _, some in bodies for row in some]
    lone = [bool(row[0]) and not any(row[1:]) for row in rows]
    # Where rules do not show the merge, the pattern does: every group, from the first on, opens with a lone cell.
    are_bands = lone[0] and sum(lone) > 1 and not any(one and other for one, other in pairwise([*lone, True]))
    opens = (
        is_lone and (are_bands or isinstance(row, Band)) and not next_is_lone and len(row[0]) <= _LONGEST_LABEL
        for row, (is_lone, next_is_lone) in zip(rows, pairwise([*lone, True]), strict=True)
    )
    tables: list[Table | Passage] = []
    label = ""
    for page, some in bodies:
        labelled = [("", *header)]
        for row in some:
            if next(opens):
                label = row[0]
            else:
                labelled.append((label, *row))
        if len(labelled) > 1:
            tables.append(Table(tuple(row[0 if label else 1 :] for row in labelled), page))
    return tables


def across_band(parts: list[Grid], line: Line, after: Grid, spacing: list[float]) -> Grid | None:
    """`after` with the line as its first row, if that is a band in one table and not the caption of another.

    `spacing` is the line's distance from each of the two that shares its column.
    """
    before, header = parts[-1], parts[0].rows[0]
    fits = before.box[0] - line.size < line.left < line.right < before.box[2] + line.size
    if not (fits and spacing and max(spacing) < 3 * line.size and continues(parts, after)):
        return None
    body = [row for part in parts for row in part.rows][1:]
    is_data = any(
        cell != name and ((is_figure(cell) and not is_figure(name)) or any(cell == row[column] for row in body))
        for column, (name, cell) in enumerate(zip(header, after.rows[0], strict=True))
        if cell
    )
    is_banded = any(isinstance(row, Band) for row in body) and max(spacing) < 1.5 * line.size
    is_new_table = after.rows[0] == header and len(spacing) > 1  # a header repeats only after a break
    if len(line.text) > _LONGEST_LABEL or line.text.endswith(("。", ".")) or is_new_table:
        return None
    if body and not is_data and not is_banded:
        return None
    band = Band((with_addresses(line.text, line.links), *[""] * (len(header) - 1)))
    return replace(after, rows=(band, *after.rows))


def continues(parts: list[Grid], after: Grid) -> bool:
    """For the last thing in a column or on a page, and the first thing on the next."""
    before = parts[-1]
    if len(before.edges) != len(after.edges) or before.ruled != after.ruled:
        return False
    if after.rows[0] != parts[0].rows[0] and _has_own_header(before, after):
        return False
    tolerance = 4 if before.ruled else 25
    shift = after.edges[0] - before.edges[0]
    return all(abs(new - old - shift) < tolerance for old, new in zip(before.edges, after.edges, strict=True))


def _has_own_header(before: Grid, after: Grid) -> bool:
    """Words above a column that holds figures in both tables."""
    if len(after.rows) < 2 or len(before.rows) < 2:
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
    cell = without_addresses(cell)
    return len(cell) > 2 * _SHORT_VALUE and not cell.endswith(tuple("。.)）"))


def _joined(top: tuple[str, ...], rest: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        with_addresses(join_in_cell([without_addresses(one), other]), ADDRESS.findall(one))
        for one, other in zip(top, rest, strict=True)
    )


def _is_clause(row: tuple[str, ...]) -> bool:
    marker = marker_of(row[0])
    return len(row) == 2 and marker is not None and is_marker(row[0]) and (marker.depth <= ARTICLE or len(row[1]) > 20)
