"""Compares what was read with the ink on the page: reads what was missed, and says what is still in doubt."""

import re
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from sopdesk.parsing.readers.ocr.engine import LEAST_SCORE, SURE, Corners, Found, Pixels, read
from sopdesk.parsing.readers.ocr.ink import Ink, patches

_FIGURE = re.compile(r"[\d〇零一二兩两三四五六七八九十廿卅百千萬万億亿壹貳贰參叁肆伍陸陆柒捌玖拾佰仟]")
_SURE_FIGURE = 0.8
_OUTWARDS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])  # from the middle of a box to its corners
_MOST_LONE_MARKS = 60  # a picture of noise has thousands


def with_missed_characters(ink: Ink) -> list[Found]:
    """The detector passes over thin characters at either end of a line, such as 一、, or alone in a cell."""
    loose = cv2.subtract(ink.without_rules(ink.any, 1.3), ink.covered(each.corners for each in ink.found))
    dark = (ink.blackness > 0.4 * ink.print_depth).view(np.uint8)
    loose = cv2.bitwise_and(loose, cv2.dilate(dark, np.ones((3, 3), np.uint8)))
    longer = {line: box for line in ink.well_read if (box := _longer(line, loose)) is not None}
    better = {
        line: again
        for line, again in zip(longer, read(ink.pixels, list(longer.values())), strict=True)
        if again.score >= SURE and sum(again.scores) > sum(line.scores) + 0.5
    }
    found = [better.get(line, line) for line in ink.found]
    loose = cv2.subtract(loose, ink.covered(longer.values()))
    lone = read(ink.pixels, list(islice(_lone_marks(ink, loose), _MOST_LONE_MARKS)))
    return found + [each for each in lone if each.score >= SURE and _FIGURE.fullmatch(each.text)]


def _lone_marks(ink: Ink, loose: Pixels) -> Iterator[Corners]:
    """Those of the size of one character, level with a line."""
    middles = np.array([each.corners[:, 1].mean() for each in ink.well_read])
    for left, top, width, height in patches(ink.morphed(loose, cv2.MORPH_CLOSE, 0.5, 0.5)):
        x, y = left + width / 2, top + height / 2
        if 0.45 * ink.line < max(width, height) < ink.line and (abs(middles - y) < 0.25 * ink.line).any():
            yield [x, y] + _OUTWARDS * [width / 2 + 0.1 * ink.line, 0.45 * ink.line]


def _longer(line: Found, loose: Pixels) -> Corners | None:
    left, top, right, bottom = (max(0, round(edge)) for edge in line.box)
    size = round(line.thickness)
    start = max(0, left - 2 * size)
    strip = loose[top + size // 4 : bottom - size // 4]
    before, after = (np.flatnonzero(part.any(0)) for part in (strip[:, start:left], strip[:, right : right + 2 * size]))
    ahead = left - start - before[0] + size / 5 if len(before) > size / 4 else 0
    behind = after[-1] + size / 5 if len(after) > size / 4 else 0
    if line.is_tall or not (ahead or behind):
        return None
    step = (line.corners[1] - line.corners[0]) / abs(line.across)
    return np.asarray(line.corners + np.outer([-ahead, behind, behind, -ahead], step))


def doubt_about(found: list[Found], ink: Ink, scanned: Pixels) -> str | None:
    """`scanned` is the picture before anything was washed out of it."""
    lines = [each for each in found if each.is_level and each.score >= LEAST_SCORE]
    if _has_lost_line(found, ink) or _has_covered_words(lines, ink, scanned):
        return "has ink that could not be read"
    # A clear figure sometimes scores low by chance, but not again in a box that is a little larger.
    unsure = list(filter(_has_unsure_figure, lines))
    larger = [each.corners + _OUTWARDS * [0.14, 0.07] * each.thickness for each in unsure]
    for line, again in zip(unsure, read(ink.pixels, larger), strict=True):
        if _has_unsure_figure(again) or _FIGURE.findall(again.text) != _FIGURE.findall(line.text):
            return "has a figure that may have been misread"
    return None


def _has_unsure_figure(line: Found) -> bool:
    """Or an unsure letter beside one, which may be a part of it. In a signature or a logo, nothing is sure."""
    text = "".join(line.text.split())
    is_text = any(score >= SURE for score in line.scores) or text.isdigit()
    return is_text and any(
        score < _SURE_FIGURE and character.isalnum() and _FIGURE.search(text, index - 1, index + 2)
        for index, (character, score) in enumerate(zip(text, line.scores, strict=False))
    )


def _has_lost_line(found: list[Found], ink: Ink) -> bool:
    """Ink with the height, length and grain of some words. Logos and photos are taller."""
    was_read = (each.corners for each in found if each.score >= SURE or ink.is_watermark(each))
    loose: Pixels = cv2.subtract(ink.any, ink.covered(was_read))
    rules: Pixels = cv2.subtract(ink.morphed(loose, cv2.MORPH_OPEN, 2, 0), ink.morphed(loose, cv2.MORPH_OPEN, 2, 0.3))
    loose = cv2.subtract(loose, rules | ink.morphed(loose, cv2.MORPH_OPEN, 0, 2) & ink.print)
    for left, top, width, height in patches(ink.morphed(loose, cv2.MORPH_CLOSE, 0.8, 0.1)):
        window = np.s_[top : top + height, left : left + width]
        if 0.4 * ink.line < height < 1.5 * ink.line and width > 3 * ink.line and loose[window].mean() > 0.25:
            depth, strokes = ink.depth[window][2:-2], cv2.min(ink.print[window], loose[window])
            is_even = min(depth.std(axis=0).mean(), depth.std(axis=1).mean()) < 0.15 * depth.mean()  # a bar code
            is_signed = strokes.mean() < 0.35 and any(patch[2] > 1.3 * ink.line for patch in patches(strokes))
            if not (is_even or is_signed):
                return True
    return False


def _has_covered_words(lines: list[Found], ink: Ink, scanned: Pixels) -> bool:
    """A blot, a smudge or a seal between characters. The engine reads round it, and is sure of what is left."""
    rows = [each for each in lines if each.score >= SURE and not each.is_tall]
    characters = ink.covered(_character(line, place) for line in rows for place in line.places)
    gaps = cv2.subtract(ink.morphed(characters, cv2.MORPH_CLOSE, 6, 0), characters)
    for left, top, width, height in patches(ink.morphed(gaps, cv2.MORPH_OPEN, 0.5, 0.4)):
        if left == 0 or left + width == scanned.shape[1]:  # a margin, which may have a punched hole
            continue
        row, right, reach = np.s_[top : top + height], left + width, round(2 * ink.line)
        sides = ink.pixels[row, max(0, left - reach) : left], ink.pixels[row, right : right + reach]
        grounds = [np.median(side, axis=(0, 1)) for side in sides]  # neighbouring cells may be shaded differently
        # A smudge is pale, and so is a watermark, which only the scan still has.
        for pixels, least, most in (scanned, 0.45, 0.25), (ink.pixels, 0.15, 0.4):
            contrast = np.min([abs(pixels[row, left:right] - ground).max(axis=2) for ground in grounds], axis=0)
            if (contrast > least * ink.print_depth).mean() > most:
                return True
    return False


def _character(line: Found, place: float) -> Corners:
    across, down = line.corners[1] - line.corners[0], line.corners[3] - line.corners[0]
    half = 0.45 * line.thickness / abs(line.across)
    shares = np.array([[place - half, 0.15], [place + half, 0.15], [place + half, 0.85], [place - half, 0.85]])
    return np.asarray(line.corners[0] + shares @ np.array([across, down]))
