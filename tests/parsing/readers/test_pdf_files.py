import io

import pypdf
import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader

from sopdesk.errors import TooLargeError, UnreadableDocumentError
from sopdesk.parsing.readers.pdf import read_pdf
from sopdesk.read_limits import ReadLimits
from tests.parsing.readers.pdf_pages import HEIGHT, WIDTH, Pdf, texts

SENTENCE = "Annual leave is 14 days."


def encrypted(user_password):
    writer, output = pypdf.PdfWriter(clone_from=io.BytesIO(Pdf().text(SENTENCE).data())), io.BytesIO()
    writer.encrypt(user_password, owner_password="owner", algorithm="RC4-128")
    writer.write(output)
    return output.getvalue()


def test_an_owner_password_does_not_stop_reading():
    assert texts(read_pdf(encrypted(""), ReadLimits())) == [SENTENCE]


def test_a_user_password_is_named():
    with pytest.raises(UnreadableDocumentError, match="password"):
        read_pdf(encrypted("secret"), ReadLimits())


@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_a_truncated_file_is_refused(share):
    data = Pdf().text(SENTENCE).page().text("More.").data()
    with pytest.raises(UnreadableDocumentError, match="truncated"):
        read_pdf(data[: int(share * len(data))], ReadLimits())


def test_padding_after_the_end_is_harmless():
    assert texts(read_pdf(Pdf().text(SENTENCE).data() + b"\0" * 5000, ReadLimits())) == [SENTENCE]


@pytest.mark.parametrize(("data", "cause"), [(b"", "not a PDF"), (b"%PDF-1.7\nnonsense\n%%EOF", "damaged")])
def test_what_is_no_pdf_is_refused(data, cause):
    with pytest.raises(UnreadableDocumentError, match=cause):
        read_pdf(data, ReadLimits())


def test_the_page_limit():
    with pytest.raises(TooLargeError, match="3 pages and the limit is 2"):
        read_pdf(Pdf().page().page().page().data(), ReadLimits(pages=2))


def test_a_page_without_text_is_reported():
    reading = Pdf().text(SENTENCE).page().page().text("More.").read()
    assert reading.warnings == ("page 2 has no text that could be read",)


def test_a_file_without_text_is_refused():
    with pytest.raises(UnreadableDocumentError, match="no text"):
        Pdf().page().read()


@pytest.mark.parametrize("text_layer", ["", "2", "ÄêÐÝ¼ÙÊ®ËÄÌì" * 3], ids=["none", "page number", "garbled"])
def test_a_scanned_page_among_text_pages_is_read_by_ocr(text_layer):
    picture = pypdfium2.PdfDocument(Pdf().text(SENTENCE, size=16).data())[0].render(scale=2).to_pil()
    pdf = Pdf().text("Typed page.").page()
    pdf.canvas.drawString(290, 30, text_layer)
    pdf.canvas.drawImage(ImageReader(picture), 0, 0, WIDTH, HEIGHT)
    reading = pdf.read()
    assert [(block.text, block.page) for block in reading.blocks] == [("Typed page.", 1), (SENTENCE, 2)]
    assert reading.warnings == ()


def test_characters_that_a_font_does_not_name_are_reported():
    pdf = Pdf().lines([SENTENCE] * 4).text("年假十四日", y=300)
    # With this encoding the codes are mere numbers of shapes. The lengths stay the same, and so do all offsets.
    data = pdf.data().replace(b"/UniGB-UCS2-H", b"/Identity-H  ").replace(b"(GB1)", b"(XYZ)")
    reading = read_pdf(data, ReadLimits())
    assert set("".join(texts(reading))) == set(SENTENCE)
    assert reading.warnings == ("page 1 has characters that its fonts do not identify",)
