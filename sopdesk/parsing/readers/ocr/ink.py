"""Tells ink from paper on an upright scan, and the print from what is paler or coloured."""

from collections.abc import Iterable, Sequence
from functools import reduce
from statistics import median

import cv2
import numpy as np

from sopdesk.parsing.readers.ocr import Box
from sopdesk.parsing.readers.ocr.engine import SURE, Corners, Found, Pixels

PRINT_SHARE = 0.62  # of the depth of the darkest text; ink that is paler or coloured may be a watermark or a seal
_FAINTEST = 14  # of 255, on paper with no grain
_DARK_FILL = 130


class Ink:
    """Masks hold 0 or 1, and lengths are in thicknesses of a line of text."""

    def __init__(self, pixels: Pixels, found: list[Found]) -> None:
        self.pixels, self.found = pixels, found
        self.well_read = [each for each in found if each.is_level and each.score >= SURE]
        self.line = median([each.thickness for each in self.well_read for _ in each.text] or [found[0].thickness])
        # Paper is what is left once strokes are closed over, so a shadow or a shaded row is not ink.
        self.paper = self.morphed(cv2.blur(pixels, (3, 3)), cv2.MORPH_CLOSE, 2.5, 0.9)
        self.fills = self._fills()
        below = cv2.subtract(self.paper, cv2.GaussianBlur(pixels, (3, 3), 0.6))
        blue, green, red = cv2.split(cv2.copyTo(below, 1 - self.fills))
        self.depth = cv2.max(cv2.max(blue, green), red)
        self.blackness = cv2.min(cv2.min(blue, green), red)  # a colour leaves at least one channel light
        in_lines = self.blackness[self.covered(each.corners for each in self.well_read or found) > 0]
        self.print_depth = max(4 * _FAINTEST, float(np.percentile(in_lines, 98))) if in_lines.size else 255
        self.any = (self.depth > _FAINTEST + int(3 * np.median(self.depth[::8, ::8]))).view(np.uint8)
        self.print = (self.blackness > PRINT_SHARE * self.print_depth).view(np.uint8)

    def covered(self, shapes: Iterable[Corners]) -> Pixels:
        mask = np.zeros(self.pixels.shape[:2], np.uint8)
        for corners in shapes:
            cv2.fillConvexPoly(mask, np.rint(corners).astype(np.int32), 1)
        return mask

    def share(self, mask: Pixels, line: Found) -> float:
        """How much of the line the mask covers."""
        grid = np.linspace(0.05, 0.95, 300)[:, None] * line.across + np.linspace(0.3, 0.7, 5) * line.down
        grid = grid + complex(*line.corners[0])
        rows, columns = grid.imag.clip(0, mask.shape[0] - 1), grid.real.clip(0, mask.shape[1] - 1)
        return float(mask[rows.astype(int), columns.astype(int)].mean())

    def is_pale(self, line: Found) -> bool:
        return self.share(self.print, line) < 0.1 * self.share(self.any, line)

    def is_watermark(self, line: Found) -> bool:
        return not line.is_level and self.is_pale(line)

    def morphed(self, mask: Pixels, operation: int, width: float, height: float) -> Pixels:
        return cv2.morphologyEx(mask, operation, self._kernel(width, height))

    def without_rules(self, mask: Pixels, length: float) -> Pixels:
        """Shaded bands go too."""
        thick = cv2.dilate(mask, np.ones((3, 3), np.uint8))
        runs = cv2.max(self.morphed(thick, cv2.MORPH_OPEN, length, 0), self.morphed(thick, cv2.MORPH_OPEN, 0, length))
        return cv2.subtract(mask, cv2.dilate(runs, np.ones((3, 3), np.uint8)))

    def rules(self) -> list[Box]:
        """Thin runs of ink that are longer than any stroke of a letter."""
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_BGR2GRAY)
        ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 25)
        length = max(15, round(1.3 * self.line)) | 1
        rules: list[Box] = []
        for along, across in (((1, length), (3, 1)), ((length, 1), (1, 3))):
            thickened = cv2.dilate(ink, np.ones(across, np.uint8))  # a rule wavers by a pixel
            runs = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones(along, np.uint8))
            for left, top, width, height in patches(runs):
                is_long = max(width, height) > 3 * self.line or height > width  # words smear into short ones
                if is_long and min(width, height) < 0.45 * self.line:
                    rules.append((left, top, left + width, top + height))
        return rules

    def _fills(self) -> Pixels:
        """Photos, and dark bands on which the letters are lighter than their ground."""
        dark = (reduce(cv2.min, cv2.split(self.pixels)) < _DARK_FILL).view(np.uint8)
        mostly = cv2.blur(dark * 255, self._kernel(1, 1).shape) > 190
        wide, tall = (self.morphed(mostly.view(np.uint8), cv2.MORPH_OPEN, *size) for size in ((3, 0.2), (0.2, 3)))
        return self.morphed(wide | tall, cv2.MORPH_DILATE, 1, 1)

    def _kernel(self, width: float, height: float) -> Pixels:
        return np.ones((round(height * self.line) | 1, round(width * self.line) | 1), np.uint8)


def patches(mask: Pixels) -> list[Sequence[int]]:
    """The left, top, width and height of each."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.boundingRect(each) for index, each in enumerate(outlines) if family[0, index, 3] < 0]  # not holes
