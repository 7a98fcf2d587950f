"""Puts spans side by side into rows, and spells a row out with spaces only where a reader sees them."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from sopdesk.parsing.readers.pdf.model import Box, Line, Row, Span, enclose, links_of, usual_size
from sopdesk.text.fold import HAN, tidy

# Gaps, in font sizes.
WORD_GAP = 0.17
JOIN_GAP = 0.45  # too narrow for a character that is drawn later
CELL_GAP = 1.3

WIDE = f"{HAN}\u2e80-\u2fdf\u3001-\u30ff\u3105-\u312f\ufe10-\ufe6f\uff01-\uff60"
_WIDE = re.compile(f"[{WIDE}]")
_LETTER_SPACING = re.compile(f"(?<![^\\s\\d(])([{WIDE}]) (?=[{WIDE}](?![{HAN}]))")
_SPACE_AT_PUNCTUATION = re.compile(f"(?<=[{WIDE}]) (?=[，。、；：！？）」』】])|(?<=[，。；！？（「『【]) (?=[{WIDE}])")
_ARTICLE_RUN_ON = re.compile(r"^(第 ?(?:\w ?){1,7}?[條条章節节]) (?=\S)")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def is_wide(character: str) -> bool:
    """Whether it is Chinese or Japanese, which are written without spaces."""
    return character > "\u2e7f" and bool(_WIDE.match(character))


def merge_neighbours(spans: Iterable[Span]) -> list[Span]:
    """Many programs draw every character by itself. Later stages are quicker with those put together."""
    runs: list[Row] = []
    for span in spans:
        last = runs[-1][-1] if runs else None
        if not last or not _same_line(last, span):
            runs.append([span])
        elif _overprints(last, span):
            runs[-1][-1] = last._replace(bold=True)
        elif min(len(last.text), len(span.text)) > 12:  # whole lines from OCR, perhaps of two columns
            runs.append([span])
        elif -0.6 * span.size < span.left - last.right < JOIN_GAP * min(span.size, last.size):
            runs[-1].append(span)
        else:
            runs.append([span])
    return [run[0] if len(run) == 1 else merge(run) for run in runs]


def merge(row: Row) -> Span:
    size = usual_size(row)
    main = next(span for span in row if span.size == size)
    text = row[0].text + "".join(_after(before, span) for before, span in pairwise(row))
    bold = all(span.bold for span in row if any(map(str.isalpha, span.text))) and any(span.bold for span in row)
    right, order = max(span.right for span in row), min(span.order for span in row)
    return Span(text, row[0].left, main.top, right, main.bottom, size, order, bold, links=links_of(row))


def rows_of(spans: Iterable[Span]) -> list[Row]:
    """Rows from top to bottom."""
    rows: list[Row] = []
    anchor = None
    for span in sorted(spans, key=lambda span: span.top + span.bottom):
        if anchor and _same_line(anchor, span):
            rows[-1].append(span)
            anchor = max(anchor, span, key=lambda span: span.right - span.left)
        else:
            rows.append([span])
            anchor = span
    return [_without_overprint(sorted(row, key=lambda span: span.left)) if len(row) > 1 else row for row in rows]


def cells_of(row: Row, gap: float = CELL_GAP) -> list[Span]:
    """The parts of a row that wide gaps set apart."""
    cells = [[row[0]]]
    for before, span in pairwise(row):
        if span.left - before.right >= gap * min(span.size, before.size):
            cells.append([])
        cells[-1].append(span)
    return [cell[0] if len(cell) == 1 else merge(cell) for cell in cells]


def line_of(row: Row, page: int, column: Box) -> Line:
    span = row[0] if len(row) == 1 else merge(row)
    return Line(clean(span.text), span.left, span.right, span.bottom, span.size, span.bold, page, column, span.links)


def text_of(row: Row) -> str:
    return clean(merge(row).text)


def box_of(spans: Iterable[Span]) -> Box:
    return enclose(span.box for span in spans)


def clean(text: str) -> str:
    """Tidy, and without the spaces of letter-spaced Chinese (特 別 休 假)."""
    text = tidy(text).replace("~~~~", "").replace("~~ ~~", " ")  # what was struck out piece by piece
    if text.isascii() or " " not in text:
        return text
    if article := _ARTICLE_RUN_ON.match(text):  # the space after 第 一 條 is what marks it as a number
        return _close_up(article[1]) + " " + _close_up(text[article.end() :])
    return _close_up(text)


def drawn_in_turn(rows: Sequence[Row]) -> list[range]:
    """The shortest runs of rows that were each finished before the next was begun.

    Plain text gives a run for each row; columns, and table rows with wrapped cells, give longer ones.
    """
    earliest_below = [float("inf")] * (len(rows) + 1)
    for index in reversed(range(len(rows))):
        earliest_below[index] = min(earliest_below[index + 1], *(span.order for span in rows[index]))
    runs, start, latest = [], 0, float("-inf")
    for index, row in enumerate(rows):
        latest = max(latest, *(span.order for span in row))
        if latest <= earliest_below[index + 1]:
            runs.append(range(start, index + 1))
            start = index + 1
    return runs


def _close_up(text: str) -> str:
    return _SPACE_AT_PUNCTUATION.sub("", _LETTER_SPACING.sub(r"\1", text))


def _same_line(one: Span, other: Span) -> bool:
    return min(one.bottom, other.bottom) - max(one.top, other.top) > 0.45 * min(one.size, other.size)


def _after(before: Span, span: Span) -> str:
    """The span's text with what parts it from the one before."""
    end, start = before.text[-1], span.text[0]
    if start.isalnum() and not is_wide(start) and _is_raised_number(before, beside=span):
        return " " + span.text
    if _is_raised_number(span, beside=before):
        return " " * end.isdigit() + span.text.translate(_SUPERSCRIPTS)  # 30 with footnote 1 is not 301
    least = JOIN_GAP if is_wide(end) or is_wide(start) else WORD_GAP
    apart = span.left - before.right >= least * max(span.size, before.size)
    return " " + span.text if apart and end != " " else span.text


def _is_raised_number(span: Span, beside: Span) -> bool:
    return (
        span.size < 0.8 * beside.size
        and span.bottom < beside.bottom - 0.25 * beside.size
        and span.text.strip().isdigit()
    )


def _overprints(one: Span, other: Span) -> bool:
    reach = min(0.2 * one.size, 0.5 * (one.right - one.left))
    return abs(one.left - other.left) < reach and one.text.strip() == other.text.strip()


def _without_overprint(row: Row) -> Row:
    """Fake bold and shadows draw the same text several times, slightly shifted."""
    kept = row[:1]
    for span in row[1:]:
        last = kept[-1]
        if _overprints(last, span):
            kept[-1] = last._replace(bold=True)
        elif not _lies_within(span, last):
            kept.append(span)
    return kept


def _lies_within(part: Span, whole: Span) -> bool:
    covered = part.left < whole.right - 0.3 * whole.size and part.right < whole.right + 0.1 * whole.size
    return covered and part.text.strip() in whole.text
