"""Verified answers to and from CSV and Excel."""

import csv
import io

import openpyxl
import pytest

from sopdesk.errors import InvalidInputError
from tests.helpdesk.conftest import HANDBOOK, MARRIAGE, upload, verify

both_formats = pytest.mark.parametrize("kind", ["csv", "xlsx"])


def content(desk):
    found = desk.verified_answers.list().items
    return sorted((each.questions, each.answer, each.status, [p.text for p in each.passages]) for each in found)


@both_formats
def test_a_round_trip_keeps_every_cell_as_text(desk, make_desk, tmp_path, kind):
    verify(desk, ["=1+1", "婚假幾天？", "'quoted'"], '=HYPERLINK("x")\n第二行, with a comma')
    verify(desk, "1-2", "007", "3 to 5 years")
    verify(desk, "Sick?", "'14", "Sick leave")
    upload(desk, changed := HANDBOOK.replace("half pay.", "half pay.\n\nNot in probation."))
    data = desk.verified_answers.export(format=kind)
    if kind == "csv":
        assert not [
            cell
            for row in csv.reader(io.StringIO(data.decode("utf-8-sig")))
            for cell in row
            if cell[:1] in ("=", "0", "1")
        ]
    else:
        assert {
            cell.data_type for row in openpyxl.load_workbook(io.BytesIO(data)).active for cell in row if cell.value
        } == {"s"}

    again = desk.verified_answers.import_file(data)
    assert (again.unchanged, again.failures) == (3, [])
    upload(other := make_desk(tmp_path / "other"), changed)
    assert other.verified_answers.import_file(data).added == 3
    assert content(other) == content(desk) and [each[2] for each in content(other)].count("needs_review") == 1
    assert other.verified_answers.import_file(data).unchanged == 3


@pytest.mark.parametrize(("encoding", "separator"), [("cp950", ","), ("utf-16", "\t"), ("utf-8", ";")])
def test_a_sheet_as_hr_writes_it(desk, encoding, separator):
    rows = [
        ["常見問題"],
        ["問題", "答案", "文件", "章節", "原文"],
        ["婚假有幾天？", "八天，工資照給。", "Handbook.md", "", "8 days of paid"],
        ["", "", "handbook.md", "Sick leave", ""],
        [],
        ["沒有出處", "答案", "handbook.md", "", ""],
        ["找不到", "答案", "handbook.md", "", "100 days"],
        ["別的文件", "答案", "absent.md", "", "8 days"],
        ["婚假有幾天？", "九天。", "handbook.md", "", "8 days"],
    ]
    report = desk.verified_answers.import_file("\r\n".join(map(separator.join, rows)).encode(encoding))
    assert (report.added, [each.row for each in report.failures]) == (1, [6, 7, 8, 9])
    assert [each.section.rpartition(" > ")[2] for each in desk.ask("婚假有几天").citations] == [
        "1. Marriage leave",
        "2. Sick leave",
    ]


def test_an_edited_export_updates_and_never_confirms(desk):
    verify(desk)
    upload(desk, HANDBOOK.replace("8 days", "9 days"))
    data = desk.verified_answers.export().replace(b"needs_review", b"current").replace(b"Eight", b"8")
    assert desk.verified_answers.import_file(data).updated == 1
    assert content(desk)[0][:3] == ([MARRIAGE], "8 days, all paid.", "needs_review")


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (b"", "No row names"),
        (b"a,b\n1,2", "No row names"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"x\n" * 20_001, "20,000 rows"),
    ],
    ids=["empty", "no header", "damaged", "long"],
)
def test_a_bad_file(desk, data, error):
    with pytest.raises(InvalidInputError, match=error):
        desk.verified_answers.import_file(data)


def test_the_same_sheet_again_does_not_revive_a_lapsed_answer(desk):
    sheet = b"question,answer,document,section\nHow long is marriage leave?,Eight days.,handbook.md,Marriage leave"
    desk.verified_answers.import_file(sheet)
    upload(desk, HANDBOOK.replace("8 days", "3 days"))
    assert desk.verified_answers.import_file(sheet).unchanged == 1 and content(desk)[0][2] == "needs_review"
