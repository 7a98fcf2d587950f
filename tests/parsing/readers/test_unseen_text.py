import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.worksheet.table import Table
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR

from tests.parsing.readers.office_files import docx, lines, para, reading, run, saved

INCH = 914_400
WHITE = '<w:color w:val="FFFFFF"/>'
DARK = '<w:shd w:val="clear" w:fill="1F3864"/>'


def page(sheet, body):
    return f"<html><head><style>{sheet}</style></head><body><p>Ten days.</p>{body}</body></html>"


def is_read(data, name):
    return "Secret" in str(lines(data, name))


def warns(data, name):
    return any("white on white" in warning for warning in reading(data, name).warnings)


@pytest.mark.parametrize(
    ("sheet", "body"),
    [
        (".old{display:none}", '<p class="old">Secret</p>'),
        ("#a > span, .b{visibility:hidden}", '<p id="a"><span>Secret</span></p>'),
        (".n{display:block} .n.old{display:none}", '<div class="n old">Secret</div>'),
        ("@media screen{.x{display:none!important}}", '<p class="x" style="display:block">Secret</p>'),
        (".x{position:absolute;left:-9999px}", '<p class="x">Secret</p>'),
        (".x{font-size:0}", '<p class="x"><b>Secret</b></p>'),
        ("p:::x{a;top:0} .x{opacity:0}", '<p class="x">Secret</p>'),
    ],
)
def test_what_a_style_sheet_hides_is_not_read(sheet, body):
    assert lines(page(sheet, body), "a.html") == ["Ten days."]


@pytest.mark.parametrize(
    ("sheet", "body"),
    [
        (".x{color:#FFF}", '<p class="x"><b>Secret</b></p>'),
        ("", '<font color="white">Secret</font>'),
        ("body{background:#222;color:#fff} .x{background:white}", '<p class="x">Secret</p>'),
        ("", '<p style="color: rgb(254, 254, 254)">Secret</p>'),
    ],
)
def test_white_on_white_in_a_page(sheet, body):
    assert lines(page(sheet, body), "a.html") == ["Ten days."]
    assert warns(page(sheet, body), "a.html")


@pytest.mark.parametrize(
    ("sheet", "body"),
    [
        (".x{display:none} p.x{display:block}", '<p class="x">Secret</p>'),
        (".x{display:none} .x.on{display:block}", '<p class="x">Secret</p>'),
        (".q p{display:none} .q:hover p{display:block}", '<div class="q"><p>Secret</p></div>'),
        (".x{display:none} #t:checked ~ #p{display:block}", '<input id="t"><div class="x" id="p">Secret</div>'),
        (".x{display:none}", '<button>Sick leave</button><div class="x">Secret</div>'),
        (".tab-pane{display:none}", '<div class="tab-pane">Secret</div>'),
        ("#x{display:none}", '<div id="x">Secret</div><script>show("x")</script>'),
        (".x{display:none} @media print{.x{display:block}}", '<span class="x">Secret</span>'),
        ("@media screen{.print-only{display:none}}", '<p class="print-only">Secret</p>'),
        ("@media print{.x{display:none}} @media (max-width:9em){.x{display:none}}", '<p class="x">Secret</p>'),
        (".x::after{display:none} html{visibility:hidden}", '<p class="x">Secret</p>'),
        (".x{opacity:0;animation:in 1s forwards}", '<p class="x">Secret</p>'),
        (".x{font-size:0} .x b{font-size:9pt}", '<p class="x"><b>Secret</b></p>'),
        (".x{color:#fff} div{background:navy}", '<div><p class="x">Secret</p></div>'),
        (".x{color:#fff;background:url(a.png);background-color:#fff}", '<p class="x">Secret</p>'),
        (".x{color:#fff;background:var(--brand)}", '<p class="x">Secret</p>'),
        (".x{color:#fff;position:absolute}", '<p class="x">Secret</p>'),
        (".x{color:#fff} b{color:#000}", '<p class="x"><b>Secret</b></p>'),
        ("", '<table><tr bgcolor="#003366"><td><font color="#ffffff">Secret</font></table>'),
        ("", '<link rel="stylesheet" href="site.css"><p style="color:#fff">Secret</p>'),
    ],
)
def test_what_a_reader_can_get_to_see_in_a_page_is_kept(sheet, body):
    assert is_read(page(sheet, body), "a.html")


