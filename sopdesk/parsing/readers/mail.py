"""Reads a saved mail: its subject, sender, date, body and attachments. Its recipients are left out."""

import email
import email.header
import email.utils
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from functools import partial
from typing import TYPE_CHECKING

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Heading, Paragraph, Reading
from sopdesk.parsing.readers.encoding import decode
from sopdesk.parsing.readers.formats import Format
from sopdesk.parsing.readers.parts import read_parts
from sopdesk.parsing.readers.textual import read_textual
from sopdesk.read_limits import ReadLimits

if TYPE_CHECKING:
    import oxmsg

_MOST_PARTS = 500
_A_LOGO = 20_000  # bytes; a smaller picture in the body is taken for one
_BODIES = {"text/html": Format.HTML, "text/plain": Format.TEXT}
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_SEALED = ("application/pkcs7-mime", "application/x-pkcs7-mime", "multipart/encrypted")
_HTML, _PLAIN_BODY, _SHOWN_INLINE = 0x1013, 0x1000, 0x3712  # Outlook's numbers for these properties


@dataclass
class _Mail:
    subject: str
    sender: str
    sent: str
    bodies: list[tuple[Format, bytes, str | None]] = field(default_factory=list)
    attachments: list[tuple[str, bytes]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def attach(self, name: str, data: bytes, is_in_the_body: bool) -> None:
        is_a_picture = (mimetypes.guess_type(name)[0] or "").startswith("image/")
        if not (is_in_the_body and is_a_picture and len(data) < _A_LOGO):
            self.attachments.append((re.split(r"[/\\]", name)[-1][-200:], data))


def read_eml(data: bytes, limits: ReadLimits) -> Reading:
    if len(re.findall(rb"(?im)^content-type:", data)) > _MOST_PARTS:
        raise UnreadableDocumentError(f"it has more than {_MOST_PARTS} parts; save its attachments as files")
    # Under the old policy headers stay raw. Mail from Big5 and GBK systems often misstates its charset.
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    sent = _header(message.get("Date", ""))
    with suppress(ValueError, OverflowError):
        sent = f"{email.utils.parsedate_to_datetime(sent):%Y-%m-%d %H:%M %z}"
    mail = _Mail(_header(message.get("Subject", "")), _header(message.get("From", "")), sent)
    for part in _leaves(message):
        kind, name = part.get_content_type(), _header(part.get_filename() or "")
        if kind == "message/rfc822":
            mail.attach(f"{name.removesuffix('.eml') or 'Forwarded mail'}.eml", _forwarded(part), False)
        elif isinstance(content := part.get_payload(decode=True), bytes) and kind not in _SIGNATURES:
            if kind in _BODIES and not name and part.get_content_disposition() != "attachment":
                mail.bodies.append((_BODIES[kind], content, part.get_content_charset()))
            else:
                mail.attach(name or f"Attachment{mimetypes.guess_extension(kind) or ''}", content, "Content-ID" in part)
    if any("Close" in type(defect).__name__ for part in message.walk() for defect in part.defects):
        mail.warnings.append("its end is missing, so some of it may not have been read")
    return _reading(mail, limits)


def read_msg(data: bytes, limits: ReadLimits) -> Reading:
    import oxmsg

    message = oxmsg.Message.load(data)
    if message.message_class.upper().startswith(("IPM.NOTE.SMIME", "IPM.NOTE.RPMSG")):
        raise _sealed()
    sent = f"{message.sent_date:%Y-%m-%d %H:%M} UTC" if message.sent_date else ""
    mail = _Mail(
        message.subject.rstrip("\0"), _header((message.sender or "").replace("\0", "")), sent, _outlook_body(message)
    )
    for each in message.attachments:
        name = (each.file_name or "An attached mail").rstrip("\0")
        if each.file_bytes is None:
            mail.warnings.append(f"{name} was not read: save it as a file of its own")
        else:
            mail.attach(name, each.file_bytes, bool(each.properties.str_prop_value(_SHOWN_INLINE)))
    return _reading(mail, limits)


def _outlook_body(message: "oxmsg.Message") -> list[tuple[Format, bytes, str | None]]:
    if page := message.properties.binary_prop_value(_HTML):
        return [(Format.HTML, page, message.properties.body_encoding)]
    return [(Format.TEXT, (message.properties.str_prop_value(_PLAIN_BODY) or "").encode(), "utf-8")]


def _reading(mail: _Mail, limits: ReadLimits) -> Reading:
    bodies = [read_textual(*body) for body in mail.bodies if body[1].strip()]
    attached = read_parts(((name, partial(bytes, data)) for name, data in mail.attachments), limits, level=2)
    head = [Paragraph(f"{label}: {text}") for label, text in (("From", mail.sender), ("Date", mail.sent)) if text]
    # Its own headings rank below the subject.
    body = [Heading(b.text, b.level + 1) if isinstance(b, Heading) else b for each in bodies for b in each.blocks]
    title = [Heading(mail.subject, 1)] if mail.subject else []
    warnings = *mail.warnings, *(warning for each in (*bodies, attached) for warning in each.warnings)
    return Reading((*title, *head, *body, *attached.blocks), mail.subject or None, warnings)


def _leaves(part: Message) -> Iterator[Message]:
    """Of alternatives, the richest form that has text: HTML keeps tables and links."""
    kind = part.get_content_type()
    if kind in _SEALED:
        raise _sealed()
    inner = [each for each in part.get_payload() if isinstance(each, Message)] if part.is_multipart() else []
    if kind == "multipart/alternative":
        inner = [
            each for each in inner if each.is_multipart() or (each.get_content_type() in _BODIES and each.get_payload())
        ][-1:]
    if not part.is_multipart() or kind == "message/rfc822":
        yield part
    else:
        yield from (leaf for each in inner for leaf in _leaves(each))


def _forwarded(part: Message) -> bytes:
    inner = part.get_payload(0)
    assert isinstance(inner, Message)
    return inner.as_bytes()


def _header(value: "str | email.header.Header") -> str:
    """Encoded words are joined first, since a mailer may split one character between two of them."""
    pieces = email.header.decode_header(value)
    raw = b"".join(each if isinstance(each, bytes) else each.encode(errors="replace") for each, _ in pieces)
    declared = next((charset for _, charset in pieces if charset), None)
    is_plain = all(isinstance(each, str) for each, _ in pieces)
    return " ".join((raw.decode() if is_plain or not raw.strip() else decode(raw, declared).text).split())


def _sealed() -> UnreadableDocumentError:
    return UnreadableDocumentError("it is an encrypted or sealed mail; save its text and attachments as files")
