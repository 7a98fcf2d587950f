"""Finds the text that a reader cannot see.

Colours and boxes only raise a suspicion, as they know nothing of clipping, gradients or blending. Drawing the page
settles it, and ordinary pages are spared that.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import pypdfium2.raw as pdfium

from sopdesk.parsing.readers.pdf.drawings import Drawings
from sopdesk.parsing.readers.pdf.model import SLANTED, WHITE, Box, Colour, Span, contrast, enclose

if TYPE_CHECKING:
    from PIL.Image import Image

_FAINTEST = 20  # of 255: less contrast than this does not show
_SMALLEST = 2.4  # points
_PIXELS = 1400  # along the page

_Characters = dict[int, Box]  # by index


def unseen_characters(page: Any, text_page: Any, spans: list[Span], drawings: Drawings) -> set[int]:
    """Their indexes in the text page."""
    faint, covers = _suspects(text_page, spans, drawings)
    tiny = [span for span in spans if span.size < _SMALLEST]
    if len(tiny) > max(50, len(spans) / 2):  # a large sheet that was shrunk to fit
        tiny = []
    doubted = [*faint, *covers]
    if _is_text_layer(doubted, spans, drawings, area=page.get_width() * page.get_height()):
        doubted = []
    if not doubted and not tiny:
        return set()

    owned: dict[bytes, list[int]] = defaultdict(list)
    for index in range(text_page.count_chars()):
        if chr(min(pdfium.FPDFText_GetUnicode(text_page.raw, index), 0xFFFF)).strip():
            owned[_drawn_by(text_page, index)].append(index)

    def characters(span: Span) -> _Characters:
        boxes = ((index, text_page.get_charbox(index)) for index in owned[_drawn_by(text_page, span.order)])
        return {index: (left, -top, right, -bottom) for index, (left, bottom, right, top) in boxes}

    unseen: set[int] = set()
    for span in tiny:  # Type 3 fonts do not tell their size, so the letters are measured
        own = characters(span)
        if any(map(str.isalnum, span.text)) and all(max(r - x, b - t) < _SMALLEST for x, t, r, b in own.values()):
            unseen.update(own)
    if not doubted:
        return unseen
    proof = _Proof(page, drawings, trusted=owned.keys() - {_drawn_by(text_page, span.order) for span in doubted})
    for span in {_drawn_by(text_page, span.order): span for span in faint}.values():
        own = characters(span)
        if 3 * sum(proof.shows(box) or proof.sets_off(box, span.colour) for box in own.values()) < len(own):
            unseen.update(own)
    for span, boxes in covers.items():
        for index, box in characters(span).items():
            if any((part := _part_under(box, cover)) and not proof.shows(part) for cover in boxes):
                unseen.add(index)
    return unseen


def _suspects(text_page: Any, spans: list[Span], drawings: Drawings) -> tuple[list[Span], dict[Span, list[Box]]]:
    """The spans in the colour of their ground, and those that something was painted over, with its box."""
    grounds: dict[float, Colour] = {}
    covers: dict[Span, list[Box]] = defaultdict(list)
    level = sorted(
        (span for span in spans if span.turn != SLANTED), key=lambda span: span.middle if drawings.fills else 0
    )
    middles = [span.middle for span in level] if drawings.fills else []
    for box, colour, texts_before in drawings.fills:
        for span in level[bisect_left(middles, box[1]) : bisect_right(middles, box[3])]:
            if min(span.right, box[2]) - max(span.left, box[0]) <= (span.right - span.left) / len(span.text) / 2:
                continue  # not even half a character
            if texts_before and drawings.turns.get(_drawn_by(text_page, span.order), texts_before) < texts_before:
                covers[span].append(box)
            elif box[0] < (span.left + span.right) / 2 < box[2]:
                grounds[span.order] = colour
    return [span for span in spans if contrast(span.colour, grounds.get(span.order, WHITE)) < _FAINTEST], covers


def _is_text_layer(doubted: list[Span], spans: list[Span], drawings: Drawings, area: float) -> bool:
    """OCR puts what it found in a scan behind the picture, or over it in no colour."""
    if drawings.picture_area < 0.2 * area:
        return False
    left, top, right, bottom = enclose(drawings.pictures)
    within = {span for span in doubted if left < span.right and span.left < right and top < span.middle < bottom}
    return 2 * sum(len(span.text) for span in within) > sum(len(span.text) for span in spans)


def _drawn_by(text_page: Any, index: float) -> bytes:
    return bytes(pdfium.FPDFText_GetTextObject(text_page.raw, int(index)))


def _part_under(box: Box, cover: Box) -> Box | None:
    """For a character whose centre is covered. The cover's rim is left out, as its pixels are blurred."""
    if not (cover[0] < (box[0] + box[2]) / 2 < cover[2] and cover[1] < (box[1] + box[3]) / 2 < cover[3]):
        return None
    return max(box[0], cover[0] + 1), max(box[1], cover[1] + 1), min(box[2], cover[2] - 1), min(box[3], cover[3] - 1)


class _Proof:
    """The page drawn without any text, and what the text in doubt adds to that."""

    def __init__(self, page: Any, drawings: Drawings, trusted: Collection[bytes]) -> None:
        from PIL.ImageChops import difference

        self._page = page
        self._bare = self._without(drawings.turns)
        self._added = difference(self._bare, self._without(trusted))

    def shows(self, box: Box) -> bool:
        return max(self._crop(self._added, box).tobytes()) >= _FAINTEST

    def sets_off(self, box: Box, colour: Colour) -> bool:
        """Text also counts if its font is missing here, or if it has no colour and spells out a picture's letters."""
        from PIL.ImageStat import Stat

        ground = Stat(self._crop(self._bare, box))
        if not colour[3]:
            return max(ground.stddev) >= _FAINTEST
        return contrast(colour, tuple(ground.median)) >= _FAINTEST

    def _without(self, texts: Collection[bytes]) -> "Image":
        objects = [pdfium.FPDF_PAGEOBJECT.from_buffer_copy(address) for address in texts if any(address)]
        try:
            for each in objects:
                pdfium.FPDFPageObj_SetIsActive(each, False)
            scale = _PIXELS / max(*self._page.get_size(), 1)
            bitmap = self._page.render(scale=scale, draw_annots=False, may_draw_forms=False)
        finally:
            for each in objects:
                pdfium.FPDFPageObj_SetIsActive(each, True)
        self._position = bitmap.get_posconv(self._page)
        image: Image = bitmap.to_pil().convert("RGB")
        return image

    def _crop(self, image: "Image", box: Box) -> "Image":
        corners = (self._position.to_bitmap(x, -y) * 2 for x, y in (box[:2], box[2:]))
        left, top, right, bottom = enclose(corners)
        left, top = min(max(left, 0), image.width - 1), min(max(top, 0), image.height - 1)
        return image.crop((left, top, min(max(right, left + 1), image.width), min(max(bottom, top + 1), image.height)))
