"""Reads a PDF as its reader sees it.

A PDF holds placed characters, not paragraphs, so the structure is rebuilt in stages:

1. `pages` gets spans of visible text and rules from PDFium, or from OCR.
2. `layout` turns each page upright, lifts out its tables and puts its columns in order.
3. `flow` keeps running headers once, joins lines and tables across pages, and marks the headings.
"""

from sopdesk.parsing.blocks import Reading
from sopdesk.read_limits import ReadLimits


def read_pdf(data: bytes, limits: ReadLimits) -> Reading:
    from sopdesk.parsing.readers.pdf.document import read_document

    return read_document(data, limits)
