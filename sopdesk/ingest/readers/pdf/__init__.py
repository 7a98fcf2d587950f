"""Reads a PDF as its reader sees it."""

from sopdesk.errors import TooLargeError, UnreadableDocumentError
from sopdesk.ingest.blocks import Paragraph, Reading, ReadLimits


def read_pdf(data: bytes, limits: ReadLimits) -> Reading:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise UnreadableDocumentError(f"the PDF is damaged or needs a password: {error}") from error
    with document:
        if len(document) > limits.pages:
            raise TooLargeError(f"the PDF has {len(document)} pages and the limit is {limits.pages}; split it")
        return Reading(
            tuple(
                Paragraph(line, number)
                for number, page in enumerate(document, 1)
                for line in page.get_textpage().get_text_range().splitlines()
                if line.strip()
            )
        )
