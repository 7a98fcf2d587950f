"""Gives the words under a link their address, which is stored beside the page's text."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from sopdesk.parsing.readers.pdf.model import Box, Span


def with_links(page: Any, spans: list[Span]) -> list[Span]:
    linked = list(spans)
    for address, (left, top, right, bottom) in _links(page):
        shares = [
            (min(span.right, right) - max(span.left, left), index)
            for index, span in enumerate(spans)
            if min(span.bottom, bottom) - max(span.top, top) > 0.4 * span.size
        ]
        share, index = max(shares, default=(0, 0))
        if share > 0:
            linked[index] = linked[index]._replace(links=(*linked[index].links, address))
    return linked


def _links(page: Any) -> Iterator[tuple[str, Box]]:
    position, link, rect = ctypes.c_int(), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    while pdfium.FPDFLink_Enumerate(page.raw, position, link):
        action = pdfium.FPDFLink_GetAction(link)
        length = pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0) if action else 0
        if length and pdfium.FPDFLink_GetAnnotRect(link, rect):
            address = ctypes.create_string_buffer(length)
            pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, address, length)
            (left, right), (top, bottom) = sorted((rect.left, rect.right)), sorted((-rect.top, -rect.bottom))
            yield address.value.decode(errors="replace"), (left, top, right, bottom)
