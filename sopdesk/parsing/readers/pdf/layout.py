"""Lays out one page: which way it reads, what is a table, and the order of its lines."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise

from sopdesk.parsing.readers.pdf.cells import cell_text
from sopdesk.parsing.readers.pdf.columns import split_columns
from sopdesk.parsing.readers.pdf.direction import mark_vertical, rows_by_direction, turn_upright
from sopdesk.parsing.readers.pdf.lines import box_of, cells_of, clean, drawn_in_turn, line_of, merge_neighbours, rows_of
from sopdesk.parsing.readers.pdf.markers import is_marker
from sopdesk.parsing.readers.pdf.model import Box, Grid, Line, Page, Row, Sheet, Span, usual_size
from sopdesk.parsing.readers.pdf.ruled_tables import lift_ruled_tables
from sopdesk.parsing.readers.pdf.unruled_tables import lift_unruled_tables
from sopdesk.parsing.readers.pdf.watermarks import mark_huge

Column = list[Line | Grid]
_TALLEST_BOX = 8  # lines
_NARROWEST_LIST = 14  # in font sizes: short items in a column have not wrapped


def to_page(sheet: Sheet, number: int) -> Page:
    sheet = turn_upright(sheet)
    grids, spans = lift_ruled_tables(Sheet(sheet.box, mark_huge(sheet.spans), sheet.rules))
    spans = mark_vertical(spans)
    crosswise = rows_by_direction([span for span in spans if span.turn])
    asides = [cell_text(block) for rows in crosswise for block in _blocks(rows)]
    upright = merge_neighbours(span for span in spans if not span.turn)
    return Page(number, sheet.box, upright, grids, list(filter(None, asides)))


def read_columns(page: Page) -> list[Column]:
    # Each table takes part in the ordering as one large span.
    size = usual_size(page.spans)
    stand_ins = {Span("▦", *grid.box, size, grid.order): grid for grid in page.grids}
    groups = split_columns([*page.spans, *stand_ins])
    columns = []
    for group in groups:
        spans = [span for span in group if span not in stand_ins]
        box = _text_area(spans or group, page, whole_page=len(groups) == 1)
        placed: list[tuple[float, Row | Grid]] = [(row[0].middle, row) for row in rows_of(spans)]
        placed += [(span.top, stand_ins[span]) for span in group if span in stand_ins]
        in_order = [item for _, item in sorted(placed, key=lambda each: each[0])]
        items = _rearrange(_rearrange(in_order, lift_unruled_tables), _split_boxes)
        column = [item if isinstance(item, Grid) else line_of(item, page.number, box) for item in items]
        columns.append([item for item in column if isinstance(item, Grid) or item.text])
    return columns


def _blocks(rows: list[Row]) -> list[list[Row]]:
    blocks = [rows[:1]]
    for above, row in pairwise(rows):
        if row[0].top - above[0].bottom > 1.5 * row[0].size:
            blocks.append([])
        blocks[-1].append(row)
    return blocks


def _text_area(spans: list[Span], page: Page, whole_page: bool) -> Box:
    """Its right edge is where lines wrap."""
    left, top, right, bottom = box_of(spans)
    size = usual_size(spans)
    ends = sorted((row[-1].right for row in rows_of(spans)), reverse=True)
    shared = next((end for end, other in zip(ends, ends[2:], strict=False) if end - other < size), None)
    if shared and shared > right - 0.15 * (right - left):  # a stray line may stick out past it
        right = shared
    mirrored = page.box[2] - (left - page.box[0])
    has_sentences = any(mark in span.text for span in spans for mark in "，。,")
    wraps = has_sentences and (
        shared or (len(ends) > 1 and ends[0] - ends[1] < 0.1 * size and right - left > 14 * size)
    )
    if whole_page and right - left < 0.75 * (mirrored - left) and not wraps:
        right = mirrored  # every line is short, so the longest does not show the margin
    elif not has_sentences:
        right = max(right, left + _NARROWEST_LIST * size)
    return left, top, right, bottom


def _rearrange(items: Iterable[Row | Grid], step: Callable[[list[Row]], Iterator[Row | Grid]]) -> Iterator[Row | Grid]:
    """Applies the step to each run of rows between the tables."""
    rows: list[Row] = []
    for item in items:
        if isinstance(item, Grid):
            yield from step(rows)
            yield item
            rows = []
        else:
            rows.append(item)
    yield from step(rows)


def _split_boxes(rows: list[Row]) -> Iterator[Row | Grid]:
    """Text boxes that stand side by side, as in a flow chart, are read one at a time."""
    for part in drawn_in_turn(rows):
        together = rows[part.start : part.stop]
        if len(part) > 1 and _are_boxes(celled := [cells_of(row) for row in together]):
            yield from ([cell] for cell in sorted(chain(*celled), key=lambda cell: cell.order))
        else:
            yield from together


def _are_boxes(rows: list[Row]) -> bool:
    labels = [clean(row[0].text) for row in rows if len(row) > 1]
    if len(rows) > _TALLEST_BOX and 5 * len(labels) < len(rows):
        return False
    return 3 * sum(is_marker(label) or label.endswith((":", "：")) for label in labels) < len(labels)
