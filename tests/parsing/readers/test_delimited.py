import csv
import io

import pytest

from tests.parsing.readers.office_files import lines, reading

ROWS = [("編號", "地區", "上限"), ("007", "台北, 新北", "3,500"), ("008", '其他 "偏遠"', "2,800")]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("cp950", "\n"), ("utf-16", "\r")])
def test_any_separator_encoding_and_line_end(separator, encoding, line_end):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(ROWS)
    assert lines(text.getvalue().encode(encoding), "rates.csv") == ROWS


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('sep=;\na;b\n="01";2,5', [("a", "b"), ("01", "2,5")]),
        (
            "Rates, 2025\n\na,b,c\n1,2,3\n\n4,5,6\n,,",
            ["Rates | 2025", ("a", "b", "c"), ("1", "2", "3"), ("4", "5", "6")],
        ),
        ("Rates,\na,b\n1,2", ["Rates", ("a", "b"), ("1", "2")]),
        ('"a","b"\n"1","2"', [("a", "b"), ("1", "2")]),
        ("```csv\na,b\n\x1b[32m1\x1b[0m,2\x00\n```\n", [("a", "b"), ("1", "2")]),
        ("Leave\n,Days\nSick,30\nWedding,8", ["Leave", ("", "Days"), ("Sick", "30"), ("Wedding", "8")]),
        (",Days\nSick,30", [("", "Days"), ("Sick", "30")]),
        ('a,b\n1,"two\nlines"', [("a", "b"), ("1", "two lines")]),
        ('a,b\n1,"open\n2,x', [("a", "b"), ("1", '"open'), ("2", "x")]),
        ("假別\n婚假，八日\n喪假", ["假別", "婚假，八日", "喪假"]),
    ],
)
def test_untidy_files(text, shown):
    assert lines(text, "rates.csv") == shown


def test_a_row_with_too_many_values_is_reported():
    assert "row 3" in reading("city,rate\nTainan,900\nTaipei,3,500\nHsinchu,800", "rates.csv").warnings[0]
