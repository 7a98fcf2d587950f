"""Reads one page of a PDF from its text, or by OCR where that is missing or garbled."""

import re
from contextlib import closing
from typing import Any

from sopdesk.parsing.readers.ocr import LONGEST_SIDE
from sopdesk.parsing.readers.pdf.drawings import Drawings, read_drawings
from sopdesk.parsing.readers.pdf.fields import read_fields
from sopdesk.parsing.readers.pdf.glyphs import UNMAPPED, read_spans
from sopdesk.parsing.readers.pdf.links import with_links
from sopdesk.parsing.readers.pdf.model import Box, Sheet
from sopdesk.parsing.readers.pdf.scans import scan
from sopdesk.parsing.readers.pdf.strikes import mark_struck
from sopdesk.parsing.readers.pdf.tracking import without_tracking
from sopdesk.parsing.readers.pdf.visibility import unseen_characters
from sopdesk.parsing.readers.pdf.watermarks import without_tiles
from sopdesk.text.fold import squash

_UNKNOWN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_MOJIBAKE = re.compile("[¡-¶¸-ÿ]")  # what Big5, GBK and UTF-8 look like as Latin-1
_SYMBOLS = re.compile(r"""[!"#$&'*+;<>?@\[\\\]^`{}~]""")  # what the numbers of glyphs look like as ASCII
_STAMP_LENGTH = 150  # a scanner's or a signer's note is no longer than this


def read_sheet(page: Any) -> tuple[Sheet, list[Box], str | None]:
    """The page, the pictures on it that OCR has not seen, and what could not be read."""
    drawings = read_drawings(page)
    left, bottom, right, top = page.get_bbox()
    box = left, -top, right, -bottom
    with closing(page.get_textpage()) as text_page:
        spans = without_tiles(read_spans(text_page), box)
        if unseen := unseen_characters(page, text_page, spans, drawings):
            spans = without_tiles(read_spans(text_page, unseen), box)
    spans = with_links(page, without_tracking(spans))
    # A cropped page, such as one half of a spread, still holds what was cut off.
    spans = [one for one in spans if one.right > left and one.left < right and -top < one.middle < -bottom]
    text = "".join(span.text for span in spans).replace(" ", "")
    readable = mark_struck([span for span in spans if span.text.strip(UNMAPPED + " ")], drawings.rules)
    sheet = Sheet(box, readable + read_fields(page, readable), drawings.rules)

    garbled, pictures = _is_garbled(text), drawings.pictures
    if garbled or _is_picture(text, drawings, area=(right - left) * (top - bottom)):
        scanned = scan(page.render(scale=LONGEST_SIDE / max(*page.get_size(), 1)).to_pil())
        recognised = squash("".join(span.text for span in scanned.spans))
        if garbled and not recognised:
            return scanned, [], "has garbled text, and OCR found none"
        # Exact text is better than OCR's copy of it, unless the picture has more to say.
        if garbled or len(recognised) > 1.2 * len(squash(text)) + 3 * bool(text):
            return scanned, [], None
        pictures = []
    if not sheet.spans:
        return sheet, [], "has no text that could be read"
    lost = text.count(UNMAPPED)
    return sheet, pictures, "has characters that its fonts do not identify" if lost > 3 else None


def _is_garbled(text: str) -> bool:
    unknown = len(_UNKNOWN.findall(text))
    if unknown > 0.5 * len(text) or (unknown >= 20 and unknown > 0.1 * len(text)):
        return True
    return len(text) >= 20 and len(_MOJIBAKE.findall(text)) + len(_SYMBOLS.findall(text)) > 0.4 * len(text)


def _is_picture(text: str, drawings: Drawings, area: float) -> bool:
    """Whether what the page says is in a scan, or in letters that were turned into outlines."""
    if not text:
        return drawings.picture_area > 0 or drawings.segments > 20
    if len(text) > _STAMP_LENGTH:
        return False
    curves = drawings.segments - 5 * len(drawings.rules)
    return drawings.picture_area > 0.2 * area or curves > 1000
