"""Turns a scan until its lines run from left to right. Turned a quarter, vertical Chinese does so too."""

from dataclasses import replace
from statistics import fmean, median

import cv2
import numpy as np

from sopdesk.parsing.readers.ocr.engine import SURE, Found, Pixels, detect, from_top_left, read


def upright(pixels: Pixels) -> tuple[Pixels, list[Found], float]:
    """The turned picture, its lines if it has any text, and the degrees by which it was turned."""
    found = read(pixels, detect(pixels))
    if not any(each.text for each in found):
        return pixels, [], 0
    is_tall = sum(abs(each.down) - abs(each.across) for each in found if each.is_level) > 0
    degrees = 90 * is_tall + _skew(found)
    straight, lines = turned(pixels, found, degrees)
    if is_tall:
        # The engine turns tall lines by itself, but not those too short to look tall, such as a figure in a table.
        short = [index for index, each in enumerate(found) if not each.is_tall]
        for index, line in zip(short, read(straight, [lines[index].corners for index in short]), strict=True):
            if line.score > min(SURE, lines[index].score):
                lines[index] = line
    if _mean_score(lines) < SURE:
        flipped, again = turned(straight, lines, 180)
        if _mean_score(again := read(flipped, [each.corners for each in again])) > _mean_score(lines):
            return flipped, again, degrees + 180
    return straight, lines, degrees


def in_rows(found: list[Found]) -> list[Found]:
    """The engine's own order is that of the picture before it was turned."""
    rows: list[list[Found]] = []
    for line in sorted(found, key=lambda each: each.box[1]):
        if not rows or line.box[1] - rows[-1][-1].box[1] > 0.3 * line.thickness:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda each: each.box[0])]


def _mean_score(found: list[Found]) -> float:
    return fmean([each.score for each in found if each.text] or [0])


def _skew(found: list[Found]) -> float:
    """That of the longest lines. A watermark's may be longer still, so steep ones count only if there are no others."""
    lines = [each for each in found if each.is_level and len(each.text) > 3] or found
    lines = sorted(lines, key=lambda each: max(abs(each.across), abs(each.down)), reverse=True)
    return median(each.slant for each in lines[: max(3, len(lines) // 3)])


def turned(pixels: Pixels, found: list[Found], degrees: float) -> tuple[Pixels, list[Found]]:
    """Anticlockwise, on a canvas that holds all of it."""
    if not degrees:
        return pixels, found
    size = np.array(pixels.shape[1::-1])
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2).tolist(), degrees, 1)
    canvas = np.rint(abs(matrix[:, :2]) @ size).astype(int)
    matrix[:, 2] += (canvas - size) / 2
    paper = np.median(pixels[::16, ::16], axis=(0, 1)).tolist()
    lines = [replace(each, corners=from_top_left(each.corners @ matrix[:, :2].T + matrix[:, 2])) for each in found]
    return cv2.warpAffine(pixels, matrix, canvas.tolist(), borderValue=paper), lines
