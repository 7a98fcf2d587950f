import io

import docx
import pptx
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from sopdesk.parsing.readers import pictures
from tests.parsing.readers.office_files import lines, reading, saved
from tests.parsing.readers.pdf_pages import HEIGHT, Pdf, texts

PASTED = "Marriage leave is 8 days."
TYPED = [f"Rule {number} applies to every employee of the company." for number in range(1, 5)]
INCH = 914_400


def picture():
    image, file = Image.new("RGB", (600, 560), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((40, 200), PASTED, "black", ImageFont.load_default(32))
    image.save(file, "PNG")
    file.seek(0)
    return file


def page_with_picture(width=300, top=220):
    pdf = Pdf()
    pdf.canvas.drawImage(ImageReader(picture()), 72, HEIGHT - top - width, width, width)
    return pdf.lines(TYPED).text("Chapter 2", y=560).text("Sick leave is 30 days.", y=600)


def word_file(inches):
    document = docx.Document()
    document.add_picture(picture(), width=inches * INCH)
    return document


def test_a_picture_between_typed_text_is_read_in_its_place():
    found = texts(page_with_picture().read())
    assert " ".join(found) == " ".join([*TYPED, PASTED, "Chapter 2", "Sick leave is 30 days."])


def test_a_logo_and_a_background_get_no_ocr(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PICTURES", 0)
    assert page_with_picture(width=100).read().warnings == ()
    assert page_with_picture(top=100).read().warnings == ()


def test_pictures_past_the_limit_are_reported(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PICTURES", 0)
    assert "1 large picture(s) were not read" in page_with_picture().read().warnings[0]


def test_a_word_file_that_is_only_a_scan_is_read_once():
    document = word_file(inches=5)
    document.add_picture(picture(), width=5 * INCH)
    assert lines(saved(document), "scan.docx") == [PASTED]


@pytest.mark.parametrize(("inches", "warnings"), [(1, 0), (5, 1)])
def test_a_picture_that_cannot_be_decoded_is_reported_if_large(inches, warnings):
    document = word_file(inches)
    document.add_paragraph("Rates")
    next(iter(document.part.package.image_parts))._blob = b"a metafile"
    assert len(reading(saved(document), "rates.docx").warnings) == warnings


def test_a_picture_on_a_slide_is_read():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(picture(), 0, 0, 5 * INCH)
    assert lines(saved(deck), "a.pptx") == [PASTED]


def test_a_picture_cut_into_strips_counts_as_one(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PICTURES", 0)
    pdf = Pdf().lines(TYPED)
    for strip in range(10):
        pdf.canvas.drawImage(ImageReader(picture()), 72, 500 - 25 * strip, 375, 25)
    assert "1 large picture(s)" in pdf.read().warnings[0]
