"""Finds the lines of text and the rules in a picture, whichever way up and however crookedly it was scanned."""

import math
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000  # pixels; about 170 dpi on A4
_LEAST_SCORE = 0.5
_DOUBTFUL = 0.85  # upright print scores well above this on average, and upside-down print below

_Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class OcrLine:
    text: str
    box: _Box
    thickness: float
    vertical: bool  # runs downwards


@dataclass(frozen=True)
class Recognition:
    """In the pixels of the straightened picture."""

    size: tuple[int, int]
    lines: list[OcrLine]
    rules: list[_Box]


@dataclass(frozen=True)
class _Found:
    text: str
    score: float
    corners: list[complex]  # clockwise from the top left

    @property
    def across(self) -> complex:
        return self.corners[1] - self.corners[0]

    @property
    def down(self) -> complex:
        return self.corners[3] - self.corners[0]


def recognise(picture: "Image") -> Recognition:
    picture = picture.convert("RGB")
    found = _run(picture)
    # The engine turns tall lines by itself, so two tries cover all four ways up.
    if found and _mean_score(found) < _DOUBTFUL:
        flipped = picture.rotate(180)
        if _mean_score(again := _run(flipped)) > _mean_score(found):
            picture, found = flipped, again
    found = [each for each in found if each.score >= _LEAST_SCORE]
    if not found:
        return Recognition(picture.size, [], [])
    skew = _skew(found)
    centre = complex(*picture.size) / 2
    mostly_tall = 2 * sum(len(f.text) for f in found if abs(f.down) > abs(f.across)) > sum(len(f.text) for f in found)
    lines = [_straightened(each, skew, centre, mostly_tall) for each in found]
    straight = picture.convert("L").rotate(math.degrees(skew), fillcolor=255)
    return Recognition(picture.size, lines, _rules(straight, median(line.thickness for line in lines)))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # The direction classifier turns good lines upside down, and they are then dropped.
    settings = {"use_cls": False, "text_score": 0.0, "log_level": "critical", "max_side_len": 2 * LONGEST_SIDE}
    return RapidOCR(params={f"Global.{name}": value for name, value in settings.items()})


def _run(picture: "Image") -> list[_Found]:
    result = _engine()(picture)
    if not getattr(result, "txts", None):
        return []
    return [
        _Found(text.strip(), float(score), [complex(x, y) for x, y in corners])
        for text, score, corners in zip(result.txts, result.scores, result.boxes.tolist(), strict=True)
        if text.strip()
    ]


def _mean_score(found: list[_Found]) -> float:
    return sum(each.score for each in found) / len(found) if found else 0.0


def _skew(found: list[_Found]) -> float:
    """The angle of the longest lines, in radians clockwise."""
    directions = sorted((max(each.across, each.down * -1j, key=abs) for each in found), key=abs, reverse=True)
    return median(math.atan2(each.imag, each.real) for each in directions[: max(3, len(directions) // 3)])


def _straightened(found: _Found, skew: float, centre: complex, mostly_tall: bool) -> OcrLine:
    corners = [(corner - centre) * complex(math.cos(skew), -math.sin(skew)) + centre for corner in found.corners]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    width, height = abs(found.across), abs(found.down)
    vertical = (
        height > 1.5 * width if len(found.text) > 1 and max(width, height) > 1.5 * min(width, height) else mostly_tall
    )
    return OcrLine(found.text, (min(xs), min(ys), max(xs), max(ys)), max(1, width if vertical else height), vertical)


def _rules(grey: "Image", line_thickness: float) -> list[_Box]:
    """Thin runs of ink that are longer than any stroke of a letter."""
    import cv2
    import numpy as np

    ink = cv2.adaptiveThreshold(np.asarray(grey), 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 25)
    length = max(15, round(1.3 * line_thickness)) | 1
    rules: list[_Box] = []
    for along, across in (((1, length), (3, 1)), ((length, 1), (1, 3))):
        thickened = cv2.dilate(ink, np.ones(across, np.uint8))  # a rule wavers by a pixel
        runs = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
            is_long = max(width, height) > 3 * line_thickness or height > width  # words smear into short ones
            if is_long and min(width, height) < 0.45 * line_thickness:
                rules.append((left, top, left + width, top + height))
    return rules
