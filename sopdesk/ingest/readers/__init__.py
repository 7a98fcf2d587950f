"""One reader for each file format, chosen by content."""

from sopdesk.ingest.blocks import Paragraph, Reading, ReadLimits

SUFFIXES = frozenset({".txt", ".md"})


def read(data: bytes, name: str, limits: ReadLimits, charset: str | None = None) -> Reading:
    """Read a file's bytes, or raise UnreadableDocumentError. `charset` is what a web server declared."""
    lines = data.decode(charset or "utf-8-sig").splitlines()
    return Reading(tuple(Paragraph(line.strip()) for line in lines if line.strip()))
