"""Sends each kind of office file to its reader, through LibreOffice where its format is an old or open one."""

from dataclasses import replace
from functools import partial

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.archives import entries_of
from sopdesk.parsing.blocks import Reading
from sopdesk.parsing.readers.libreoffice import NotOpenedError, convert
from sopdesk.parsing.readers.package import Package, password_needed
from sopdesk.read_limits import ReadLimits

_OPEN_DOCUMENT = {b"text": ("odt", "docx"), b"spreadsheet": ("ods", "xlsx"), b"presentation": ("odp", "pptx")}
_USUAL_MAIN_PARTS = ("word/document.xml", "xl/workbook.xml", "ppt/presentation.xml")


def read_zip(data: bytes, limits: ReadLimits, is_converted: bool = False) -> Reading:
    package = Package(data, limits)
    if "mimetype" in package and "content.xml" in package:
        return _read_open_document(package, data, limits)
    if "encrypted-package" in package:
        raise password_needed()
    main = package.linked("", "officeDocument") or next((part for part in _USUAL_MAIN_PARTS if part in package), "")
    if main.endswith("workbook.bin"):
        return read_converted(data, "xlsb", "xlsx", limits)
    if "workbook" in main.lower():
        from sopdesk.parsing.readers.workbook import read_workbook

        return read_workbook(package, main, is_converted)
    if "presentation" in main.lower():
        from sopdesk.parsing.readers.slides import read_slides

        return read_slides(package, main, limits)
    if main and not main.startswith("visio"):
        from sopdesk.parsing.readers.word import read_word

        return read_word(package, main, lambda inserted, _: _read_inserted(inserted, limits))
    if (entries := entries_of(data, limits)) is None:
        raise UnreadableDocumentError("it is an archive of a kind that cannot be read; save it as PDF or DOCX")
    from sopdesk.parsing.readers.parts import read_parts

    return read_parts(((each.path, partial(each.read, limits)) for each in entries), limits, level=1)


def _read_inserted(data: bytes, limits: ReadLimits) -> Reading:
    """Each level gets an eighth of the room, so documents inside documents come to an end."""
    from sopdesk.parsing.readers import read

    return read(data, "inserted.html", replace(limits, unpacked_bytes=limits.unpacked_bytes // 8))


def _read_open_document(package: Package, data: bytes, limits: ReadLimits) -> Reading:
    if "META-INF/manifest.xml" in package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise password_needed()
    for kind, (source, target) in _OPEN_DOCUMENT.items():
        if b"opendocument." + kind in package.read("mimetype"):
            return read_converted(data, source, target, limits)
    raise UnreadableDocumentError("it is an OpenDocument file but no text, spreadsheet or slides; save it as PDF")


def read_compound(data: bytes, limits: ReadLimits) -> Reading:
    from sopdesk.parsing.readers.compound import legacy_kind

    source, is_locked = legacy_kind(data)
    if source == "msg":
        from sopdesk.parsing.readers.mail import read_msg

        return read_msg(data, limits)
    try:
        return read_converted(data, source, f"{source}x", limits)
    except NotOpenedError as error:
        # Excel encrypts a protected workbook with a built-in password, which LibreOffice knows.
        if is_locked:
            raise password_needed() from error
        raise


def read_rtf(data: bytes, limits: ReadLimits) -> Reading:
    if not data.rstrip(b"\x00\x1a \t\r\n").endswith(b"}") or _open_groups(data) > 0:
        raise UnreadableDocumentError("it is truncated or damaged; copy or save it again")
    return read_converted(data[data.index(b"{") :], "rtf", "docx", limits)


def _open_groups(rtf: bytes) -> int:
    if b"\\bin" in rtf:  # raw bytes may hold braces of their own
        return 0
    unescaped = rtf.replace(b"\\\\", b"").replace(b"\\{", b"").replace(b"\\}", b"")
    return unescaped.count(b"{") - unescaped.count(b"}")


def read_converted(data: bytes, source: str, target: str, limits: ReadLimits) -> Reading:
    return read_zip(convert(data, source, target, limits.seconds), limits, is_converted=True)
