import pytest
from PIL import Image, ImageDraw
from reportlab.lib.colors import black, navy
from reportlab.lib.utils import ImageReader

from sopdesk.parsing.readers.pdf import visibility
from tests.parsing.readers.pdf_pages import HEIGHT, WIDTH, Pdf, texts

SEEN = "Annual leave is 14 days for every employee. " * 2 + "Ask your manager first, and then tell the people team."
OTHER = "Bonus: 1.5 months."


def page():
    return Pdf().text(SEEN, 20, size=8)


def picture(pdf, colour, box=(60, HEIGHT - 320, 200, 40)):
    pdf.canvas.drawImage(ImageReader(Image.new("RGB", (8, 8), colour)), *box)
    return pdf


def other(pdf, **style):
    return pdf.text(OTHER, y=300, **style)


def colourless(pdf, text=OTHER, y=300):
    pdf.canvas.saveState()
    pdf.canvas.drawString(72, HEIGHT - y, text, mode=3)
    pdf.canvas.restoreState()
    return pdf


def clipped(pdf, paint):
    path = pdf.canvas.beginPath()
    path.rect(300, HEIGHT - 320, 100, 40)
    pdf.canvas.saveState()
    pdf.canvas.clipPath(path, stroke=0)
    paint(pdf).canvas.restoreState()
    return pdf


def on_gradient(pdf):
    pdf.ink("white")
    clipped(pdf, lambda pdf: pdf.canvas.linearGradient(300, 0, 400, 0, (black, navy)) or pdf)
    return pdf.text(OTHER, 300, 300, size=10)


def in_form(pdf, draw):
    pdf.canvas.beginForm("form")
    draw(pdf).canvas.endForm()
    pdf.canvas.doForm("form")
    return pdf


UNSEEN = {
    "white": lambda pdf: other(pdf.ink("white")),
    "nearly white": lambda pdf: other(pdf.ink("#fbfbfb")),
    "white across a rule": lambda pdf: other(pdf.rule(100, 280, 100, 320).ink("white")),
    "white over other text": lambda pdf: pdf.ink("white").text(OTHER),
    "white on a white picture": lambda pdf: other(picture(pdf, "white").ink("white")),
    "white in a form": lambda pdf: in_form(pdf, lambda pdf: other(pdf.ink("white"))),
    "the colour of its fill": lambda pdf: other(pdf.fill(60, 280, 200, 40, "navy").ink("navy")),
    "transparent": lambda pdf: other(pdf.ink("black", 0)),
    "invisible mode": colourless,
    "invisible on a letterhead": lambda pdf: colourless(picture(pdf, "ivory", (0, 0, WIDTH, 700))),
    "tiny": lambda pdf: other(pdf, size=1),
    "whited out": lambda pdf: other(pdf).fill(60, 280, 200, 40, "white"),
    "blacked out": lambda pdf: other(pdf).fill(70, 289, 120, 14, "black"),
    "under a picture": lambda pdf: picture(other(pdf), "red"),
}
VISIBLE = {
    "white on a fill": lambda pdf: other(pdf.fill(60, 280, 200, 40, "navy").ink("white")),
    "white on a translucent fill": lambda pdf: other(pdf.fill(60, 280, 200, 40, "navy", 0.6).ink("white")),
    "white on a picture": lambda pdf: other(picture(pdf, "navy").ink("white")),
    "white on a gradient": on_gradient,
    "pale": lambda pdf: other(pdf.ink("#cccccc")),
    "small": lambda pdf: other(pdf, size=4),
    "highlighted": lambda pdf: other(pdf).fill(60, 280, 200, 40, "yellow", 0.4),
    "beside a clipped fill": lambda pdf: clipped(other(pdf), lambda pdf: pdf.fill(60, 280, 400, 40, "navy")),
}


@pytest.mark.parametrize("draw", UNSEEN.values(), ids=UNSEEN)
def test_text_that_cannot_be_seen_is_not_read(draw, monkeypatch):
    monkeypatch.setattr("sopdesk.parsing.readers.pdf.pages._is_picture", lambda *_, **__: False)
    monkeypatch.setattr("sopdesk.parsing.readers.pictures.MOST_PICTURES", 0)
    assert texts(draw(page()).read()) == [SEEN]


@pytest.mark.parametrize("draw", VISIBLE.values(), ids=VISIBLE)
def test_text_that_can_be_seen_is_read(draw):
    assert texts(draw(page()).read()) == [SEEN, OTHER]


def test_a_figure_that_was_painted_over_gives_way_to_the_new_one():
    pdf = Pdf().text("Leave is 14 days.").fill(118.5, 119, 16, 14, "white").text("10", 120)
    assert texts(pdf.read()) == ["Leave is 10 days."]


def test_text_on_its_own_white_shadow_is_read():
    assert texts(other(other(page().ink("white")).ink("black")).read()) == [SEEN, OTHER]


@pytest.mark.parametrize("behind", [False, True])
def test_the_text_layer_of_a_scan_is_read(behind):
    pdf, lines = Pdf(), [f"Rule {number} applies to every employee of the company." for number in range(5)]
    if behind:
        pdf.lines(lines, pitch=40)
    picture(pdf, "ivory", (0, 0, WIDTH, HEIGHT))
    for index, line in enumerate([] if behind else lines):
        colourless(pdf, line, 130 + 40 * index)
    assert texts(pdf.read()) == lines


def test_the_text_layer_of_a_small_scan_among_typed_text_is_read():
    image = Image.new("RGB", (100, 14), "white")
    ImageDraw.Draw(image).text((0, 1), OTHER, "black")
    pdf = page()
    pdf.canvas.drawImage(ImageReader(image), 72, HEIGHT - 303, 110, 14)
    assert texts(colourless(pdf).read()) == [SEEN, OTHER]


def test_an_ordinary_shaded_page_is_not_drawn(monkeypatch):
    monkeypatch.delattr(visibility, "_Proof")
    pdf = Pdf().fill(0, 0, WIDTH, HEIGHT, "white").text("Rates.").fill(60, 280, 200, 40, "navy")
    assert texts(other(pdf.ink("white")).read()) == ["Rates.", OTHER]
