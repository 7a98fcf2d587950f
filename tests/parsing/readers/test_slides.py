import io
import zipfile

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Heading, Paragraph
from tests.parsing.readers.office_files import RELATIONSHIPS, lines, reading, saved, zipped

BOX = (0, 0, 10**6, 10**6)


def deck(*titles):
    presentation = pptx.Presentation()
    for title in titles:
        presentation.slides.add_slide(presentation.slide_layouts[1]).shapes.title.text = title
    return presentation


def test_titles_bullets_groups_and_notes_carry_their_slide_number():
    presentation = deck("Welcome", "Leave")
    slide = presentation.slides[1]
    slide.placeholders[1].text = "Ask first"
    slide.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "In a group"
    slide.notes_slide.notes_text_frame.text = "Not for interns"
    assert reading(saved(presentation), "a.pptx").blocks == (
        Heading("Welcome", 1, 1),
        Heading("Leave", 1, 2),
        *(Paragraph(text, 2) for text in ("- Ask first", "In a group", "Not for interns")),
    )


def test_tables_and_charts_become_rows():
    presentation = deck("Rates")
    shapes = presentation.slides[0].shapes
    table = shapes.add_table(3, 2, *BOX).table
    for index, text in enumerate(["City", "Rate", "Taipei", "900", "Tainan"]):
        table.cell(*divmod(index, 2)).text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    chart = CategoryChartData(number_format="0%")
    chart.categories = ["2025"]
    chart.add_series("Raise", [0.03])
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, chart)
    rows = [("City", "Rate"), ("Taipei", "900"), ("Tainan", "900"), ("", "Raise"), ("2025", "3%")]
    assert lines(saved(presentation), "a.pptx") == ["# Rates", *rows]


def test_smartart_is_read_in_the_order_of_its_steps():
    with zipfile.ZipFile(io.BytesIO(saved(deck("Steps")))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    frame = f'<p:graphicFrame><relIds xmlns:r="{RELATIONSHIPS}" r:dm="art"/></p:graphicFrame></p:spTree>'
    link = f'<Relationship Id="art" Type="{RELATIONSHIPS}/diagramData" Target="../art.xml"/></Relationships>'
    slide, links = "ppt/slides/slide1.xml", "ppt/slides/_rels/slide1.xml.rels"
    parts[slide] = parts[slide].replace(b"</p:spTree>", frame.encode())
    parts[links] = parts[links].replace(b"</Relationships>", link.encode())
    parts["ppt/art.xml"] = (
        '<model><pt modelId="0" type="doc"/><pt modelId="b"><p><t>Approve</t></p></pt>'
        '<pt modelId="a"><p><t>Apply</t></p></pt>'
        '<cxn srcId="0" destId="b" srcOrd="1"/><cxn srcId="0" destId="a" srcOrd="0"/></model>'
    )
    assert lines(zipped(parts), "a.pptx") == ["# Steps", "- Apply", "- Approve"]


def test_hidden_and_empty_slides_are_reported():
    presentation = deck("Shown", "Draft", "")
    presentation.slides[1].element.set("show", "0")
    result = reading(saved(presentation), "a.pptx")
    assert result.blocks == (Heading("Shown", 1, 1),)
    assert result.warnings == ("hidden slide(s) 2 were left out", "slide(s) 3 have no text")


def test_too_many_slides_are_refused():
    with pytest.raises(UnreadableDocumentError, match="2 slides"):
        reading(saved(deck("a", "b")), "a.pptx", pages=1)


def test_a_text_box_on_the_master_is_kept_once():
    presentation = deck("Leave", "Pay")
    footer = presentation.slides[0].shapes.add_textbox(*BOX)
    footer.text = "Warehouse staff only"
    presentation.slide_master.shapes.element.append(footer.element)
    assert lines(saved(presentation), "a.pptx") == ["# Leave", "Warehouse staff only", "# Pay"]
