"""Sends each format that is text, and not a container, to its reader."""

import email
import email.policy
from dataclasses import replace

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Reading
from sopdesk.parsing.readers.delimited import looks_delimited, read_delimited
from sopdesk.parsing.readers.encoding import decode
from sopdesk.parsing.readers.formats import Format
from sopdesk.parsing.readers.text import text_blocks

MAX_TEXT_BYTES = 50 * 2**20


def read_textual(kind: Format, data: bytes, charset: str | None) -> Reading:
    if kind is Format.WEB_ARCHIVE:
        kind, (data, charset) = Format.HTML, _archived_page(data)
    if len(data) > MAX_TEXT_BYTES:
        raise UnreadableDocumentError(
            f"it is larger than the limit of {MAX_TEXT_BYTES // 2**20} MB for text; split it into smaller files"
        )
    if kind is Format.HTML:
        from sopdesk.parsing.readers.html import read_html

        return read_html(data, charset)
    decoded = decode(data, charset)
    if kind is Format.MARKDOWN:
        from sopdesk.parsing.readers.markdown import read_markdown

        return replace(read_markdown(decoded.text), warnings=decoded.warnings)
    if kind is Format.DELIMITED or looks_delimited(decoded.text):
        table = read_delimited(decoded.text)
        return replace(table, warnings=decoded.warnings + table.warnings)
    return Reading(tuple(text_blocks(decoded.text)), warnings=decoded.warnings)


def _archived_page(data: bytes) -> tuple[bytes, str | None]:
    """The page in an MHTML file, which is also what Confluence exports as .doc."""
    for part in email.message_from_bytes(data, policy=email.policy.default).walk():
        if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
            return page, part.get_content_charset()
    raise UnreadableDocumentError("it is a web archive with no page in it; save the page as HTML")
