import pytest

from sopdesk.errors import UnreadableDocumentError
from tests.parsing.readers.office_files import NAMESPACES, docx, lines, para, run, zipped


def shown(body, **parts):
    return lines(docx(body, **parts), "rules.docx")


def cell(content, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{content if content.startswith('<') else para(content)}</w:tc>"


def table(*rows):
    cells = ("".join(one if one.startswith("<") else cell(one) for one in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(result)}{end}"


def test_tracked_changes_are_accepted_and_hidden_text_is_left_out():
    changes = f"<w:del><w:r><w:delText>7</w:delText></w:r></w:del><w:ins>{run('10')}</w:ins>"
    moves = f"<w:moveFrom>{run('舊')}</w:moveFrom><w:moveTo>{run('。')}</w:moveTo>"
    hidden = run("草稿", "<w:vanish/>") + run("內部", '<w:rStyle w:val="Secret"/>')
    styles = '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    body = para(run("特休") + changes + run("日", '<w:vanish w:val="0"/>') + hidden + moves)
    assert shown(body, styles=styles) == ["特休10日。"]


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    assert shown(para("婚假", "<w:rPr><w:del/></w:rPr>") + para("八日")) == ["婚假八日"]


def test_struck_and_raised_digits_do_not_run_into_their_neighbours():
    body = para(run("7", "<w:strike/>") + run("10") + run("2", '<w:vertAlign w:val="superscript"/>'))
    assert shown(body) == ["~~7~~10²"]


def test_links_controls_and_fields_show_their_text():
    control = f"<w:sdt><w:sdtPr><w:alias w:val='x'/></w:sdtPr><w:sdtContent>{run(' by May')}</w:sdtContent></w:sdt>"
    inline = para(f"<w:hyperlink>{run('Send ')}</w:hyperlink>" + field("REF _Ref1", "form 3") + control)
    assert shown(f"<w:sdt><w:sdtContent>{inline}</w:sdtContent></w:sdt>") == ["Send form 3 by May"]


def test_a_manual_line_break_begins_a_paragraph():
    assert shown(para("<w:r><w:t>一、事假</w:t><w:br/><w:t>二、病假</w:t></w:r>")) == ["一、事假", "二、病假"]


def test_a_text_box_saved_in_two_forms_is_read_once():
    box = f"<w:txbxContent>{para('Call security')}</w:txbxContent>"
    forms = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    body = para(run("In a fire:") + f"<w:r><mc:AlternateContent>{forms}</mc:AlternateContent></w:r>")
    assert shown(body) == ["In a fire:", "Call security"]


def test_a_footnote_follows_the_paragraph_that_cites_it():
    body = para(run("Ten days") + '<w:r><w:footnoteReference w:id="5"/></w:r>') + para("Next")
    notes = f'<w:footnote w:id="5">{para("Not for interns.")}</w:footnote>'
    assert shown(body, footnotes=notes) == ["Ten days[1]", "[1] Not for interns.", "Next"]


def test_headings_come_from_styles_and_outline_levels():
    styles = (
        '<w:style w:styleId="2"><w:name w:val="heading 2"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
        '<w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="2"/></w:style>'
    )
    body = para("A", '<w:outlineLvl w:val="0"/>') + para("B", '<w:pStyle w:val="2"/>')
    body += para("C", '<w:pStyle w:val="Own"/>') + para("D", '<w:pStyle w:val="2"/><w:outlineLvl w:val="9"/>')
    assert shown(body, styles=styles) == ["# A", "## B", "## C", "D"]


def test_a_version_in_the_footer_is_kept_once_without_the_page_number():
    section = '<w:sectPr><w:headerReference r:id="header"/><w:footerReference r:id="footer"/></w:sectPr>'
    footer = para("版次 3.1") + para(run("第") + field("PAGE \\* MERGEFORMAT", "4") + run("頁"))
    body = para("請假辦法", section) + para("內文") + section
    assert shown(body, header=para("請假辦法"), footer=footer) == ["請假辦法", "內文", "版次 3.1"]


def test_merged_cells_repeat_and_equal_neighbours_stay():
    down, across = cell("喪假", '<w:vMerge w:val="restart"/>'), cell("8日", '<w:gridSpan w:val="2"/>')
    body = table(
        ["假別", "親屬", "正職", "兼職"], [down, "父母", across], [cell("", "<w:vMerge/>"), "手足", "3日", "3日"]
    )
    assert shown(body) == [
        ("假別", "親屬", "正職", "兼職"),
        ("喪假", "父母", "8日", "8日"),
        ("喪假", "手足", "3日", "3日"),
    ]


def test_a_nested_table_stays_in_its_row_and_a_deleted_row_goes():
    inner = cell(table(["City", "Rate"], ["Taipei", "3,500"]))
    body = table(["Item", "Limit"], ["Hotel", inner], ["<w:trPr><w:del/></w:trPr>", "Taxi", "500"])
    assert shown(body) == [("Item", "Limit"), ("Hotel", "City / Rate; Taipei / 3,500")]


def test_a_frame_of_one_cell_gives_its_paragraphs():
    assert shown(table([cell(para("Scope", '<w:outlineLvl w:val="0"/>') + para("All staff"))])) == [
        "# Scope",
        "All staff",
    ]


def test_inserted_html_is_read():
    assert shown('<w:altChunk r:id="aFChunk"/>', aFChunk="<html><p>Exported text</p></html>") == ["Exported text"]


def test_tables_nested_too_deep_are_refused():
    with pytest.raises(UnreadableDocumentError, match="nested"):
        shown("<w:tbl><w:tr><w:tc>" * 100 + para("x") + "</w:tc></w:tr></w:tbl>" * 100)


def test_an_entity_cannot_pull_in_a_file(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("salary")
    xml = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><w:document {NAMESPACES}>{para("a&e;b")}</w:document>'
    assert lines(zipped({"word/document.xml": xml}), "a.docx") == ["ab"]


def test_a_table_of_contents_is_left_out():
    entry = para(run("Leave") + field("PAGEREF _Toc1", "3"), '<w:pStyle w:val="T"/>')
    styles = '<w:style w:styleId="T"><w:name w:val="toc 1"/></w:style>'
    assert shown(entry + para("Leave"), styles=styles) == ["Leave"]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (r" eq \o\ac(○,1)", "（1）"),
        (r'EQ \* jc2 \* "Font:SimSun" \* hps10 \o\ad(\s\up 9(hūn),婚)', "婚"),
        (r"EQ \f(1,2)", "1/2"),
        (r'SYMBOL 179 \f "Symbol" \s 10', "≥"),
        ("MACROBUTTON NoMacro Ten days", "Ten days"),
        ("AUTONUM", "1."),
    ],
)
def test_a_field_without_a_saved_result_is_drawn_from_its_code(code, text):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end"))
    assert shown(para(f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{end}")) == [text]


def test_several_symbols_in_one_run():
    assert shown(para(run("\uf0b3\uf033", '<w:rFonts w:ascii="Symbol"/>'))) == ["≥3"]


def test_shapes_pasted_from_slides_keep_their_text():
    shape = f"<lockedCanvas><sp><txSp><txBody>{para('主管核准')}</txBody></txSp></sp></lockedCanvas>"
    assert shown(para(f"<w:r><w:drawing>{shape}</w:drawing></w:r>")) == ["主管核准"]
