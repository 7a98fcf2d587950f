import io

import docx as python_docx
import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from PIL import Image

from sopdesk.parsing.readers.symbols import in_font
from tests.parsing.readers.office_files import docx, lines, para, run, saved

FORM = "https://forms.example.com/leave"
INCH = 914_400


def picture():
    Image.new("RGB", (8, 8)).save(data := io.BytesIO(), "PNG")
    return data


def slide_of(deck):
    return deck.slides.add_slide(deck.slide_layouts[6])


@pytest.mark.parametrize(
    ("text", "font", "shown"),
    [
        ("ü û þ ¨", "Wingdings", "✓ ✗ ☑ ☐"),
        ("PO\uf052", "ABCDEF+Wingdings2", "✓✗☑"),
        ("a r", "Webdings,Bold", "✓ ✗"),
        ("48", "ZapfDingbatsITC", "✓✗"),
        ("ü適用", "Wingdings-Regular", "✓適用"),
        ("Approved", "Wingdings", "Approved"),
        ("Müller \uf0fc", "Segoe UI Symbol", "Müller \uf0fc"),
    ],
)
def test_picture_fonts(text, font, shown):
    assert in_font(text, font) == shown


def test_ticks_in_a_workbook():
    book = openpyxl.Workbook()
    book.active.append(["Plan", "Staff", "Intern"])
    book.active.append(["ü", "ü", CellRichText(TextBlock(InlineFont(rFont="Wingdings 2"), "O"), " Opt in")])
    book.active["B2"].font = Font(name="Wingdings")
    assert lines(saved(book), "a.xlsx")[1] == ("ü", "✓", "✗ Opt in")


def test_ticks_in_word():
    styles = (
        '<w:style w:styleId="Tick"><w:rPr><w:rFonts w:ascii="Wingdings 2" w:hAnsi="Wingdings 2"/></w:rPr></w:style>'
    )
    body = run("ü", '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>') + run("P")
    body += run("O", '<w:rStyle w:val="Tick"/><w:rFonts w:hint="eastAsia"/>')
    body += '<w:r><w:sym w:font="Webdings" w:char="F061"/></w:r>'
    assert lines(docx(para(body), styles=styles), "a.docx") == ["✓P✗✓"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<font face="Wingdings">ü</font>', "✓"),
        ("<span style=\"font-family:'Wingdings 2', serif\">O</span>", "✗"),
        ('<style>.t{font-family:Webdings}</style><b class="t">a</b>', "✓"),
        ('<style>.y::before{content:"\\2713"}</style><b class="y"></b>', "✓"),
        ('<img src="a.png" alt="適用">', "適用"),
        ('<img src="icons/check_green.png">', "✓"),
        ('<img src="a.svg" alt="(error)">', "✗"),
        ('<img src="a.png" alt="IMG_1.png">', ""),
        ('<img src="a.png" alt="A team photo" width="600">', ""),
        ("<svg><title>Covered</title><path/></svg>", "Covered"),
        ('<svg><use href="#check"/></svg>', "✓"),
        ('<span role="img" aria-label="Not covered"></span>', "Not covered"),
        ('<i title="Yes"></i>', "Yes"),
        ('<i class="fa-solid fa-circle-xmark"></i> after 1 year', "✗ after 1 year"),
        ('<i class="bi bi-check-lg" aria-hidden="true"></i><span class="sr-only">Yes</span>', "✓"),
        ('<svg></svg><span class="sr-only">Included</span>', "Included"),
        ('<span class="material-icons">close</span>', "✗"),
        ('<span title="Per night">900</span><i class="fa fa-user"></i>', "900"),
        ('<a href="/f"><img src="p.png" alt="PDF">Form</a>', "Form"),
    ],
)
def test_icons_in_a_page(markup, text):
    page = f"<table><tr><th>Plan<th>Staff<tr><td>Dental<td>{markup}<tr><td>Gym<td>1</table>"
    assert lines(page, "a.html")[1] == ("Dental", text)


def test_a_logo_in_a_layout_table_is_no_icon():
    page = '<table><tr><td><img src="a.png" alt="Acme"><tr><td>Ten days.</table>'
    assert lines(page, "a.html") == ["Ten days."]


