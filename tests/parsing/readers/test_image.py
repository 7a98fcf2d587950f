import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from sopdesk.errors import TooLargeError, UnreadableDocumentError
from sopdesk.parsing.readers import image as image_reader
from sopdesk.parsing.readers.image import read_image
from sopdesk.read_limits import ReadLimits
from tests.parsing.readers.pdf_pages import tables, texts

LINES = ["Annual leave is 14 days.", "Sick leave is 30 days."]
FONT = ImageFont.load_default(28)
EXIF_ORIENTATION = 0x0112


def notice(lines=LINES, mode="RGB", background="white"):
    picture = Image.new(mode, (760, 740), background)
    for index, line in enumerate(lines):
        ImageDraw.Draw(picture).text((60, 200 + 60 * index), line, "black", FONT)
    return picture


def saved(picture, kind="PNG", **options):
    output = io.BytesIO()
    picture.save(output, kind, **options)
    return output.getvalue()


@pytest.mark.parametrize("degrees", [3, 90, 180, 270])
def test_text_is_read_whichever_way_up(degrees):
    picture = notice().rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
    assert texts(read_image(saved(picture), ReadLimits())) == LINES


def test_exif_orientation_is_applied():
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = 5  # mirrored too, which OCR could not undo
    data = saved(notice().transpose(Image.Transpose.TRANSPOSE), "JPEG", exif=exif)
    assert texts(read_image(data, ReadLimits())) == LINES


def test_a_transparent_background_is_white():
    assert texts(read_image(saved(notice(mode="RGBA", background=(0, 0, 0, 0))), ReadLimits())) == LINES


def test_each_tiff_frame_is_a_page():
    data = saved(notice(LINES[:1]), "TIFF", save_all=True, append_images=[notice([]), notice(LINES[1:])])
    reading = read_image(data, ReadLimits())
    assert [(block.text, block.page) for block in reading.blocks] == [(LINES[0], 1), (LINES[1], 3)]
    assert reading.warnings == ("page 2 has no text that could be read",)
    with pytest.raises(TooLargeError, match="3 pages"):
        read_image(data, ReadLimits(pages=2))


def test_a_crooked_ruled_table_keeps_its_rows():
    rows = [["Leave", "Days"], ["Sick leave\nin hospital", "60"], ["Marriage", "8"]]
    picture = notice([])
    draw = ImageDraw.Draw(picture)
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            left, top = 80 + 300 * c, 200 + 100 * r
            draw.rectangle((left, top, left + 300, top + 100), outline="black", width=2)
            draw.text((left + 20, top + 50), cell, "black", FONT, anchor="lm", spacing=10)
    data = saved(picture.rotate(2, Image.Resampling.BICUBIC, fillcolor="white"))
    assert tables(read_image(data, ReadLimits())) == [[[cell.replace("\n", " ") for cell in row] for row in rows]]


def test_the_pixel_limit(monkeypatch):
    monkeypatch.setattr(image_reader, "MOST_PIXELS", 1000)
    with pytest.raises(TooLargeError, match="megapixels"):
        read_image(saved(notice()), ReadLimits())


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_a_truncated_image_is_refused(kind):
    data = saved(notice(), kind)
    with pytest.raises(UnreadableDocumentError, match="truncated"):
        read_image(data[: len(data) // 2], ReadLimits())


def test_an_image_without_text_is_refused():
    with pytest.raises(UnreadableDocumentError, match="no text"):
        read_image(saved(Image.new("L", (2000, 3), "white")), ReadLimits())
