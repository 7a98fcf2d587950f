import pytest

from tests.parsing.readers.pdf_pages import Pdf, tables, texts, wrap

HEADER = ["Grade", "City", "Rate"]


@pytest.mark.parametrize("ruled", [True, False])
def test_rows_stay_rows_and_wrapped_cells_are_joined(ruled):
    rows = [["假别", "日数", "说明"], ["普通伤病假\n（未住院）", "30", "工资折半\n发给"], ["事假", "14", "不给工资"]]
    reading = Pdf().text("Leave is as follows.", y=110).table(rows, ruled=ruled).text("Ask HR.", y=270).read()
    assert tables(reading) == [[[cell.replace("\n", "") for cell in row] for row in rows]]
    assert texts(reading) == ["Leave is as follows.", "Ask HR."]


def test_merged_cells_are_repeated_and_a_two_level_header_becomes_one():
    rows = [["Grade", "Hotel", None], [None, "Taipei", "Other"], ["5", "3,500", "2,800"], [None, "4,000", None]]
    pdf = Pdf().table(rows, merged=[(0, 0, 2, 1), (0, 1, 1, 2), (2, 0, 2, 1), (3, 1, 1, 2)])
    assert tables(pdf.read()) == [
        [["Grade", "Hotel Taipei", "Hotel Other"], ["5", "3,500", "2,800"], ["5", "4,000", "4,000"]]
    ]


def test_a_title_row_is_not_the_header():
    reading = Pdf().table([["Rates", None, None], HEADER, ["5", "Taipei", "3,500"]], merged=[(0, 0, 1, 3)]).read()
    assert (texts(reading), tables(reading)) == (["Rates"], [[HEADER, ["5", "Taipei", "3,500"]]])


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("header_again", [True, False])
def test_a_table_keeps_its_header_on_the_next_page(ruled, header_again):
    first = [["5", "Taipei", "3,500"], ["6", "Taipei", "4,000"]]
    second = [["7", "Tainan", "4,500"], ["8", "Tainan", "5,000"]]
    pdf = Pdf().table([HEADER, *first], y=640, ruled=ruled).text("1", 290, 810).page()
    reading = pdf.table([HEADER] * header_again + second, y=72, ruled=ruled).text("2", 290, 810).read()
    assert tables(reading) == [[HEADER, *first], [HEADER, *second]]
    assert [block.page for block in reading.blocks] == [1, 2]


def test_a_row_and_a_merged_cell_cut_by_the_page_are_mended():
    header = ["Leave", "Days", "Note"]
    pdf = Pdf().table([header, ["Sick", "30", "Half pay for"]], y=680).page()
    pdf.table([["", "", "one year"], [None, "60", "In hospital"]], y=72, merged=[(0, 0, 2, 1)])
    assert tables(pdf.read()) == [
        [header, ["Sick", "30", "Half pay for one year"]],
        [header, ["Sick", "60", "In hospital"]],
    ]


def test_rows_with_no_rules_between_them_stay_rows():
    pdf = Pdf().table([HEADER, ["5\n6", "Taipei\nTainan", "3,500\n4,000"]])
    by_row = Pdf().table([HEADER, ["", "", ""]])
    for index, row in enumerate([["5", "Taipei", "3,500"], ["6", "Tainan", "4,000"]]):
        by_row.table([row], y=166 + 14 * index, ruled=False)
    expected = [[HEADER, ["5", "Taipei", "3,500"], ["6", "Tainan", "4,000"]]]
    assert tables(by_row.read()) == tables(pdf.read()) == expected


def test_clauses_with_a_hanging_indent_inside_a_page_border_are_not_a_table():
    pdf, expected = Pdf(), []
    pdf.canvas.rect(30, 30, 535, 782)
    for index, numeral in enumerate("一二三"):
        text = f"员工请假{numeral}日以上者，应事先以书面叙明理由及日数，遇有急病或紧急事故，得委托他人代办。"
        pdf.text(f"第{numeral}条", y=130 + 32 * index).lines(wrap(text, 30), 150, 130 + 32 * index)
        expected.append(f"第{numeral}条 {text}")
    reading = pdf.read()
    assert (texts(reading), tables(reading)) == (expected, [])


def test_the_title_block_on_every_page_is_kept_once():
    pdf = Pdf()
    for number, text in enumerate(["Book early.", "Keep receipts.", "Claim in a week."], 1):
        pdf.table([["Travel", "HR-012"], ["Rev. B", f"Page {number} of 3"]], y=30, height=20).text(text).page()
    assert texts(pdf.read()) == ["Travel HR-012 Rev. B", "Book early.", "Keep receipts.", "Claim in a week."]


def test_wrapped_rows_with_no_rules_between_them_stay_rows():
    header, rows = ["Leave", "Days", "Note"], [["Annual", "20", "May be\ncarried over"], ["Sick\nleave", "10", "Paid"]]
    pdf = Pdf().table([header]).table([["", "", ""]], y=166, height=72).table(rows, y=166, ruled=False)
    assert tables(pdf.read()) == [[header, ["Annual", "20", "May be carried over"], ["Sick leave", "10", "Paid"]]]
