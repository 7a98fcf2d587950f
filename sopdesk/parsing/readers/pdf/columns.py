"""Cuts a page into the columns that a reader takes one after another."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from sopdesk.parsing.readers.pdf.cells import is_figure
from sopdesk.parsing.readers.pdf.lines import CELL_GAP, box_of, cells_of, clean, drawn_in_turn, is_wide, merge, rows_of
from sopdesk.parsing.readers.pdf.model import Row, Span, usual_size

_MOST_CUTS = 8  # within one another
_CANDIDATES = 12


def split_columns(spans: list[Span], cuts_left: int = _MOST_CUTS) -> list[list[Span]]:
    """Groups of spans in reading order, each to be read from top to bottom."""
    if not spans:
        return []
    bands = _bands(spans)
    size = usual_size(spans)
    found = [(run, x) for x in _gutters(bands, size) for run in _runs_of_columns(bands, x, size)] if cuts_left else []
    if not found:
        return [spans]
    run, x = max(found, key=lambda each: (len(each[0]), -each[1]))
    above, within, below = (
        _spans(part) for part in (bands[: run.start], bands[run.start : run.stop], bands[run.stop :])
    )
    if _is_river(bands, run, x, size):
        return split_columns([*above, *map(merge, rows_of(within)), *below], cuts_left - 1)
    return [group for part in (above, *_sides(within, x), below) for group in split_columns(part, cuts_left - 1)]


def _spans(bands: list[Row]) -> list[Span]:
    return [span for band in bands for span in band]


def _sides(spans: list[Span], x: float) -> tuple[list[Span], list[Span]]:
    return [span for span in spans if span.left < x], [span for span in spans if span.left >= x]


def _bands(spans: list[Span]) -> list[Row]:
    """Like rows, but the lines of two columns need not be level: a band ends only where nothing crosses."""
    bands: list[Row] = []
    bottom = float("-inf")
    for span in sorted(spans, key=lambda span: span.top):
        if span.top > bottom - 0.2 * span.size:
            bands.append([])
        bands[-1].append(span)
        bottom = max(bottom, span.bottom)
    return bands


def _gutters(bands: list[Row], size: float) -> list[float]:
    """Places worth trying: just left of where lines start, away from the left margin."""
    spans = _spans(bands)
    margin = min(span.left for span in spans)
    starts = Counter(round(span.left / 2) * 2 for span in spans if span.left > margin + 6 * size)
    return [start - 1 - 0.3 * size for start, _ in starts.most_common(_CANDIDATES)]


def _runs_of_columns(bands: list[Row], x: float, size: float) -> Iterator[range]:
    def is_open(index: int) -> bool:
        # OCR may stretch a line's box across the gutter, up to the line that starts there.
        overhang = size if any(x <= span.left < x + size for span in bands[index]) else -0.2 * size
        return not any(span.left < x < span.right - overhang for span in bands[index])

    for opened, indexes in groupby(range(len(bands)), key=is_open):
        run = list(indexes)
        if not opened:
            continue
        first, open_bands = run[0], bands[run[0] : run[-1] + 1]
        parts = [
            range(first + part.start, first + part.stop)
            for part in drawn_in_turn(open_bands)
            if _drawn_as_columns(*_sides(_spans(open_bands[part.start : part.stop]), x), size)
        ]
        if parts:
            yield from parts
        elif _read_as_columns(*_sides(_spans(open_bands), x), size):
            yield _trimmed(bands, run, x, size)


def _trimmed(bands: list[Row], run: list[int], x: float, size: float) -> range:
    """Without a title, a header or a footer that merely happens to stand clear of the gutter."""

    def stands_apart(above: int) -> bool:
        return box_of(bands[above + 1])[1] - box_of(bands[above])[3] > 2 * size

    first, last = next(index for index in run if _sides(bands[index], x)[0]), run[-1]
    if last - first > 3:
        first, last = first + stands_apart(first), last - stands_apart(last - 1)
    return range(first, last + 1)


def _is_river(bands: list[Row], run: range, x: float, size: float) -> bool:
    """Whether the gap is only spaces that happen to line up in a justified paragraph."""
    rows = rows_of(_spans(bands[run.start : run.stop]))
    parted = [sides for row in rows if all(sides := _sides(row, x))]
    if len(parted) < 2 or any(not _sides(row, x)[0] for row in rows):
        return False
    widest = max(right[0].left - left[-1].right for left, right in parted)
    is_word_space = any(
        0.3 * size < right[0].left - left[-1].right < 1.2 * (other.left - one.right) < CELL_GAP * size
        for left, right in parted
        for one, other in pairwise(left)
    )
    if widest < (2.5 if is_word_space else CELL_GAP) * size and len(drawn_in_turn(rows)) == len(rows):
        return True
    left, _, right, _ = box_of(_spans(rows))
    pitch = min(below[0].bottom - above[0].bottom for above, below in pairwise(rows))

    def runs_on(above: Row, below: Row) -> bool:
        line = merge(min(rows_of(above), key=lambda row: -row[0].bottom))
        is_full = abs(line.right - right) < size and line.left < left + 2.5 * size
        is_next = box_of(below)[3] - line.bottom < 1.1 * pitch and line.size == usual_size(below)
        return is_full and is_next and not line.text.rstrip().endswith(tuple("。：.:"))

    # A line that crosses the gap is part of the same sentence.
    edges = [index for index in (run.start, run.stop) if 0 < index < len(bands)]
    return widest < 2.5 * size and any(runs_on(bands[index - 1], bands[index]) for index in edges)


def _drawn_as_columns(left: list[Span], right: list[Span], size: float) -> bool:
    """Word processors finish one column before they begin the next, but go through a table row by row."""
    if len(left) < 3 or not right:
        return False
    drawn = sorted([(span.order, 0) for span in left] + [(span.order, 1) for span in right])
    changes = sum(one[1] != other[1] for one, other in pairwise(drawn))
    if changes > 5:
        return False
    left_rows, right_rows = rows_of(left), rows_of(right)
    if len(left_rows) < 3 or changes > 1 + len(left_rows) // 6:
        return False
    (left_edge, top, left_end, _), (right_edge, right_top, right_end, _) = box_of(left), box_of(right)
    left_width, right_width = left_end - left_edge, right_end - right_edge
    if _is_prose([cells_of(row)[-1] for row in left_rows], size):
        return right_width > 0.6 * left_width or (
            len(left_rows) >= 8 and right_top < top + 2 * size and right_width > 3 * size
        )
    if min(span.order for span in left) > max(span.order for span in right):
        return False  # spreadsheets draw their figures first
    labels = _are_labels(left_rows) and not _are_labels(right_rows)
    wide = right_edge - left_edge > 10 * size and right_width > 4 * size
    return wide and len(left_rows) >= 4 and len(right_rows) >= 2 and not labels and not _are_figures(right_rows)


def _are_labels(rows: list[Row]) -> bool:
    return 2 * sum(row[-1].text.rstrip().endswith((":", "：")) for row in rows) > len(rows)


def _are_figures(rows: list[Row]) -> bool:
    cells = [clean(cells_of(row)[0].text) for row in rows]
    return 2 * sum(map(is_figure, cells)) > len(rows)


def _read_as_columns(left: list[Span], right: list[Span], size: float) -> bool:
    """For scans, and pages that were drawn line by line straight across the gutter."""
    if len(left) < 3 or not right:
        return False
    before = [cells_of(row)[-1] for row in rows_of(left)]
    after = [cells_of(row)[0] for row in rows_of(right)]
    widths = sorted(max(line.right - line.left for line in side) for side in (before, after))
    is_tail = len(after) < 3 and len(before) >= 8 and after[0].top < before[1].bottom  # the last lines of the text
    return widths[0] > 0.7 * widths[1] and _is_prose(before, size) and (is_tail or _is_prose(after, size))


def _is_prose(lines: list[Span], size: float) -> bool:
    """Whether sentences run on from line to line, as they do not from row to row of a table."""
    left = min(line.left for line in lines)
    right = sorted(line.right for line in lines)[-1 - len(lines) // 8]  # a few lines may stick out
    if len(lines) < 3 or right - left < 8 * size:
        return False
    filled = run_on = 0
    for line, following in pairwise(lines):
        if is_wide(following.text[0]):
            full = line.right > right - 2 * size
            filled += full
            run_on += full and not line.text.rstrip().endswith(("。", "；"))
        elif line.right > right - 0.4 * (right - left) and following.text[0].islower():
            filled, run_on = filled + 1, run_on + 1
    punctuated = any(mark in line.text for line in lines for mark in "，。,.")
    return punctuated and filled >= 0.35 * len(lines) and run_on >= 0.2 * len(lines)
