import io
from pathlib import Path

import docx
import pptx
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from sopdesk.parsing.doubts import doubt, doubtful_pages
from sopdesk.parsing.readers.ocr import turning
from tests.parsing.readers import office_files
from tests.parsing.readers.pdf_pages import tables, texts

LINES = [
    "Moving costs",
    "The company pays up to 4,500 dollars.",
    "Claims are due within 45 days.",
    "Keep each receipt.",
]
FONT = ImageFont.load_default(28)
CHINESE = Path("/usr/share/fonts/opentype/noto/NotoSerifCJK-Regular.ttc")
RED, GREY = (220, 40, 45), (180, 180, 180)
AMOUNT = (60 + round(FONT.getlength("The company pays up to ")), 250)
INCH = 914_400

needs_chinese = pytest.mark.skipif(not CHINESE.exists(), reason="needs the Noto CJK fonts")


def notice(lines=LINES, font=FONT, size=(740, 740)):
    picture = Image.new("RGB", size, "white")
    for index, line in enumerate(lines):
        ImageDraw.Draw(picture).text((60, 200 + 50 * index), line, "black", font)
    return picture


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def read(picture):
    return office_files.reading(saved(picture), "scan.png")


def blotted():
    picture, (x, y) = notice(), AMOUNT
    ImageDraw.Draw(picture).ellipse((x - 4, y - 2, x + 76, y + 38), "black")
    return picture


@pytest.mark.parametrize("colour", [RED, (60, 70, 200)])
def test_print_under_a_seal_is_read_and_red_words_are_kept(colour):
    picture, seal, (x, y) = notice(), notice([]), AMOUNT
    ImageDraw.Draw(picture).text((60, 100), "Northwind Trading", RED, FONT)
    ImageDraw.Draw(picture).text((60, 400), "Late claims get", "black", FONT)
    ImageDraw.Draw(picture).text((60 + FONT.getlength("Late claims get "), 400), "nothing.", RED, FONT)
    draw = ImageDraw.Draw(seal)
    draw.ellipse((x - 60, y - 70, x + 140, y + 130), outline=colour, width=7)
    draw.text((x + 40, y + 25), "HEAD\nOFFICE", colour, FONT.font_variant(size=46), anchor="mm", stroke_width=1)
    reading = read(ImageChops.multiply(picture, seal))
    assert " ".join(texts(reading)) == " ".join(["Northwind Trading", *LINES, "Late claims get nothing."])
    assert reading.warnings == ()


def test_a_watermark_is_kept_once_and_text_of_the_same_grey_is_read():
    picture, mark = notice(), notice([])
    ImageDraw.Draw(picture).text((60, 660), "Interns are not covered.", GREY, FONT)
    for y in range(180, 480, 90):
        ImageDraw.Draw(mark).text((200, y), "INTERNAL USE", GREY, FONT.font_variant(size=44), stroke_width=1)
    reading = read(ImageChops.multiply(picture, mark.rotate(30, Image.Resampling.BICUBIC, fillcolor="white")))
    assert " ".join(texts(reading)) == " ".join([*LINES, "Interns are not covered.", "INTERNAL USE"])
    assert reading.warnings == ()


@pytest.mark.parametrize("degrees", [93, 267])
def test_a_sideways_skewed_page_with_long_lines_keeps_its_order(degrees):
    long = "each claim goes to the finance office with its receipts, and is paid with the next salary."
    lines = ["Moving costs", f"First, {long}", f"Second, {long}"]
    picture = notice(lines, size=(1260, 700)).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white")
    assert " ".join(texts(read(picture))) == " ".join(lines)


@needs_chinese
def test_a_thin_character_at_the_start_of_a_line_is_read(monkeypatch):
    def detect_late(pixels, detect=turning.detect):  # as the detector does on some pages
        return [corners.clip([125, 0]) for corners in detect(pixels)]

    monkeypatch.setattr(turning, "detect", detect_late)
    lines = ["一、加班应事先申请。", "二、加班费每小时三十元。"]
    assert texts(read(notice(lines, ImageFont.truetype(CHINESE, 32, index=2)))) == lines


def test_a_sideways_table_keeps_its_dark_header_and_its_single_figures():
    rows, picture = [["Leave", "Days"], ["Marriage", "7"], ["Moving house", "1"]], notice([])
    draw = ImageDraw.Draw(picture)
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            left, top = 80 + 280 * c, 200 + 60 * r
            draw.rectangle((left, top, left + 280, top + 60), None if r else (40, 80, 150), "black", 2)
            draw.text((left + 20, top + 30), cell, "black" if r else "white", FONT, anchor="lm")
    reading = read(picture.rotate(92, Image.Resampling.BICUBIC, fillcolor="white"))
    assert (tables(reading), reading.warnings) == ([rows], ())


def test_a_line_too_blurred_to_read_is_reported():
    picture, box = notice(), (50, 245, 700, 292)
    picture.paste(picture.crop(box).filter(ImageFilter.GaussianBlur(6)), box)
    assert read(picture).warnings == (doubt(1, "has ink that could not be read"),)


def test_a_smudged_amount_is_reported():
    picture, (x, y) = notice(), AMOUNT
    box = (x - 4, y, x + 76, y + 36)
    picture.paste(picture.crop(box).filter(ImageFilter.GaussianBlur(4)), box)
    assert read(picture).warnings == (doubt(1, "has ink that could not be read"),)


def test_a_figure_that_could_be_another_is_reported():
    picture, (x, y) = notice(), AMOUNT
    ImageDraw.Draw(picture).text((x + FONT.getlength("4,"), y), "9", "black", FONT)
    assert read(picture).warnings == (doubt(1, "has a figure that may have been misread"),)


def test_a_logo_a_photo_a_rule_and_a_signature_are_not_reported():
    picture = notice()
    draw = ImageDraw.Draw(picture)
    draw.ellipse((60, 60, 150, 150), (20, 90, 170))
    draw.line((60, 180, 680, 180), RED, 3)
    draw.line([(80 + 9 * step + 16 * (step % 3), 520 + step * 37 % 45) for step in range(20)], "black", 2, "curve")
    picture.paste(Image.effect_mandelbrot((240, 200), (-2, -1.2, 1, 1.2), 30), (440, 460))
    assert read(picture).warnings == ()


def test_a_blot_in_a_scanned_pdf_names_its_page(monkeypatch):
    data = saved(notice(LINES[2:]), "PDF", save_all=True, append_images=[blotted()])
    monkeypatch.setattr("sopdesk.parsing.readers.pdf.pages.LONGEST_SIDE", 740)
    assert doubtful_pages(office_files.reading(data, "scan.pdf").warnings) == {2}


def test_a_blot_in_a_pasted_picture_names_the_page_that_its_text_has():
    document, deck = docx.Document(), pptx.Presentation()
    document.add_picture(io.BytesIO(saved(blotted())), width=5 * INCH)
    deck.slides.add_slide(deck.slide_layouts[6])
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(saved(blotted())), 0, 0, 5 * INCH)
    for file, name, page in (document, "a.docx", None), (deck, "a.pptx", 2):
        reading = office_files.reading(office_files.saved(file), name)
        assert doubtful_pages(reading.warnings) == {block.page for block in reading.blocks} == {page}
