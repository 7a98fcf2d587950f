"""Finds the straight lines and the pictures on a page."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from sopdesk.parsing.readers.pdf.model import Box, enclose

_THICKEST_RULE = 3.5
_MOST_SEGMENTS = 50_000  # more is a map or a chart, not a table
_DEEPEST_FORM = 12

Point = tuple[float, float]


@dataclass(frozen=True)
class Drawings:
    rules: list[Box]
    pictures: list[Box]
    picture_area: float
    segments: int


def read_drawings(page: Any) -> Drawings:
    rules: list[Box] = []
    pictures: list[Box] = []
    picture_area, segments = 0.0, 0
    top_level = (pdfium.FPDFPage_GetObject(page.raw, index) for index in range(pdfium.FPDFPage_CountObjects(page.raw)))
    for kind, drawing, matrix in _walk(top_level, pypdfium2.PdfMatrix(), _DEEPEST_FORM):
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            picture_area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
            left, bottom, right, top = matrix.on_rect(0, 0, 1, 1)
            pictures.append((left, -top, right, -bottom))
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            segments += pdfium.FPDFPath_CountSegments(drawing)
            if segments <= _MOST_SEGMENTS:
                rules.extend(_rules(drawing, matrix))
    return Drawings(rules, pictures, picture_area, segments)


def _walk(objects: Iterator[Any], outer: Any, depth: int) -> Iterator[tuple[int, Any, Any]]:
    """Everything but text, each with the matrix that places it on the page."""
    own = pdfium.FS_MATRIX()
    for drawing in objects:
        kind = pdfium.FPDFPageObj_GetType(drawing)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT or not pdfium.FPDFPageObj_GetMatrix(drawing, own):
            continue
        matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
        if kind != pdfium.FPDF_PAGEOBJ_FORM:
            yield kind, drawing, matrix
        elif depth:
            count = pdfium.FPDFFormObj_CountObjects(drawing)
            yield from _walk(iter([pdfium.FPDFFormObj_GetObject(drawing, i) for i in range(count)]), matrix, depth - 1)


def _rules(path: Any, matrix: Any) -> Iterator[Box]:
    """A rule is a stroked line, or, as Word draws it, a thin filled rectangle."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, filled, stroked)
    for outline in _outlines(path, matrix):
        corners = [(x, y, x, y) for x, y in outline]
        if stroked.value:
            boxes = [enclose(pair) for pair in pairwise(corners)]
        else:
            boxes = [enclose(corners)] if filled.value and corners else []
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