def test_icons_in_word_cells():
    document = python_docx.Document()
    table = document.add_table(2, 3)
    for index, text in enumerate(["Plan", "Staff", "Intern", "Dental"]):
        table.cell(*divmod(index, 3)).text = text
    for column, label in ((1, "Checkmark with solid fill"), (2, "Not covered")):
        shape = table.cell(1, column).paragraphs[0].add_run().add_picture(picture(), INCH // 5)
        shape._inline.docPr.set("descr", label)
    assert lines(saved(document), "a.docx")[1] == ("Dental", "✓", "Not covered")


def test_ticks_and_icons_in_a_slides_table():
    shapes = slide_of(deck := pptx.Presentation()).shapes
    table = shapes.add_table(2, 3, INCH, INCH, 3 * INCH, INCH).table
    for index, text in enumerate(["Plan", "Staff", "Intern", "Dental", "ü"]):
        table.cell(*divmod(index, 3)).text = text
    table.cell(1, 1).text_frame.paragraphs[0].runs[0].font.name = "Wingdings"
    for left, label in ((3.4, "No"), (6, "Logo")):
        icon = shapes.add_picture(picture(), int(left * INCH), int(1.6 * INCH), INCH // 4)
        icon.element.nvPicPr.cNvPr.set("descr", label)
    assert lines(saved(deck), "a.pptx") == [("Plan", "Staff", "Intern"), ("Dental", "✓", "No")]


def test_links_in_word():
    document = python_docx.Document()
    for style, address in ((None, FORM), (None, "file:///c:/form.doc"), ("Heading 1", FORM)):
        paragraph = document.add_paragraph("Click ", style)
        link = python_docx.oxml.OxmlElement("w:hyperlink")
        link.set(python_docx.oxml.ns.qn("r:id"), document.part.relate_to(address, "hyperlink", is_external=True))
        link.append(paragraph.add_run("here").element)
        paragraph._p.append(link)
        paragraph.add_run(" now")
    assert lines(saved(document), "a.docx") == [f"Click here now <{FORM}>", "Click here now", "# Click here now"]


def test_link_fields_in_word():
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    code = f'<w:r><w:instrText> HYPERLINK "{FORM}" \\l "sick" \\o "Tip"</w:instrText></w:r>'
    body = para(begin + code + separate + run("Ap") + run("ply") + end + run(" first."))
    body += para(f"<w:fldSimple w:instr='HYPERLINK mailto:hr@example.com'>{run('Ask')}</w:fldSimple>")
    body += para(f"<w:fldSimple w:instr='HYPERLINK \\l \"top\"'>{run('Back')}</w:fldSimple>")
    assert lines(docx(body), "a.docx") == [f"Apply first. <{FORM}#sick>", "Ask <mailto:hr@example.com>", "Back"]


def test_links_in_a_workbook():
    book = openpyxl.Workbook()
    for row in (["Form", "Link"], ["a", "Open"], ["b", f'=HYPERLINK("{FORM}/"&A3,"Open")']):
        book.active.append(row)
    book.active["B2"].hyperlink = FORM
    assert lines(saved(book), "a.xlsx") == [("Form", "Link"), ("a", f"Open <{FORM}>"), ("b", f"Open <{FORM}/b>")]


def test_links_on_a_slide():
    shapes = slide_of(deck := pptx.Presentation()).shapes
    text, button = shapes.add_textbox(0, 0, INCH, INCH), shapes.add_textbox(0, INCH, INCH, INCH)
    text.text, button.text = "Apply", "Ask"
    text.text_frame.paragraphs[0].runs[0].hyperlink.address = FORM
    text.text_frame.paragraphs[0].add_run().text = " first."
    button.click_action.hyperlink.address = "mailto:hr@example.com"
    assert lines(saved(deck), "a.pptx") == [f"Apply first. <{FORM}>", "Ask <mailto:hr@example.com>"]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (f'<p>Click <a href="{FORM}"><b>here</b></a> now.<br>Then wait.', [f"Click here now. <{FORM}>", "Then wait."]),
        (f'<p>請按<a href="{FORM}">這裡</a>\n  申請', [f"請按這裡申請 <{FORM}>"]),
        (f'See<a href="{FORM}"><div>the form</div></a>', ["See", f"the form <{FORM}>"]),
        (f'<h2><a href="{FORM}">Leave</a></h2><a href="{FORM}">{FORM}</a>', ["## Leave", FORM]),
        ('<p><a href="javascript:go()">Go</a> or <a href="/x">stay</a>', ["Go or stay"]),
        (f'<nav><a href="{FORM}">Home</a></nav><p>Ten days.', ["Ten days."]),
    ],
)
def test_links_in_a_page(markup, shown):
    assert lines(f"<html>{markup}", "a.html") == shown
