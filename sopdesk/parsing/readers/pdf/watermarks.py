"""Keeps watermarks out of the lines that they lie across. Slanted text is set aside, so they are marked as slanted."""

import re
from collections import Counter
from itertools import accumulate, groupby, pairwise

from sopdesk.parsing.readers.pdf.lines import box_of
from sopdesk.parsing.readers.pdf.model import SLANTED, WHITE, Box, Span, contrast, usual_size

_TILES = re.compile(r"(\S.{1,120}?)(?: *\1){2,}")
_DARKEST = 140  # in contrast to the paper


def without_tiles(spans: list[Span], page: Box) -> list[Span]:
    """A tiled watermark is the same pale or slanted words, drawn time after time down the page. One tile is kept."""
    kept: list[Span] = []
    for is_light, group in groupby(spans, lambda span: span.turn == SLANTED or _is_pale(span)):
        run = list(group)
        kept += _one_tile(run, page) if is_light else run
    return kept


def mark_huge(spans: list[Span]) -> list[Span]:
    """Huge letters that lie across other text."""
    huge = 2.5 * usual_size(spans)

    def is_watermark(span: Span) -> bool:
        return span.size > huge and any(
            other.size < huge
            and span.top < other.middle < span.bottom
            and span.left + span.size / 2 < other.right
            and other.left < span.right - span.size / 2
            for other in spans
        )

    return [span._replace(turn=SLANTED) if is_watermark(span) else span for span in spans]


def _is_pale(span: Span) -> bool:
    return 0 < contrast(span.colour, WHITE) < _DARKEST


def _one_tile(run: list[Span], page: Box) -> list[Span]:
    texts = [span.text.strip() for span in run]
    match = max(_TILES.finditer("".join(texts)), key=lambda each: len(each[0]), default=None)
    ends = pairwise([0, *accumulate(map(len, texts))])
    repeats = [
        span
        for span, (start, end) in zip(run, ends, strict=True)
        if match and match.start() < end and start < match.end()
    ]
    # Upright, it may be a grey value in a table, so it must run down the page with nothing else between.
    if repeats and repeats[0].turn != SLANTED and (box := box_of(repeats))[3] - box[1] < (page[3] - page[1]) / 3:
        repeats = []
    counts = Counter(span.text.strip() for span in {*repeats, *(span for span in run if span.turn == SLANTED)})
    words = [text for text in dict.fromkeys(texts) if counts[text] > 2 and len(text) > 1]
    if match and repeats and not words and sum(len(span.text) for span in repeats) < 2 * len(match[0]):
        words = [match[1]]
    # The edge of the page cuts some tiles short.
    whole = " ".join(word for word in words if not any(word in other for other in words if other != word))
    tile = row[1] if (row := _TILES.fullmatch(whole)) else whole
    if not any(map(str.isalpha, tile)):
        return run
    x, y, gone = (page[0] + page[2]) / 2, (page[1] + page[3]) / 2, set(repeats)
    rest = [span for span in run if span not in gone and span.text.strip() not in whole]
    return [*rest, Span(tile, x, y, x, y, run[0].size, run[0].order, turn=SLANTED)]
