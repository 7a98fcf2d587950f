"""Finds the tables on a sheet, where titles, notes and several tables share one grid."""

from collections.abc import Iterator, Sequence

from sopdesk.parsing.blocks import Block, Paragraph
from sopdesk.parsing.readers.grid import Row, filled, table_blocks

_MAX_PREAMBLE_ROWS = 10
_LONGEST_VALUE = 20


def sheet_blocks(rows: Sequence[Row]) -> list[Block]:
    """An empty row stands for a gap of any height."""
    blocks: list[Block] = []
    for region in _regions(rows):
        start = _header_index(region)
        end = len(region)
        while end > start + 2 and _is_note(region[end - 1], region[start]):
            end -= 1
        blocks += [*_lines(region[:start]), *table_blocks(region[start:end]), *_lines(region[end:])]
    return blocks


def _lines(rows: Sequence[Row]) -> list[Block]:
    """Cells merged downwards are said once."""
    blocks: list[Block] = []
    for above, row in zip([(), *rows], rows, strict=False):
        cells = [cell for cell in filled(row) if cell not in above]
        if len(cells) > 1:
            blocks.append(Paragraph(" | ".join(cell.text for cell in cells)))
        elif cells:
            blocks += cells[0].blocks
    return blocks


def _columns(row: Row) -> set[int]:
    return {column for column, cell in enumerate(row) if cell.blocks}


def _regions(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """A gap inside a table must not cost the rows below it their header, so a new table needs one of its own."""
    bands: list[list[Row]] = [[]]
    for row in rows:
        if filled(row):
            bands[-1].append(row)
        elif bands[-1]:
            bands.append([])
    region: list[Row] = []
    titles: list[Row] = []  # lone cells between gaps belong to whatever follows
    header: Row | None = None
    for band in bands:
        if all(len(filled(row)) == 1 for row in band):
            titles += band
            continue
        first = _header_index(band)
        if header is None or _begins_table(band[first:], header, region, has_title=bool(titles or first)):
            yield region
            region, header = [], band[first]
        region += titles + band
        titles = []
    yield region + titles


def _begins_table(band: Sequence[Row], header: Row, region: Sequence[Row], has_title: bool) -> bool:
    first, last = band[0], region[-1]
    if last is header:
        return len(_columns(first)) > len(_columns(header)) + 1
    if any(cell.is_figure for cell in filled(first)) and not all(cell.is_header for cell in filled(first)):
        return has_title and _columns(first) != _columns(last) and len(band) > 1
    if len(band) == 1:
        return False
    return (
        has_title
        or [cell.text for cell in filled(first)] == [cell.text for cell in filled(header)]
        or not _columns(first) <= _columns(header) | _columns(last)
        or (all(cell.is_header for cell in filled(first)) and not all(cell.is_header for cell in filled(band[1])))
        or any(cell.is_figure and top.blocks for top, cell in zip(first, band[1], strict=False))
    )


def _header_index(rows: Sequence[Row]) -> int:
    """Above the header stand titles, and remarks such as "Updated: 2025-01-01" that fill little of its width."""
    top = rows[:_MAX_PREAMBLE_ROWS]
    width = max((len(_columns(row)) for row in top if len(filled(row)) > 1), default=0)
    for index, row in enumerate(top[:-1]):
        cells = filled(row)
        is_merged = len(cells) < len(_columns(row))
        is_remark = any(cell.is_figure or "：" in cell.text or ":" in cell.text for cell in cells)
        if len(cells) == 1:
            if is_merged and not row[min(_columns(rows[index + 1]))].blocks:
                return index  # it names a group of columns
            if width == 2 and not row[min(_columns(rows[index + 1]))].blocks:
                return index
        elif not (is_remark and len(cells) < width and (len(cells) <= 2 or len(cells) * 2 <= width)):
            return index
    return max(len(top) - 1, 0) if len(rows) <= len(top) else 0


def _is_note(row: Row, header: Row) -> bool:
    cells = filled(row)
    if len(cells) != 1 or not cells[0].blocks or min(_columns(row)) > min(_columns(header)):
        return False
    return len(cells[0].text) > _LONGEST_VALUE or any(mark in cells[0].text for mark in ":：。※*")
