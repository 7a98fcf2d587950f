import struct

import docx
import openpyxl
import pytest

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.readers.libreoffice import convert
from tests.parsing.readers.office_files import lines, reading, saved
from tests.support.programs import require_program

RTF = rb"{\rtf1\ansi Ten days.\par}"
SHOWN = ["# 請假", "1. 婚假八日", ("假別", "日數"), ("喪假", "3"), "完"]


def converted(target):
    require_program("soffice")
    document = docx.Document()
    document.add_heading("請假")
    document.add_paragraph("婚假八日", "List Number")
    table = document.add_table(2, 2)
    for index, text in enumerate(["假別", "日數", "喪假", "3"]):
        table.cell(*divmod(index, 2)).text = text
    document.add_paragraph("完")
    return convert(saved(document), "docx", target, 120)


@pytest.fixture(scope="module")
def legacy():
    return converted("doc")


def test_a_legacy_word_file_reads_like_a_new_one(legacy):
    assert lines(legacy, "rules.doc") == SHOWN


@pytest.mark.parametrize("target", ["odt", "rtf"])
def test_other_formats_read_the_same(target):
    assert lines(converted(target), "rules") == SHOWN


def test_a_truncated_legacy_file_is_refused(legacy):
    with pytest.raises(UnreadableDocumentError, match="truncated"):
        reading(legacy[: len(legacy) // 2], "rules.doc")


def test_a_legacy_file_with_a_password_is_refused(legacy):
    locked = bytearray(legacy)
    flags = legacy.index(b"\xec\xa5") + 10
    struct.pack_into("<H", locked, flags, struct.unpack_from("<H", legacy, flags)[0] | 0x0100)
    with pytest.raises(UnreadableDocumentError, match="password"):
        reading(bytes(locked), "rules.doc")


def test_a_new_file_with_a_password_is_refused(legacy):
    """Office wraps it in the old container, as a stream of this name."""

    def entry(name):
        return name.encode("utf-16-le").ljust(64, b"\x00") + struct.pack("<H", 2 * len(name) + 2)

    with pytest.raises(UnreadableDocumentError, match="password"):
        reading(legacy.replace(entry("WordDocument"), entry("EncryptedPackage")), "rules.docx")


def test_a_conversion_that_takes_too_long_is_stopped():
    require_program("soffice")
    with pytest.raises(UnreadableDocumentError, match="did not convert it within"):
        reading(RTF, "rules.rtf", seconds=0.01)


def test_without_libreoffice_the_message_says_to_install_it(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(UnreadableDocumentError, match="needs LibreOffice; install it"):
        reading(RTF, "rules.rtf")


def test_an_old_workbook_keeps_its_dates_unambiguous():
    require_program("soffice")
    book = openpyxl.Workbook()
    book.active.append(["Day", "Rate"])
    book.active.append([45717, 9])
    book.active["A2"].number_format = "mm-dd-yy"
    assert lines(convert(saved(book), "xlsx", "xls", 120), "a.xls") == [("Day", "Rate"), ("2025-03-01", "9")]


def test_a_linked_file_is_not_pulled_in(tmp_path):
    require_program("soffice")
    secret = tmp_path / "secret.txt"
    secret.write_text("salary")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text"))
    document = f"""<?xml version="1.0"?><office:document {spaces} xmlns:xlink="http://www.w3.org/1999/xlink"
        office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>
        <text:section text:name="s"><text:section-source xlink:href="{secret.as_uri()}" text:filter-name="Text"/>
        <text:p>saved text</text:p></text:section></office:text></office:body></office:document>"""
    assert lines(document, "rules.odt") == ["saved text"]
