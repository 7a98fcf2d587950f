"""Finds the lines of text and the rules in a picture, whichever way up and however crookedly it was scanned."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000  # pixels; about 170 dpi on A4

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class OcrLine:
    text: str
    box: Box
    thickness: float
    vertical: bool  # runs downwards


@dataclass(frozen=True)
class Recognition:
    """In the pixels of the picture, once turned so that most of its lines run from left to right."""

    size: tuple[int, int]
    lines: list[OcrLine] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    watermark: OcrLine | None = None
    doubt: str | None = None  # goes on from "page 3"


def recognise(picture: "Image") -> Recognition:
    # OpenCV is slow to load, and most files need no OCR.
    from sopdesk.parsing.readers.ocr import engine, faults, overprint, turning
    from sopdesk.parsing.readers.ocr.ink import Ink

    scanned, found, _ = turning.upright(engine.pixels_of(picture))
    if not found:
        return Recognition(picture.size)
    ink = Ink(scanned, found)
    marks = [each for each in found if ink.is_watermark(each) and each.score >= engine.SURE and len(each.text) > 1]
    if (washed := overprint.washed(ink)) is not None:
        pixels, found, degrees = turning.upright(washed)
        if found:
            ink, (scanned, marks) = Ink(pixels, found), turning.turned(scanned, marks, degrees)
    found = faults.with_missed_characters(ink)
    kept = [each for each in found if each.score >= engine.LEAST_SCORE and not ink.is_watermark(each)]
    lines = [OcrLine(each.text, each.box, each.thickness, each.is_tall) for each in turning.in_rows(kept)]
    # It may say "draft" or "void", so its fullest reading is kept.
    mark = max(marks, key=lambda each: sum(each.scores), default=None)
    return Recognition(
        (scanned.shape[1], scanned.shape[0]),
        lines,
        ink.rules(),
        OcrLine(mark.text, mark.box, mark.thickness, vertical=False) if mark else None,
        faults.doubt_about(found, ink, scanned) if lines else None,
    )
