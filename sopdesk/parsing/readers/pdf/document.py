"""Opens a PDF, or says why it cannot, and goes through its pages."""

from contextlib import closing
from itertools import islice
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from sopdesk.errors import TooLargeError, UnreadableDocumentError
from sopdesk.parsing.blocks import Reading
from sopdesk.parsing.doubts import doubt
from sopdesk.parsing.readers.pdf.flow import read_flow
from sopdesk.parsing.readers.pdf.headings import Bookmark
from sopdesk.parsing.readers.pdf.insets import Inset, read_insets, with_insets
from sopdesk.parsing.readers.pdf.layout import to_page
from sopdesk.parsing.readers.pdf.pages import read_sheet
from sopdesk.parsing.readers.pictures import Pictures
from sopdesk.read_limits import ReadLimits

_MOST_BOOKMARKS = 100_000


def read_document(data: bytes, limits: ReadLimits) -> Reading:
    pages, warnings, pictures = [], [], Pictures()
    insets: list[Inset] = []
    with closing(_open(data)) as document:
        if len(document) > limits.pages:
            raise TooLargeError(
                f"the PDF has {len(document):,} pages and the limit is {limits.pages:,}; "
                "split it, or raise SOPDESK_MAX_PAGES"
            )
        if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            warnings.append("the content of this XFA form cannot be read; print it to a new PDF")
        document.init_forms()
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    sheet, boxes, fault = read_sheet(page)
                    insets += read_insets(page, number, sheet, boxes, pictures)
                pages.append(to_page(sheet, number))
                warnings += [doubt(number, sheet.doubt)] if sheet.doubt else []
            except pypdfium2.PdfiumError:
                fault = "is damaged and could not be read"
            if fault:
                warnings.append(f"page {number} {fault}")
        bookmarks = _bookmarks(document)
    blocks = with_insets(read_flow(pages, bookmarks), insets)
    if not blocks:
        raise UnreadableDocumentError("the PDF has no text, and OCR found none; export or scan it again")
    return Reading(tuple(blocks), warnings=(*warnings, *pictures.warnings))


def _open(data: bytes) -> Any:
    if b"%PDF-" not in data[:1024]:
        raise UnreadableDocumentError("the file is not a PDF; export it again")
    # PDFium would rebuild what it can of a cut file, and the missing pages would go unnoticed.
    ending = max(data.rfind(b"%%EOF"), data.rfind(b"startxref"))
    if ending < 0 or data.find(b" obj", ending) >= 0:
        raise UnreadableDocumentError("the PDF is truncated; copy or download it again")
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            cause = "the PDF needs a password to open; save a copy without the password"
        elif error.err_code == pdfium.FPDF_ERR_SECURITY:
            cause = "the PDF is locked by a certificate or rights management; save a copy without the protection"
        else:
            cause = "the PDF is damaged or has no pages; export it again"
        raise UnreadableDocumentError(cause) from error


def _bookmarks(document: Any) -> list[Bookmark]:
    bookmarks = []
    for entry in islice(document.get_toc(), _MOST_BOOKMARKS):
        destination = entry.get_dest()
        index = destination.get_index() if destination else None
        try:
            bookmarks.append(Bookmark(entry.get_title(), entry.level + 1, None if index is None else index + 1))
        except UnicodeDecodeError:
            continue
    return bookmarks
