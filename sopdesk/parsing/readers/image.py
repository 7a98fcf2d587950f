"""Reads a photo or a scan by OCR. Each frame of a TIFF is a page."""

import io
import math
import warnings
from typing import TYPE_CHECKING

from sopdesk.errors import TooLargeError, UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Reading
from sopdesk.parsing.doubts import doubt
from sopdesk.parsing.readers.ocr import LONGEST_SIDE
from sopdesk.parsing.readers.pdf.flow import read_flow
from sopdesk.parsing.readers.pdf.layout import to_page
from sopdesk.parsing.readers.pdf.scans import scan
from sopdesk.read_limits import ReadLimits

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 120_000_000  # above a phone's 108 megapixels, and A3 at 600 dpi
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
_TOO_MANY_PIXELS = f"the image has more than {MOST_PIXELS // 10**6} megapixels; save it at a lower resolution"
_DAMAGED = "the image is damaged, truncated or of an unknown kind; save it again as PNG, JPEG or TIFF"
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError)  # Pillow's vary with the format


def read_image(data: bytes, limits: ReadLimits) -> Reading:
    image, count = _open(data)
    if count > limits.pages:
        raise TooLargeError(
            f"the image has {count:,} pages and the limit is {limits.pages:,}; split it, or raise SOPDESK_MAX_PAGES"
        )
    pages, faults = [], []
    for number in range(1, count + 1):
        sheet = scan(_frame(image, number - 1))
        pages.append(to_page(sheet, number))
        if not sheet.spans:
            faults.append(f"page {number} has no text that could be read")
        elif sheet.doubt:
            faults.append(doubt(number, sheet.doubt))
    blocks = read_flow(pages, [])
    if not blocks:
        raise UnreadableDocumentError("OCR found no text in the image; if it has some, scan it again more sharply")
    return Reading(tuple(blocks), warnings=tuple(faults))


def picture_blocks(data: bytes) -> tuple[list[Block], str | None]:
    """For a picture inside a document, which may well hold no text. Also what may have been misread."""
    sheet = scan(_frame(_open(data)[0], 0))
    return read_flow([to_page(sheet, 1)], []), sheet.doubt


def _open(data: bytes) -> tuple["Image", int]:
    import PIL.Image

    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's warning about size comes below our limit
            image = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
            return image, getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    except PIL.Image.DecompressionBombError as error:
        raise TooLargeError(_TOO_MANY_PIXELS) from error
    except _DECODING_ERRORS as error:
        raise UnreadableDocumentError(_DAMAGED) from error


def _frame(image: "Image", index: int) -> "Image":
    """The frame as a viewer shows it, on white, at a size that suits OCR."""
    import PIL.Image
    import PIL.ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            image.seek(index)
            if image.width * image.height > MOST_PIXELS:
                raise TooLargeError(_TOO_MANY_PIXELS)
            image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
            frame = PIL.ImageOps.exif_transpose(image)
    except _DECODING_ERRORS as error:
        raise UnreadableDocumentError(_DAMAGED) from error
    if frame.mode.startswith("I"):  # 16 bits, which a plain conversion would clip to white
        frame = frame.convert("I").point(lambda value: value / 256)
    if frame.has_transparency_data:
        frame = PIL.Image.alpha_composite(PIL.Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
    frame = frame.convert("L" if frame.mode in ("1", "L", "I") else "RGB")
    # By area, so that a long screenshot stays legible.
    scale = min(1, LONGEST_SIDE / math.sqrt(1.4 * frame.width * frame.height), 2 * LONGEST_SIDE / max(frame.size))
    frame = frame.resize((max(1, round(frame.width * scale)), max(1, round(frame.height * scale))))
    # The engine blows a narrow strip up until its short side is long enough.
    shortest = max(max(frame.size) // 5, 64)
    canvas = PIL.Image.new(frame.mode, (max(frame.width, shortest), max(frame.height, shortest)), "white")
    canvas.paste(frame)
    return canvas
