import io
import os
import sys
import zipfile

import pytest

from sopdesk import Upload
from sopdesk.errors import TooLargeError
from sopdesk.parsing import isolation
from sopdesk.read_limits import ReadLimits
from tests.conftest import HANDBOOK
from tests.parsing.readers.pdf_pages import Pdf
from tests.support.documents import statuses, write

WORD = (HANDBOOK / "請假辦法.docx").read_bytes()
PDF = (HANDBOOK / "加班管理辦法.pdf").read_bytes()

# The real worker, with a reader that hangs, dies or chatters on files so named.
FAULTY_WORKER = """
import os, threading
from sopdesk.parsing import worker
def read(data, name, *rest, real=worker.read):
    print("A library prints this.", flush=True)
    if "hang" in name: threading.Event().wait()
    if "crash" in name: os._exit(9)
    return real(data, name, *rest)
worker.read = read
worker.main()
"""


@pytest.fixture
def faulty_worker(monkeypatch):
    monkeypatch.setattr(isolation, "WORKER_COMMAND", (sys.executable, "-c", FAULTY_WORKER))


def test_a_bad_new_copy_never_replaces_the_good_one(desk, tmp_path):
    bad = {
        "empty.txt": b"",
        "blank.txt": b" \r\n\t",
        "zeroed.txt": bytes(4096),
        "binary.txt": bytes(range(256)) * 20,
        "scripts.html": b"<html><script>go()</script></html>",
        "cut.docx": WORD[: len(WORD) // 2],
        "cut.pdf": PDF[: len(PDF) // 2],
        "nearly-whole.pdf": PDF[: len(PDF) * 19 // 20],
        "header-only.pdf": b"%PDF-1.7\n",
    }
    folder = write(tmp_path / "docs", dict.fromkeys(bad, b"The good copy."))
    assert not desk.ingest(folder).failures
    report = desk.ingest(write(folder, bad | {"z.txt": b"This one goes in."}), prune=True)
    assert statuses(report) == dict.fromkeys(bad, "failed") | {"z.txt": "added"}
    assert all(failure.reason[0].isupper() and failure.reason.endswith(".") for failure in report.failures)
    assert {desk.documents.get(name).text for name in bad} == {"The good copy."}


def test_a_reader_that_crashes_costs_one_file(desk, faulty_worker):
    report = desk.ingest([Upload(name, b"Some words.") for name in ("a.txt", "crash.txt", "z.txt")])
    assert statuses(report) == {"a.txt": "added", "crash.txt": "failed", "z.txt": "added"}
    assert "crashed" in report.failures[0].reason


def test_a_reader_that_hangs_is_stopped_and_replaced(faulty_worker, monkeypatch):
    with isolation.IsolatedParser(ReadLimits(seconds=0.5)) as parser:
        hung = parser.start()
        with pytest.raises(TooLargeError, match="SOPDESK_MAX_READ_SECONDS"):
            parser.parse(b"Some words.", "hang.txt")
        assert hung.poll() is not None
        monkeypatch.setattr(parser, "_limits", ReadLimits())
        assert parser.parse(b"Some words.", "next.txt").markdown == "Some words."


def test_limits_of_size_pages_and_unpacked_size(make_desk, tmp_path):
    packed = io.BytesIO(WORD)
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/padding.xml", bytes(3 * 2**20))
    big = b"word " * 2**18
    pages = Pdf().text("One.").page().text("Two.").page().text("Three.").data()
    folder = write(tmp_path / "docs", {"big.txt": big, "long.pdf": pages, "packed.docx": packed.getvalue()})
    desk = make_desk(max_file_mb=1, max_pages=2, max_unpacked_mb=2)
    reasons = {file.document: file.reason for file in desk.ingest([folder, Upload("upload.txt", big)]).failures}
    assert "SOPDESK_MAX_FILE_MB" in reasons["big.txt"]
    assert "SOPDESK_MAX_FILE_MB" in reasons["upload.txt"]
    assert "SOPDESK_MAX_PAGES" in reasons["long.pdf"]
    assert "SOPDESK_MAX_UNPACKED_MB" in reasons["packed.docx"]


def test_a_page_with_no_text_is_reported_each_time(desk):
    upload = Upload("a.pdf", Pdf().text("First page.").page().page().text("Third page.").data())
    for status in ("added", "unchanged"):
        [file] = desk.ingest(upload).files
        assert file.status == status
        assert "page 2" in file.warnings[0].lower()


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, links and names that are not UTF-8")
def test_odd_things_in_a_folder(desk, tmp_path):
    folder = write(tmp_path / "docs", {os.fsdecode("請假.txt".encode("big5")): "Leave is paid."})
    os.mkfifo(folder / "pipe.txt")
    (folder / "broken.txt").symlink_to("nowhere")
    (folder / "loop").symlink_to(folder)
    outcomes = statuses(desk.ingest(folder))
    assert [outcomes.pop(name) for name in ("pipe.txt", "broken.txt", "loop")] == ["failed", "failed", "skipped"]
    assert list(outcomes.values()) == ["added"]
