"""Large pictures on a page that also has text of its own."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sopdesk.parsing.blocks import Block, Table
from sopdesk.parsing.readers.ocr import LONGEST_SIDE
from sopdesk.parsing.readers.pdf.model import Box, Sheet, enclose
from sopdesk.parsing.readers.pictures import LEAST_AREA, Pictures
from sopdesk.text.fold import squash

_MOST_COVERED = 0.05  # with more text over it, it is a background or a scan that has had OCR


@dataclass(frozen=True)
class Inset:
    page: int
    above: str  # the page's last words before it, squashed
    blocks: list[Block]


def read_insets(page: Any, number: int, sheet: Sheet, boxes: list[Box], pictures: Pictures) -> Iterator[Inset]:
    large = [
        box for box in _whole(boxes) if _shared_area(box, sheet.box) >= LEAST_AREA and not _is_written_over(box, sheet)
    ]
    if not large:
        return
    from PIL.ImageDraw import Draw

    bitmap = page.render(scale=LONGEST_SIDE / max(*page.get_size(), 1))
    image, position = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)

    def in_pixels(box: Box, margin: float = 0) -> Box:
        corners = (box[0] - margin, margin - box[1]), (box[2] + margin, -margin - box[3])
        left, top, right, bottom = enclose(position.to_bitmap(x, y) * 2 for x, y in corners)
        return max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height)

    def blank_out(box: Box) -> None:  # so that nothing is read twice
        if box[0] < box[2] and box[1] < box[3]:
            Draw(image).rectangle(box, "white")

    for span in sheet.spans:
        blank_out(in_pixels(span.box, 0.15 * span.size))
    for box in sorted(large, key=lambda box: box[1]):
        saved = io.BytesIO()
        image.crop(in_pixels(box)).save(saved, "BMP")
        blank_out(in_pixels(box))
        if blocks := pictures.read(saved.getvalue(), number):
            yield Inset(number, _words_above(box, sheet), blocks)


def _whole(boxes: list[Box]) -> list[Box]:
    """Printer drivers cut a picture into strips."""
    whole: list[Box] = []
    for box in boxes:
        if whole and _is_next_strip(whole[-1], box):
            box = enclose([whole.pop(), box])
        whole.append(box)
    return whole


def _is_next_strip(one: Box, other: Box) -> bool:
    return max(abs(one[0] - other[0]), abs(one[2] - other[2]), min(abs(one[3] - other[1]), abs(one[1] - other[3]))) < 1


def with_insets(blocks: list[Block], insets: list[Inset]) -> list[Block]:
    """Each follows the whole paragraph above it, so that it cuts no sentence and stays under its heading."""
    placed = list(blocks)
    places = [(_place(inset, blocks), order) for order, inset in enumerate(insets)]
    for place, order in sorted(places, reverse=True):
        placed[place:place] = insets[order].blocks
    return placed


def _place(inset: Inset, blocks: list[Block]) -> int:
    start = sum((block.page or 0) < inset.page for block in blocks)
    stop = sum((block.page or 0) <= inset.page for block in blocks)
    for index in reversed(range(start, stop)) if inset.above else ():
        block = blocks[index]
        text = "".join(map("".join, block.rows)) if isinstance(block, Table) else block.text
        if inset.above in squash(text):
            return index + 1
    return start


def _words_above(box: Box, sheet: Sheet) -> str:
    above = [span for span in sheet.spans if span.middle < box[1] and squash(span.text)]
    above = [span for span in above if span.left < box[2] and box[0] < span.right] or above
    if not above:
        return ""
    last = max(above, key=lambda span: (round(span.bottom), span.left))
    line = [span for span in above if last.top < span.middle and last.order - 40 < span.order <= last.order]
    return squash("".join(span.text for span in line))


def _is_written_over(box: Box, sheet: Sheet) -> bool:
    return sum(_shared_area(box, span.box) for span in sheet.spans) > _MOST_COVERED * _shared_area(box, sheet.box)


def _shared_area(one: Box, other: Box) -> float:
    width, height = (min(one[side + 2], other[side + 2]) - max(one[side], other[side]) for side in (0, 1))
    return max(width, 0) * max(height, 0)
