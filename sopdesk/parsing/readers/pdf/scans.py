"""Reads a picture of a page into the same shape as a page of text."""

from statistics import median
from typing import TYPE_CHECKING

from sopdesk.parsing.readers.ocr import OcrLine, recognise
from sopdesk.parsing.readers.pdf.lines import is_wide
from sopdesk.parsing.readers.pdf.model import DOWNWARDS, SLANTED, Box, Sheet, Span

if TYPE_CHECKING:
    from PIL.Image import Image

_BODY_SIZE = 12.0  # a picture has no known scale, so it is given the one at which its text has this size


def scan(picture: "Image") -> Sheet:
    found = recognise(picture)
    thicknesses = sorted(line.thickness for line in found.lines for _ in line.text)
    usual = thicknesses[len(thicknesses) // 2] if thicknesses else _BODY_SIZE
    scale = _BODY_SIZE / (_character_width(found.lines) or usual / 1.15)  # a box is a little thicker than its letters

    def scaled(box: Box) -> Box:
        return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale

    spans = []
    for order, line in enumerate(found.lines):
        # Boxes vary in thickness with their letters, so only a plain difference counts as another size.
        size = _BODY_SIZE * 1.5 if line.thickness > 1.4 * usual else _BODY_SIZE
        left, top, right, bottom = scaled(line.box)
        x, y, margin = (left + right) / 2, (top + bottom) / 2, min(0.15 * size, (right - left) / 4)
        if line.vertical:
            box = x - size / 2, top + margin, x + size / 2, bottom - margin
        else:
            box = left + margin, y - size / 2, right - margin, y + size / 2
        spans.append(Span(line.text, *box, size, order, turn=DOWNWARDS if line.vertical else 0))
    if mark := found.watermark:
        spans.append(Span(mark.text, *scaled(mark.box), _BODY_SIZE, len(spans), turn=SLANTED))
    return Sheet(scaled((0, 0, *found.size)), spans, [scaled(rule) for rule in found.rules], found.doubt)


def _character_width(lines: list[OcrLine]) -> float | None:
    """Chinese characters are square, so their width is the font size."""
    widths = [
        max(line.box[2] - line.box[0], line.box[3] - line.box[1]) / len(line.text)
        for line in lines
        if len(line.text) >= 8 and all(map(is_wide, line.text))
    ]
    return median(widths) if len(widths) >= 3 else None
