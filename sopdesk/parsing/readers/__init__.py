"""One reader for each file format, chosen by content. Each is imported when it is first needed."""

from pathlib import PurePosixPath

from sopdesk.errors import SopdeskError, UnreadableDocumentError
from sopdesk.parsing.blocks import Reading
from sopdesk.parsing.readers import formats
from sopdesk.parsing.readers.formats import Format
from sopdesk.read_limits import ReadLimits

SUFFIXES = frozenset({".pdf", ".zip"}).union(
    formats.WORD_SUFFIXES,
    formats.SHEET_SUFFIXES,
    formats.SLIDE_SUFFIXES,
    formats.IMAGE_SUFFIXES,
    formats.HTML_SUFFIXES,
    formats.MARKDOWN_SUFFIXES,
    formats.MAIL_SUFFIXES,
    formats.TEXT_SUFFIXES,
)
_XML_CONVERSIONS = {Format.WORD_XML: "docx", Format.SHEET_XML: "xlsx", Format.SLIDES_XML: "pptx"}


def read(data: bytes, name: str, limits: ReadLimits, charset: str | None = None) -> Reading:
    """Read a file's bytes, or raise UnreadableDocumentError. `charset` is what a web server declared."""
    if len(data) > limits.file_bytes:
        from sopdesk.parsing.readers.package import megabytes

        raise UnreadableDocumentError(
            f"it is larger than the limit of {megabytes(limits.file_bytes)}; split it into smaller files"
        )
    if not data:
        raise UnreadableDocumentError("it is empty")
    suffix = PurePosixPath(name).suffix.lower()
    try:
        reading = _read_as(formats.detect(data, suffix), data, limits, charset)
    except (SopdeskError, ImportError, MemoryError):
        raise
    except Exception as error:  # parsers meet damaged files with errors of every kind
        raise UnreadableDocumentError(
            f"it is damaged or not in a form that can be read ({type(error).__name__}); open it and save it again"
        ) from error
    if not reading.blocks:
        raise UnreadableDocumentError("; ".join(["it is empty: no text was found in it", *reading.warnings]))
    return reading


def _read_as(kind: Format, data: bytes, limits: ReadLimits, charset: str | None) -> Reading:
    if kind is Format.PDF:
        from sopdesk.parsing.readers.pdf import read_pdf

        return read_pdf(data, limits)
    if kind is Format.IMAGE:
        from sopdesk.parsing.readers.image import read_image

        return read_image(data, limits)
    if kind is Format.MAIL:
        from sopdesk.parsing.readers.mail import read_eml

        return read_eml(data, limits)
    if kind in (Format.ZIP, Format.COMPOUND, Format.RTF, *_XML_CONVERSIONS):
        from sopdesk.parsing.readers import office

        if kind is Format.ZIP:
            return office.read_zip(data, limits)
        if kind is Format.COMPOUND:
            return office.read_compound(data, limits)
        if kind is Format.RTF:
            return office.read_rtf(data, limits)
        return office.read_converted(data, "xml", _XML_CONVERSIONS[kind], limits)
    from sopdesk.parsing.readers.textual import read_textual

    return read_textual(kind, data, charset)
