"""Finds the straight lines, the filled shapes and the pictures on a page."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from sopdesk.parsing.readers.pdf.model import WHITE, Box, Colour, enclose

_THICKEST_RULE = 3.5
_MOST_SEGMENTS = 50_000  # more is a map or a chart, not a table
_DEEPEST_FORM = 12

Point = tuple[float, float]


class Fill(NamedTuple):
    box: Box
    colour: Colour
    texts_before: int  # how many text objects were drawn before it


@dataclass(frozen=True)
class Drawings:
    rules: list[Box]
    pictures: list[Box]
    picture_area: float
    segments: int
    fills: list[Fill]  # in the order of drawing, with each picture as a white one
    turns: dict[bytes, int]  # the place of each text object in that order, by its address


def read_drawings(page: Any) -> Drawings:
    rules: list[Box] = []
    pictures: list[Box] = []
    fills: list[Fill] = []
    turns: dict[bytes, int] = {}
    picture_area, segments = 0.0, 0
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    top_level = (pdfium.FPDFPage_GetObject(page.raw, index) for index in range(pdfium.FPDFPage_CountObjects(page.raw)))
    for kind, drawing, matrix in _walk(top_level, pypdfium2.PdfMatrix(), _DEEPEST_FORM):
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            turns[bytes(drawing)] = len(turns)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            picture_area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
            left, bottom, right, top = matrix.on_rect(0, 0, 1, 1)
            pictures.append((left, -top, right, -bottom))
            fills.append(Fill(pictures[-1], WHITE, len(turns)))
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            segments += pdfium.FPDFPath_CountSegments(drawing)
            if segments <= _MOST_SEGMENTS:
                pdfium.FPDFPath_GetDrawMode(drawing, filled, stroked)
                outlines = _outlines(drawing, matrix)
                known = len(rules)
                rules.extend(_rules(outlines, bool(filled.value), bool(stroked.value)))
                if filled.value and outlines and (stroked.value or len(rules) == known):
                    fills.extend(_fills(drawing, outlines, len(turns)))
    return Drawings(rules, pictures, picture_area, segments, fills, turns)


def _walk(objects: Iterator[Any], outer: Any, depth: int) -> Iterator[tuple[int, Any, Any]]:
    """Everything in the order of drawing, and for all but text the matrix that places it on the page."""
    own = pdfium.FS_MATRIX()
    for drawing in objects:
        kind = pdfium.FPDFPageObj_GetType(drawing)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT or not pdfium.FPDFPageObj_GetMatrix(drawing, own):
            yield kind, drawing, outer
            continue
        matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
        if kind != pdfium.FPDF_PAGEOBJ_FORM:
            yield kind, drawing, matrix
        elif depth:
            count = pdfium.FPDFFormObj_CountObjects(drawing)
            yield from _walk(iter([pdfium.FPDFFormObj_GetObject(drawing, i) for i in range(count)]), matrix, depth - 1)


def _fills(path: Any, outlines: list[list[Point]], texts_before: int) -> Iterator[Fill]:
    xs, ys = zip(*(point for outline in outlines for point in outline), strict=True)
    if min(max(xs) - min(xs), max(ys) - min(ys)) > _THICKEST_RULE:
        parts = [ctypes.c_uint(255) for _ in range(4)]
        pdfium.FPDFPageObj_GetFillColor(path, *parts)
        if parts[3].value > 0.9 * 255:  # text shows through the others, and so does its ground
            yield Fill((min(xs), min(ys), max(xs), max(ys)), tuple(part.value for part in parts), texts_before)


def _rules(outlines: list[list[Point]], filled: bool, stroked: bool) -> Iterator[Box]:
    """A rule is a stroked line, or, as Word draws it, a thin filled rectangle."""
    for outline in outlines:
        corners = [(x, y, x, y) for x, y in outline]
        if stroked:
            boxes = [enclose(pair) for pair in pairwise(corners)]
        else:
            boxes = [enclose(corners)] if filled and corners else []
        for left, top, right, bottom in boxes:
            thickness, length = sorted((right - left, bottom - top))
            if thickness <= _THICKEST_RULE < length:
                yield left, top, right, bottom


def _outlines(path: Any, matrix: Any) -> list[list[Point]]:
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])  # a curve breaks the outline, as a move does
        page_x, page_y = matrix.on_point(x.value, y.value)
        outlines[-1].append((page_x, -page_y))
    return outlines
