"""Looks inside the container of Office 97-2003 files, which also wraps newer files that have a password."""

import io
import struct

import olefile

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.readers.package import password_needed

_WORD_IS_ENCRYPTED = 0x0100
_EXCEL_PASSWORD_RECORD = 0x002F
_POWERPOINT_IS_ENCRYPTED = b"\xdf\xc4\xd1\xf3"


def legacy_kind(data: bytes) -> tuple[str, bool]:
    """The file's true extension (doc, xls, ppt or msg), and whether it is encrypted, which only a workbook may be."""
    try:
        with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_FATAL) as container:
            kind, is_locked = _inspect(container)
            is_cut = any("incomplete" in issue or "less than" in issue for _, issue in container.parsing_issues)  # type: ignore[attr-defined]
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise _damaged() from error
    if is_locked and kind != "xls":
        raise password_needed()
    if is_cut:
        raise _damaged()
    return kind, is_locked


def _damaged() -> UnreadableDocumentError:
    return UnreadableDocumentError("it is truncated or damaged; copy or save it again")


def _inspect(container: "olefile.OleFileIO[str]") -> tuple[str, bool]:
    if container.exists("EncryptedPackage"):
        return "", True
    if container.exists("__properties_version1.0"):
        return "msg", False
    if container.exists("WordDocument"):
        (flags,) = struct.unpack_from("<H", container.openstream("WordDocument").read(12), 10)
        return "doc", bool(flags & _WORD_IS_ENCRYPTED)
    for name in ("Workbook", "Book"):
        if container.exists(name):
            return "xls", _has_password_record(container.openstream(name).read(512))
    if container.exists("PowerPoint Document"):
        container.openstream("PowerPoint Document")  # shows whether it is cut short
        user = container.openstream("Current User").read(16) if container.exists("Current User") else b""
        return "ppt", user.endswith(_POWERPOINT_IS_ENCRYPTED) or container.exists("EncryptedSummary")
    raise UnreadableDocumentError(
        "it is damaged, or not a Word, Excel, PowerPoint or Outlook file; save it as PDF or DOCX"
    )


def _has_password_record(workbook: bytes) -> bool:
    offset = 0
    for _ in range(3):  # it follows the first record, or the one for write protection
        record, length = struct.unpack_from("<HH", workbook, offset)
        if record == _EXCEL_PASSWORD_RECORD:
            return True
        offset += 4 + length
        if offset + 4 > len(workbook):
            break
    return False