def in_table(content, table="", cell=""):
    return f"<w:tbl><w:tblPr>{table}</w:tblPr><w:tr><w:tc><w:tcPr>{cell}</w:tcPr>{content}</w:tc></w:tr></w:tbl>"


SECRET = para(run("Secret", WHITE))
STYLES = (
    f'<w:style w:styleId="Pale"><w:rPr>{WHITE}</w:rPr></w:style><w:style w:styleId="Grid"/>'
    f'<w:style w:styleId="Band"><w:pPr>{DARK}</w:pPr></w:style>'
    f'<w:style w:styleId="Blue"><w:tblStylePr><w:tcPr>{DARK}</w:tcPr></w:tblStylePr></w:style>'
)


@pytest.mark.parametrize(
    ("body", "is_seen"),
    [
        (SECRET, False),
        (para(run("Secret", '<w:rStyle w:val="Pale"/>')), False),
        (in_table(SECRET, '<w:tblStyle w:val="Grid"/>'), False),
        (in_table(SECRET, '<w:tblStyle w:val="Blue"/>'), True),
        (in_table(SECRET, cell=DARK), True),
        (para(run("Secret", WHITE), '<w:pStyle w:val="Band"/>'), True),
        (para(run("Secret", WHITE + '<w:highlight w:val="black"/>')), True),
        (para(f"<w:r><w:drawing><w:txbxContent>{SECRET}</w:txbxContent></w:drawing></w:r>"), True),
        (para('<w:r><w:drawing><anchor behindDoc="1"/></w:drawing></w:r>') + SECRET, True),
    ],
    ids=range(9),
)
def test_white_text_in_word(body, is_seen):
    data = docx(para("Ten days.") + body, styles=STYLES)
    assert (is_read(data, "a.docx"), warns(data, "a.docx")) == (is_seen, not is_seen)


@pytest.mark.parametrize("colour", [Color("FFFFFFFF"), Color(theme=0), Color(indexed=9)], ids=range(3))
@pytest.mark.parametrize("ground", ["none", "white", "dark", "table", "condition"])
def test_white_text_in_a_workbook(colour, ground):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["Grade", "Secret"])
    sheet.append(["Clerk", 5])
    sheet["B1"].font = Font(color=colour)
    if ground in ("white", "dark"):
        sheet["B1"].fill = PatternFill("solid", "FFFFFF" if ground == "white" else "1F3864")
    elif ground == "table":
        sheet.add_table(Table(displayName="Rates", ref="A1:B2"))
    elif ground == "condition":
        sheet.conditional_formatting.add("B1:B9", FormulaRule(["TRUE"], fill=PatternFill(bgColor="000000")))
    is_seen = ground not in ("none", "white")
    assert (is_read(saved(book), "a.xlsx"), warns(saved(book), "a.xlsx")) == (is_seen, not is_seen)


def test_a_white_part_of_a_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText("Ten days.", TextBlock(InlineFont(color="FFFFFF"), "Secret"))
    assert lines(saved(book), "a.xlsx") == ["Ten days."]


@pytest.mark.parametrize("by_theme", [False, True])
@pytest.mark.parametrize("ground", ["none", "shape beside", "shape under", "own fill", "slide", "master"])
def test_white_text_on_a_slide(by_theme, ground):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Leave"
    if ground.startswith("shape"):
        slide.shapes.add_shape(1, 0, INCH * (2 if ground == "shape under" else 5), INCH, INCH)
    box = slide.shapes.add_textbox(0, 2 * INCH, INCH, INCH)
    box.text = "Secret"
    colour = box.text_frame.paragraphs[0].runs[0].font.color
    if by_theme:
        colour.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    else:
        colour.rgb = RGBColor(255, 255, 255)
    if owner := {"own fill": box, "slide": slide.background, "master": deck.slide_master.background}.get(ground):
        owner.fill.solid()
        owner.fill.fore_color.rgb = RGBColor(0, 0, 90)
    is_seen = ground not in ("none", "shape beside")
    assert (is_read(saved(deck), "a.pptx"), warns(saved(deck), "a.pptx")) == (is_seen, not is_seen)
