"""What people filled in or typed onto a page. It is stored beside the page's text, not in it."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium

from sopdesk.parsing.readers.pdf.model import Box, Span, usual_size

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_FIELD = 1 << 13


def read_fields(page: Any, printed: list[Span]) -> list[Span]:
    """Each value as a span on the line of its label."""
    spans = []
    for text, (left, top, right, bottom) in _values(page):
        beside = [span for span in printed if top < span.middle < bottom and span.turn == 0]
        label = min(beside, key=lambda span: abs(span.right - left) + span.top - top, default=None)
        if label:
            size, top, order = label.size, label.top, label.order + 0.5
        else:
            size = usual_size(printed)
            order = max((span.order for span in printed if span.top < top), default=0) + 0.5
        spans.append(Span(f" {text} ", left, top, min(right, left + size * len(text)), top + size, size, order))
    return spans


def _values(page: Any) -> Iterator[tuple[str, Box]]:
    rect = pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        try:
            text = _value(annotation, page.formenv).strip()
            if text and pdfium.FPDFAnnot_GetRect(annotation, rect):
                (left, right), (top, bottom) = sorted((rect.left, rect.right)), sorted((-rect.top, -rect.bottom))
                yield text, (left, top, right, bottom)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _value(annotation: Any, form: Any) -> str:
    if pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET or not form:
        return ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "☑" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "□"
    if kind in _TYPED and not pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FIELD:
        return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)
    return ""


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    length = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(length)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), length)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
