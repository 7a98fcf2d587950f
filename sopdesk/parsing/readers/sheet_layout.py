"""Finds the tables on a sheet, where titles, notes and several tables share one grid."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sopdesk.parsing.blocks import Block, Paragraph
from sopdesk.parsing.readers.grid import EMPTY, Cell, Row, filled, table_blocks

_MAX_PREAMBLE_ROWS = 10
_LONGEST_VALUE = 20
_NEARBY = 12  # rows
_TOTAL = re.compile(r"total|\bsum\b|average|[小合總总共][計计]|平均", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d|1[01]\d")
_AMOUNT_OR_MARK = re.compile(r"\W{0,3}\d[\d,.]* ?[^\W\d]{1,5}|[^\w\s]|[VXYN是否有無无]|yes|no|n/a", re.IGNORECASE)


def sheet_blocks(rows: Sequence[Row]) -> list[Block]:
    """Two empty rows stand for a gap of any greater height."""
    blocks: list[Block] = []
    for region in _regions(rows):
        start = _header_index(region)
        for index in range(max(start - 1, 0), start + 1):  # a row of years over groups looks like a remark
            if merged := _with_merged_header(region[index : index + _NEARBY]):
                region[index : index + _NEARBY], start = merged, index
                break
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
    lines: list[Row] = []
    gaps = [0]  # the empty rows above each line
    lone: list[bool] = []
    for row in rows:
        if cells := filled(row):
            lines.append(row)
            lone.append(len(cells) == 1)
            gaps.append(0)
        else:
            gaps[-1] += 1
    start, header, titles, index = 0, None, 0, 0  # lone cells belong to whatever follows
    while index < len(lines):
        if lone[index]:
            titles, index = titles + 1, index + 1
            continue
        is_apart = any(gaps[index - titles : index + 1])
        first = index
        if header is None or is_apart:
            end = next((n for n in range(index + 1, index + _NEARBY) if n == len(lines) or gaps[n]), index + _NEARBY)
            first += _header_index(lines[index:end])
        if header is None:
            header = first
        elif is_apart or titles or _may_repeat_header(lines[index], lines[header]):
            table = [lines[header], *lines[max(header + 1, index - titles - _NEARBY) : index - titles]]
            is_grouped = lone[header + 1] and header + 1 < index - titles
            has_title = bool(titles or first > index) and not is_grouped
            spacing = (max(gaps[index - titles : index + 1]), gaps[first + 1])
            if _begins_table(lines[first : first + _NEARBY], table, has_title, spacing):
                # A lone cell right under a table, with a gap after it, is that table's last row or its note.
                cut = next((n for n in range(index - titles, index + 1) if gaps[n]), index - titles)
                yield lines[start:cut]
                start, header = cut, first
        titles, index = 0, first + 1
    yield lines[start:]


def _may_repeat_header(row: Row, header: Row) -> bool:
    """A quick test, since it runs on every row."""
    for top, cell in zip(header, row, strict=False):
        if cell.blocks:
            return cell is not top and (cell.text == top.text or (cell.is_header and filled(row)[-1].is_header))
    return False


def _begins_table(rows: Sequence[Row], table: Sequence[Row], has_title: bool, spacing: tuple[int, int]) -> bool:
    """Whether the first of `rows` is a header. `table` is the header in force and its latest rows."""
    (gap_above, gap_below), header, last = spacing, table[0], table[-1]
    if last is header:
        return gap_above > 0 and len(_columns(rows[0])) > len(_columns(header)) + 1
    first, labels = rows[0], filled(rows[0])
    amounts = any(cell.is_figure and not _YEAR.fullmatch(cell.words) for cell in labels)
    if amounts and not (has_title or labels[0].is_header or labels[0].text == filled(header)[0].text):
        return False
    merged = _with_merged_header(rows)
    depth = 2 if merged or (len(rows) > 2 and labels[0] in rows[1]) else 1
    body = [row for row in rows[depth:] if len(filled(row)) > 1]
    if not body or _TOTAL.search(labels[0].text) or labels[0] in last:
        return False
    below = body[0]
    corner = min(_columns(header))
    names = [_at(row, corner).text for row in (header, first, last, below)]
    repeats_corner = names[0] == names[1] and names[0] not in names[2:]
    is_bold = all(cell.is_header for cell in labels) and not all(cell.is_header for cell in filled(below))
    is_bold = is_bold and len(_columns(first)) >= len(_columns(below)) - 1
    is_wider = not _columns(first) <= _used(table)
    if figures := [cell.words for cell in labels if cell.is_figure]:
        is_series = _is_series(figures)
        if not (is_series and all(map(_YEAR.fullmatch, figures))):  # other figures are seldom labels
            always_used = _columns(header).intersection(*(_columns(row) for row in table if len(filled(row)) > 1))
            is_other_shape = not gap_below and (is_wider or (len(body) > 1 and not always_used <= _used(rows)))
            is_labelled = is_bold and (is_series or has_title)
            return gap_above > 0 and (repeats_corner or is_labelled or (has_title and is_other_shape))
    if repeats_corner:
        return True
    texts = [cell.text for cell in labels]
    # The labels of a header differ from each other, and from the values in their columns.
    if not merged and (len(set(texts)) < len(texts) or _recurs(first, [*table[1:], *body[:2]])):
        return gap_above > 0 and is_bold and not _recurs(first, body[:2])
    if not (merged or is_bold) and any(_is_value(below[n]) for n in _columns(below) - _columns(first) - {corner}):
        return False  # a header names every column of values
    over_values = sum(
        bool(top.blocks) and _is_value(cell) and (bool(figures) or not _is_value(top))
        for top, cell in zip(first, below, strict=False)
    )
    if not gap_above:
        return (is_bold and over_values > 0) or (has_title and over_values > 1)
    if is_bold or over_values > 1:
        return True
    if all(cell.is_header for cell in filled(header)) and not any(cell.is_header for cell in labels):
        return is_wider and not gap_below
    if any(map(_is_value, labels)) and not figures and not over_values:
        return is_wider and has_title
    loses_values = any(
        _is_value(cell) and not any(_is_value(_at(row, n)) for row in rows[:3]) for n, cell in enumerate(last)
    )
    if gap_below:  # it may be one row of a table that has gaps throughout
        return has_title or (gap_above > gap_below and len(body) > 1) or (is_wider and over_values > 0)
    return has_title or is_wider or over_values > 0 or (loses_values and len(body) > 1)


def _is_series(figures: Sequence[str]) -> bool:
    steps = {int(b) - int(a) if (a + b).isdecimal() and len(a + b) < 9 else 0 for a, b in pairwise(figures)}
    return steps in ({1}, {-1})


def _at(row: Row, column: int) -> Cell:
    return row[column] if column < len(row) else EMPTY


def _used(rows: Sequence[Row]) -> set[int]:
    return {column for row in rows for column in _columns(row)}


def _is_value(cell: Cell) -> bool:
    return cell.is_figure or bool(_AMOUNT_OR_MARK.fullmatch(cell.words))


def _recurs(row: Row, others: Sequence[Row]) -> bool:
    return any(any(cell.text == _at(other, n).text for other in others) for n, cell in enumerate(row) if cell.blocks)


def _with_merged_header(rows: Sequence[Row]) -> list[Row] | None:
    """A CSV has no merges: a label over several columns is followed by empty cells, and one over two rows has an
    empty cell below it. None if the rows do not begin in that way."""
    width = max(map(len, rows), default=0)
    grid = [[_at(row, column) for column in range(width)] for row in rows]
    depth = 0
    while depth < min(3, len(grid) - 2) and _spread_groups(grid, depth):
        depth += 1
    return list(grid) if depth else None


def _spread_groups(grid: list[list[Cell]], depth: int) -> bool:
    top, row, below = grid[depth : depth + 3]
    corner = min(_used(grid))
    under = [cell.text for cell in filled(row)]
    if len(filled(top)) < 2 or len(under) < 2 or any(re.search("[:：]", cell.words) for cell in top):
        return False
    has_own_corner = bool(row[corner].blocks) and row[corner].text != top[corner].text
    if has_own_corner:
        # A group over the first column is told from a header only by its shape: all groups, then words, then figures.
        all_groups = not any(a.blocks and b.blocks for a, b in pairwise([*top[: max(_used(grid)) + 1], top[corner]]))
        is_told = all_groups and any(cell.is_figure for cell in below) and not any(map(_is_value, row))
        if (top[corner].blocks and not is_told) or any(cell.is_figure for cell in row):
            return False
    elif any(cell.is_figure for cell in row) and (row[corner].blocks or not below[corner].blocks):
        return False
    divided = _used([row] if below[corner].blocks else [row, below])
    divided -= set() if has_own_corner else {corner}
    spread = list(top)
    for column in range(1, len(top)):
        left, cell = spread[column - 1], top[column]
        is_same_group = depth == 0 or grid[depth - 1][column] is grid[depth - 1][column - 1]
        if left.blocks and cell.text in ("", left.text) and is_same_group and {column - 1, column} <= divided:
            spread[column] = left
    if spread == top:
        return False
    grid[depth] = spread
    grid[depth + 1] = [
        above if cell.text == above.text or (n == corner and not cell.blocks) else cell
        for n, (above, cell) in enumerate(zip(spread, row, strict=True))
    ]
    return True


def _header_index(rows: Sequence[Row]) -> int:
    """Above the header stand titles, and remarks such as "Updated: 2025-01-01" that fill little of its width."""
    top = rows[:_MAX_PREAMBLE_ROWS]
    width = max((len(_columns(row)) for row in top if len(filled(row)) > 1), default=0)
    for index, row in enumerate(top[:-1]):
        cells = filled(row)
        is_merged = len(cells) < len(_columns(row))
        is_remark = any(cell.is_figure or "：" in cell.words or ":" in cell.words for cell in cells)
        if len(cells) == 1:
            if is_merged and not _at(row, min(_columns(rows[index + 1]))).blocks:
                return index  # it names a group of columns
            if width == 2 and not _at(row, min(_columns(rows[index + 1]))).blocks:
                return index
        elif not (is_remark and len(cells) < width and (len(cells) <= 2 or len(cells) * 2 <= width)):
            return index
    return max(len(top) - 1, 0) if len(rows) <= len(top) else 0


def _is_note(row: Row, header: Row) -> bool:
    cells = filled(row)
    if len(cells) != 1 or not cells[0].blocks or min(_columns(row)) > min(_columns(header)):
        return False
    return len(cells[0].words) > _LONGEST_VALUE or any(mark in cells[0].words for mark in ":：。※*")
