"""Washes out a seal or a watermark that lies across the print, and leaves red or grey text as it is."""

from collections import Counter

import cv2
import numpy as np

from sopdesk.parsing.readers.ocr.engine import Found, Pixels
from sopdesk.parsing.readers.ocr.ink import PRINT_SHARE, Ink

_VIVID = 70  # the difference between channels, of 255
_WIDEST_SEAL = 10  # lines; a coloured stroke that is longer is a rule
_SLACK = 0.03  # without it, the darkest of a watermark stays as a ghost that the engine can read
_TILES = 3  # pale words that repeat so often are a watermark, even if level


def washed(ink: Ink) -> Pixels | None:
    """None if nothing lies across the print."""
    pale = [each for each in ink.well_read if ink.is_pale(each)]
    echoes = _echoes(ink, pale)
    lines = [each for each in ink.well_read if each not in echoes]
    spared = [each for each in pale if each not in echoes]
    outside = 1 - ink.covered(each.corners for each in lines)
    # Black strokes have pale edges.
    tint: Pixels = cv2.subtract(ink.any, ink.morphed(ink.print, cv2.MORPH_DILATE, 0.13, 0.13))
    if cv2.countNonZero(tint & outside) < 0.3 * ink.line**2:
        return None
    vivid = (ink.depth - ink.blackness > _VIVID).view(np.uint8)
    near_letters = ink.morphed(cv2.subtract(ink.without_rules(ink.print, 1.3), vivid), cv2.MORPH_DILATE, 0.25, 0.25)
    pixels = ink.pixels

    # A seal may be the same red as words beside it, so each is washed only within its own outline.
    unbroken = ink.morphed(ink.without_rules(vivid, _WIDEST_SEAL), cv2.MORPH_CLOSE, 0.2, 0.2)  # print cuts its ring
    seals = _sticking_out(ink, unbroken, outside) & tint & vivid
    for hull in _hulls(ink, seals, reach=0.1):
        area = ink.covered([hull])
        if _crosses(ink, seals & area, near_letters):
            spared = [each for each in spared if ink.share(area, each) < 0.95]  # the seal's own words
            pixels = _wash(ink, pixels, area, seals & area & outside, spared)

    colourless = cv2.subtract(tint, ink.morphed(vivid, cv2.MORPH_DILATE, 0.3, 0.3))
    marks = _sticking_out(ink, ink.without_rules(colourless, 4), outside)
    if _crosses(ink, marks, near_letters):
        pixels = _wash(ink, pixels, ink.covered(_hulls(ink, marks, reach=1.5)), marks & outside, spared)
    return None if pixels is ink.pixels else pixels


def _echoes(ink: Ink, pale: list[Found]) -> list[Found]:
    """Level tiles of a watermark, and the scraps of tiles that look level."""
    counts = Counter(each.text for each in pale if len(each.text) > 3)
    tiles = [each.text for each in ink.found if ink.is_watermark(each) or counts[each.text] >= _TILES]
    # The first character of a scrap is cut, and often misread.
    return [each for each in pale if any(each.text[not each.text.isdigit() :] in tile for tile in tiles)]


def _sticking_out(ink: Ink, tint: Pixels, outside: Pixels) -> Pixels:
    """The strokes that run outside the lines of text, and so are no part of them."""
    stray = cv2.medianBlur(cv2.bitwise_and(tint, outside), 3)
    if cv2.countNonZero(stray) < 0.3 * ink.line**2:
        return np.zeros_like(tint)
    count, strokes = cv2.connectedComponents(tint)
    sticks_out = np.bincount(strokes[stray > 0], minlength=count) > 0.25 * ink.line
    return np.asarray(tint & sticks_out[strokes.astype(np.int32, copy=False)])


def _crosses(ink: Ink, strokes: Pixels, near_letters: Pixels) -> bool:
    return cv2.countNonZero(cv2.bitwise_and(strokes, near_letters)) > 0.5 * ink.line


def _hulls(ink: Ink, strokes: Pixels, reach: float) -> list[Pixels]:
    groups = ink.morphed(ink.morphed(strokes, cv2.MORPH_CLOSE, 1.5, 1.5), cv2.MORPH_DILATE, 2 * reach, 2 * reach)
    return [cv2.convexHull(each) for each in cv2.findContours(groups, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]]


def _wash(ink: Ink, pixels: Pixels, area: Pixels, stray: Pixels, spared: list[Found]) -> Pixels:
    """Makes paper of whatever is no darker than the stray ink, in the channels where that is lighter than print."""
    where = area > (ink.covered(each.corners for each in spared) | ink.fills)
    if not (stray.any() and where.any()):
        return pixels
    tone = np.percentile(ink.pixels[stray > 0] / ink.paper[stray > 0].clip(1), 20, axis=0)
    paper = ink.paper[where].clip(1)
    usable = tone > max(0.75 * tone.max(), 1 - PRINT_SHARE * ink.print_depth / paper.mean())
    if not usable.any():
        return pixels
    lightness = ((pixels[where] / paper)[:, usable] / (tone[usable] - _SLACK)).min(axis=1, keepdims=True).clip(0, 1)
    result = pixels.copy()
    result[where] = paper * lightness**2  # squared, or thin strokes would fade
    return result
