import datetime

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.readers.cell_format import display
from tests.parsing.readers.office_files import lines, reading, saved


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def shown(book):
    return lines(saved(book), "rates.xlsx")


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (886912345678, "General", "886912345678"),
        (42, "00000", "00042"),
        (912345678, "0000-000-000", "0912-345-678"),
        (0.065, "0.0%", "6.5%"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.##", ".5"),
        (1234567.5, '"NT$"#,##0', "NT$1,234,568"),
        (3500, "[$€-407] #,##0.00", "€ 3,500.00"),
        (1250000, '#,##0,"K"', "1,250K"),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
        (-1200, "#,##0;[Red]#,##0", "-1,200"),
        (0, '_-* #,##0_-;-* #,##0_-;_-* "-"??_-;_-@_-', "-"),
        (8, '0"日"', "8日"),
        (8, 'General" days"', "8 days"),
        (1.5, "# ?/?", "1 1/2"),
        (12345, "0.00E+00", "1.23E+04"),
        (45717, "yyyy/m/d", "2025/3/1"),
        (45717, '[$-404]e"年"m"月"d"日";@', "114年3月1日"),
        (45717, "ddd, d mmm yy", "Sat, 1 Mar 25"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (1.5, "[h]:mm", "36:00"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
    ],
)
def test_values_are_shown_as_formatted(value, code, text):
    assert display(value, code) == text


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_a_date_in_the_local_format_is_unambiguous(epoch):
    book = workbook(["Day", "Paid"], [datetime.date(2025, 3, 1), True])
    book.epoch = epoch
    book.active["A2"].number_format = "mm-dd-yy"
    assert shown(book) == [("Day", "Paid"), ("2025-03-01", "TRUE")]


def test_every_sheet_is_read_under_its_name():
    book = workbook(["職等", "上限"], [5, 3500])
    book.active.title = "國內"
    book.create_sheet("國外").append(["實報實銷"])
    assert shown(book) == ["# 國內", ("職等", "上限"), ("5", "3500"), "# 國外", "實報實銷"]


def test_titles_merges_gaps_and_notes():
    book = workbook(
        ["住宿費標準"], ["製表日期：", "2025-01-01"], [], ["職等", "上限", None], [None, "台北", "其他"],
        [5, 3500, 2800], [], [6, 4000], ["註：含早餐。"],
    )  # fmt: skip
    for merged in ("A1:C1", "A4:A5", "B4:C4", "B8:C8"):
        book.active.merge_cells(merged)
    rows = [("職等", "上限 台北", "上限 其他"), ("5", "3500", "2800"), ("6", "4000", "4000")]
    assert shown(book) == ["住宿費標準", "製表日期： | 2025-01-01", *rows, "註：含早餐。"]


def test_a_second_table_on_a_sheet_has_its_own_header():
    book = workbook(["Grade", "Hotel"], [5, 3500], [], ["City", "Meals"], ["Taipei", 600])
    assert [block.rows[0] for block in reading(saved(book), "a.xlsx").blocks] == [("Grade", "Hotel"), ("City", "Meals")]


def test_what_is_hidden_or_not_computed_is_reported():
    book = workbook(["Grade", "Pay", "Secret"], [5, 100, "x"], [6, 200, "y"], [7, "=B2*3", "z"])
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["C"].hidden = True
    old = book.create_sheet("Old")
    old.append(["stale"])
    old.sheet_state = "hidden"
    assert shown(book) == [("Grade", "Pay"), ("5", "100"), ("7", "")]
    warnings = " ".join(reading(saved(book), "a.xlsx").warnings)
    assert all(part in warnings for part in ("1 formula", "1 hidden row", "1 hidden column", "hidden sheet 'Old'"))


def test_rows_behind_a_filter_are_kept():
    book = workbook(["City", "Rate"], ["Taipei", 9], ["Tainan", 7])
    book.active.auto_filter.ref = "A1:B3"
    book.active.auto_filter.add_filter_column(0, ["Taipei"])
    book.active.row_dimensions[3].hidden = True
    assert ("Tainan", "7") in shown(book)


def test_a_stray_far_cell_costs_nothing_but_a_huge_grid_is_refused():
    book = workbook(["a", "b"], [1, 2])
    book.active["XFD1048576"] = "end"
    assert "end" in str(shown(book))
    for n in range(1, 1500):
        book.active.cell(n, n, "x")
    with pytest.raises(UnreadableDocumentError, match="cells"):
        shown(book)


def test_struck_figures_note_marks_and_the_unit_of_a_fraction():
    old, note = TextBlock(InlineFont(strike=True), "7"), TextBlock(InlineFont(vertAlign="superscript"), "1")
    book = openpyxl.Workbook()
    book.active.append(["New", "Old", "Half"])
    book.active.append([CellRichText(old, "10", note), 7, 1.5])
    book.active["B2"].font = Font(strike=True)
    book.active["C2"].number_format = '# ?/?"天"'
    assert lines(saved(book), "a.xlsx")[1] == ("~~7~~10¹", "~~7~~", "1 1/2天")


def test_a_fact_in_a_header_or_footer_is_kept_once():
    book = workbook(["Ten days."])
    book.active.title = "North"
    book.create_sheet("South").append(["Nine days."])
    for sheet in book:
        sheet.oddHeader.center.text, sheet.oddHeader.center.size = "R&&D staff only", 14
        sheet.oddFooter.left.text, sheet.oddFooter.right.text = "Call ext. 4410", "Page &P of &N"
    assert shown(book) == ["# North", "R&D staff only", "Ten days.", "Call ext. 4410", "# South", "Nine days."]
