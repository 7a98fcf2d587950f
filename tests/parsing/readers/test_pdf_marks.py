import io

import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, NumberObject

from sopdesk.parsing.readers.pdf import read_pdf
from sopdesk.read_limits import ReadLimits
from tests.parsing.readers.pdf_pages import HEIGHT, WIDTH, Pdf, tables, texts, wrap


def test_a_struck_figure_does_not_run_into_the_new_one():
    pdf = Pdf().text("Leave:", 72).text("7", 112).text("10 days", 118.7).rule(112, 126.5, 118.7, 126.5)
    assert texts(pdf.read()) == ["Leave: ~~7~~10 days"]


@pytest.mark.parametrize("rule", [(72, 131.5, 114, 131.5), (30, 126.5, 500, 126.5)], ids=["underline", "long rule"])
def test_other_lines_strike_nothing(rule):
    assert texts(Pdf().text("10 days").rule(*rule).read()) == ["10 days"]


def test_text_outside_the_cropped_page_is_left_out():
    pdf = Pdf().text("Left half.").text("Right half.", 400)
    pdf.canvas.setCropBox((0, 0, WIDTH / 2, HEIGHT))
    assert texts(pdf.read()) == ["Left half."]


@pytest.mark.parametrize("spacing", [1.5, 3, 6])
def test_expanded_spacing_cuts_neither_figures_nor_lines(spacing):
    lines = [
        "出差住宿每日上限3,500元，加班加给1.5倍。",
        "请假应于三日前填写假单，经主管核准。",
        "婚假八日，应于结婚之日起三个月内请完。",
    ]
    pdf = Pdf()
    for row, line in enumerate(lines):
        x = 72
        for character in line:
            pdf.text(character, x, 130 + 20 * row)
            x += (pdf.canvas.stringWidth(character) if character.isascii() else 12) + spacing
    assert "".join(texts(pdf.read())) == "".join(lines)


@pytest.mark.parametrize(("rest", "rows"), [("for all staff.", 2), ("Sick leave", 3)])
def test_a_page_break_may_cut_every_cell_of_a_row(rest, rows):
    cut = "Ten days of paid annual\nleave are given each year"
    pdf = Pdf().table([["New", "Old"], [cut, cut]], y=680).page().table([[rest, "for managers."]])
    assert 1 + sum(len(table) - 1 for table in tables(pdf.read())) == rows


def test_tables_that_count_up_with_the_pages_are_no_running_header():
    pdf = Pdf()
    for grade, place in zip("123", ["North", "South", "East"], strict=True):
        pdf.table([["Grade", "Rate"], [grade, "500"]], y=50).text(f"For the {place} office.", y=400).page()
    assert [table[1][0] for table in tables(pdf.read())] == ["1", "2", "3"]


def test_a_second_column_of_one_line_follows_the_first():
    lines = wrap("员工请假应于三日前填写假单，经主管核准后才可离开岗位，" * 6, 16)[:10]
    pdf = Pdf().text(lines[0]).text(lines[-1], 320).lines(lines[1:-1], y=146)
    assert "".join(texts(pdf.read())) == "".join(lines)


def link(pdf, address, left, y, width=50):
    pdf.canvas.linkURL(address, (left, HEIGHT - y - 3, left + width, HEIGHT - y + 11))
    return pdf


def test_the_address_of_a_link_ends_its_paragraph():
    lines = ["To claim the cost of a journey that you made for the company, click here", "and fill in the form."]
    pdf = link(link(Pdf().lines(lines), "https://hr.example/claim", 400, 130), "https://hr.example/claim", 72, 146)
    link(pdf.text("Or run this.", y=200), "javascript:go()", 72, 200)
    link(pdf.text("See hr.example/faq", y=240), "https://hr.example/faq", 72, 240)
    assert texts(pdf.read()) == [" ".join(lines) + " <https://hr.example/claim>", "Or run this.", "See hr.example/faq"]


@pytest.mark.parametrize("ruled", [True, False])
def test_the_address_of_a_link_ends_its_cell(ruled):
    pdf = Pdf().table([["Form", "Where"], ["Leave", "Click here\nto apply"], ["Travel", "Desk"]], ruled=ruled)
    rows = tables(link(pdf, "mailto:hr@example.com", 216, 180).read())[0]
    assert rows[1:] == [["Leave", "Click here to apply <mailto:hr@example.com>"], ["Travel", "Desk"]]


def test_a_linked_heading_keeps_its_name():
    pdf = link(
        Pdf().text("Apply", size=18).text("It takes two days, or at most three.", y=170), "https://a.example", 72, 130
    )
    assert texts(pdf.read())[:2] == ["Apply", "Apply <https://a.example>"]


@pytest.mark.parametrize(
    ("font", "codes"),
    [("ZapfDingbats", "48"), ("Wingdings", "\xfc\xfb"), ("ABCDEF+Wingdings2", "PO"), ("Webdings", "ar")],
)
@pytest.mark.parametrize("encoding", [None, "/WinAnsiEncoding"])
def test_ticks_and_crosses_in_picture_fonts_keep_their_meaning(font, codes, encoding):
    pdf = Pdf().table([["Benefit", "Staff", "Interns"], ["Meals", "", ""]])
    for x, code in zip((220, 360), codes, strict=True):
        pdf.canvas.addLiteral(f"BT /Marks 11 Tf {x} {HEIGHT - 180} Td <{ord(code):02x}> Tj ET")
    writer, output = pypdf.PdfWriter(clone_from=io.BytesIO(pdf.data())), io.BytesIO()
    kind = "/Type1" if font == "ZapfDingbats" else "/TrueType"
    entries = {"/Type": "/Font", "/Subtype": kind, "/BaseFont": f"/{font}", "/Encoding": encoding}
    marks = DictionaryObject({NameObject(key): NameObject(value) for key, value in entries.items() if value})
    marks[NameObject("/FontDescriptor")] = DictionaryObject({NameObject("/Flags"): NumberObject(4)})  # symbolic
    writer.pages[0]["/Resources"]["/Font"][NameObject("/Marks")] = marks
    writer.write(output)
    assert tables(read_pdf(output.getvalue(), ReadLimits()))[0][1] in (["Meals", "✓", "✗"], ["Meals", "✔", "✘"])
