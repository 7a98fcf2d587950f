import struct

import docx
import pytest

from sopdesk.errors import UnreadableDocumentError
from sopdesk.ingest.readers.libreoffice import convert
from tests.ingest.readers.office_files import lines, reading, saved
from tests.support.programs import require_program

RTF = rb"{\rtf1\ansi Ten days.\par}"
SHOWN = ["# 請假", "1. 婚假八日", ("假別", "日數"), ("喪假", "3")]


def converted(target):
    require_program("soffice")
    document = docx.Document()
    document.add_heading("請假")
    document.add_paragraph("婚假八日", "List Number")
    table = document.add_table(2, 2)
    for index, text in enumerate(["假別", "日數", "喪假", "3"]):
        table.cell(*divmod(index, 2)).text = text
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
