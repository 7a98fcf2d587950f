import random
import subprocess
import sys

import pytest

from sopdesk.errors import UnreadableDocumentError
from tests.parsing.readers.office_files import docx, lines, para, reading, zipped

WORD = docx(para("Ten days."))
PAGE = "<html><body><p>Ten days.</p></body></html>"
ARCHIVE = (
    'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
    "Content-Transfer-Encoding: quoted-printable\n\n<p>Ten=20days.</p>\n--b--\n"
)


@pytest.mark.parametrize("name", ["a.doc", "a.txt", "a.PDF", "a.xls", "download"])
@pytest.mark.parametrize("data", [WORD, PAGE, PAGE.encode("utf-16"), ARCHIVE, "Ten days."], ids=range(5))
def test_content_decides_over_the_name(data, name):
    assert lines(data, name) == ["Ten days."]


def test_text_that_mentions_a_signature_is_still_text():
    assert lines("BMW cars: files begin with %PDF-1.7 or <html>.", "a.txt")[0].startswith("BMW")


def test_an_xls_that_is_tab_separated():
    assert lines("a\tb\n1\t2".encode("utf-16"), "export.xls") == [("a", "b"), ("1", "2")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (bytes(4096), "empty"),
        (docx(""), "no text"),
        (WORD[:-30], "truncated"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100), "truncated"),
        (rb"{\rtf1 {\b Ten} days", "truncated"),
        (zipped({"word/document.xml": "<document><p>"}), "damaged"),
        (zipped({"film.mp4": "x"}), "not a type"),
        (random.Random(0).randbytes(5000), "known document format"),
        (zipped({"mimetype": "", "content.xml": "", "META-INF/manifest.xml": "<encryption-data/>"}), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(UnreadableDocumentError, match=cause):
        reading(data, "rules.docx")


@pytest.mark.parametrize(("limit", "cause"), [("file_bytes", "larger than"), ("unpacked_bytes", "unpacks to")])
def test_files_past_a_limit_are_refused(limit, cause):
    with pytest.raises(UnreadableDocumentError, match=cause):
        reading(WORD, "rules.docx", **{limit: 100})


def test_importing_the_readers_loads_no_parser():
    code = (
        "import sys, sopdesk.parsing.readers; print({'lxml', 'openpyxl', 'pypdfium2', 'markdown_it'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
