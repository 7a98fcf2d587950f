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


def open_group(pdf, label, rows, y, label_at):
    """A box for the group, and no rules between its rows."""
    pdf.table([[""] * (1 + len(rows[0]))], y=y, width=110, height=20 * len(rows))
    pdf.lines(label.split("\n"), 76, y + 14 + 20 * label_at, size=11, pitch=13)
    for index, row in enumerate(rows):
        pdf.table([["", *row]], y=y + 20 * index, width=110, ruled=False)


@pytest.mark.parametrize(
    "rows",
    [
        [["Lead", "800", "45"], ["Clerk", "400", "30"]],
        [["组长", "800", "45"], ["技术员", "300", ""], ["领班", "700", "40"]],
        [["Lead", "Yes", "Director"], ["Clerk", "No", "Manager"]],
    ],
)
@pytest.mark.parametrize(("label", "label_at"), [("North", 0), ("North", 0.5), ("North", 1), ("Head\noffice", 0.2)])
def test_each_row_of_a_group_gets_its_label(rows, label, label_at):
    header = ["Site", "Post", "Day", "Night"]
    pdf = Pdf().table([header], width=110, height=20)
    open_group(pdf, label, rows, 150, label_at)
    open_group(pdf, "South", rows, 150 + 20 * len(rows), label_at)
    assert tables(pdf.read()) == [
        [header, *([site.replace("\n", " "), *row] for site in (label, "South") for row in rows)]
    ]


def test_groups_with_no_rule_between_them_keep_their_own_labels():
    rows = [["North", "Lead", "800"], ["", "Clerk", "400"], ["South", "Lead", "700"], ["", "Clerk", "300"]]
    pdf = Pdf().table([HEADER]).table([[""] * 3], y=166, height=80).table(rows, y=166, height=20, ruled=False)
    assert [row[0] for row in tables(pdf.read())[0]] == ["Grade", "North", "North", "South", "South"]


def test_a_label_halfway_down_its_rows_joins_none_in_a_table_without_rules():
    header, rows = ["Site", "Post", "Pay"], [["Chief", "900"], ["Lead", "700"], ["Clerk", "300"]]
    pdf = Pdf().table([header], ruled=False)
    for y, site in ((150, "North"), (210, "South")):
        pdf.text(site, 76, y + 34, size=11).table([["", *row] for row in rows], y=y, height=20, ruled=False)
    assert tables(pdf.read()) == [[header, *([site, *row] for site in ("North", "South") for row in rows)]]


def test_rows_typed_into_one_cell_get_its_label():
    pdf = Pdf().table([HEADER, ["5", "Taipei\nTainan", "3,500\n2,800"]])
    assert tables(pdf.read()) == [[HEADER, ["5", "Taipei", "3,500"], ["5", "Tainan", "2,800"]]]


@pytest.mark.parametrize(
    "cells",
    [
        ["4,755,78\n5.11", "3,211,00\n0.50"],
        ["2025年\n1月1日", "2026年\n12月31日"],
        ["08:00-\n17:00", "12:00-\n13:00"],
        ["10 days\n14 days", "Paid in full by the\ncompany"],
        ["Ask the manager of\nHuman Resources", "Within a week of\nNew Year"],
    ],
)
def test_a_row_of_wrapped_cells_stays_one(cells):
    assert len(tables(Pdf().table([HEADER, ["Annual", *cells]]).read())[0]) == 2


def test_rules_in_the_first_column_alone_part_the_rows():
    rows = [HEADER, ["5", "", ""], ["6", None, None]]
    values = [["", "Taipei", "3,500"], ["", "Tainan", "2,800"]]
    pdf = Pdf().table(rows, merged=[(1, 1, 2, 1), (1, 2, 2, 1)]).table(values, y=166, ruled=False)
    assert tables(pdf.read()) == [[HEADER, ["5", "Taipei", "3,500"], ["6", "Tainan", "2,800"]]]


@pytest.mark.parametrize("style", ["shaded", "centred", "boxed", "ruled through", "no rules", "centred, no rules"])
@pytest.mark.parametrize("values", [("300", "50"), ("Yes", "No")])
def test_bands_label_the_rows_of_one_table(style, values):
    rows = [["5", "Taipei", values[0]], ["6", "Tainan", values[1]]]
    ruled = "no rules" not in style
    pdf = Pdf().table([HEADER], height=20, ruled=ruled)
    for y, band in ((150, "Staff"), (210, "Summer interns")):
        pdf.fill(72, y, 420, 20, "lightblue").text(band, 265 if "centred" in style else 76, y + 14, size=11)
        if style in ("boxed", "ruled through"):
            pdf.table(
                [["", None, None] if style == "boxed" else [""] * 3],
                y,
                height=20,
                merged=[(0, 0, 1, 3)] * (style == "boxed"),
            )
        pdf.table(rows, y=y + 20, height=20, ruled=ruled)
    expected = [[band, *row] for band in ("Staff", "Summer interns") for row in rows]
    assert tables(pdf.read()) == [[["", *HEADER], *expected]]


@pytest.mark.parametrize("header_again", [True, False])
def test_a_band_holds_on_the_next_page(header_again):
    row = ["5", "Taipei", "300"]
    pdf = Pdf().table([HEADER], y=640, height=20).text("Staff", 76, 674).table([row], y=680, height=20).page()
    pdf.table([HEADER] * header_again + [["6", "Tainan", "200"]], y=100, height=20).page()
    pdf.text("Interns", 76, 84).table([row, row], y=90, height=20)
    assert [row[0] for table in tables(pdf.read()) for row in table[1:]] == ["Staff", "Staff", "Interns", "Interns"]


@pytest.mark.parametrize(
    "second", [[HEADER, ["7", "Hsinchu", "900"]], [["Role", "Site", "Approver"], ["Lead", "North", "CEO"]]]
)
def test_a_caption_between_two_tables_is_no_band(second):
    first = [HEADER, ["5", "Taipei", "3,500"]]
    reading = Pdf().table(first, height=20).text("Others", 76, 184).table(second, y=190, height=20).read()
    assert (texts(reading), tables(reading)) == (["Others"], [first, second])


def test_small_print_below_a_table_stays_before_the_next_page():
    pdf = Pdf().table([HEADER, ["5", "Taipei", "3,500"]], y=640).text("1 Before tax.", y=740, size=8).page()
    assert texts(pdf.text("Ask the people team.").read()) == ["1 Before tax.", "Ask the people team."]
