"""Draws a PDF's page. In a process of its own, since PDFium is not safe between threads, or against every file."""

import io
import pickle
import subprocess
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from sopdesk.errors import UnreadableDocumentError

_SECONDS, _LONGEST_SIDE = 20, 1600
_MARKER_PEN = (255, 238, 140)


def page_picture(pdf: bytes, page: int, marked: Sequence[str] = ()) -> bytes:
    """A PNG. Each text in `marked` is highlighted, if the page holds it in one piece."""
    command = (sys.executable, "-P", "-m", __spec__.name)
    try:
        done = subprocess.run(command, input=pickle.dumps((pdf, page, marked)), capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise UnreadableDocumentError(f"Drawing page {page} took over {_SECONDS} s.") from None
    if done.returncode:
        raise UnreadableDocumentError(f"The PDF has no page {page} that can be drawn.")
    return done.stdout


def _draw(pdf: bytes, number: int, marked: Sequence[str]) -> bytes:
    import pypdfium2
    from PIL import Image, ImageChops, ImageDraw

    document = pypdfium2.PdfDocument(pdf)
    document.init_forms()
    page = document[number - 1]
    bitmap = page.render(scale=_LONGEST_SIDE / max(page.get_size()))
    picture, positions = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)
    ink = Image.new("RGB", picture.size, "white")
    for left, bottom, right, top in _boxes(page.get_textpage(), marked):
        (x0, y0), (x1, y1) = positions.to_bitmap(left, top), positions.to_bitmap(right, bottom)
        ImageDraw.Draw(ink).rectangle((min(x0, x1) - 3, min(y0, y1) - 3, max(x0, x1) + 3, max(y0, y1) + 3), _MARKER_PEN)
    output = io.BytesIO()
    ImageChops.multiply(picture, ink).save(output, "PNG", compress_level=3)
    return output.getvalue()


def _boxes(text: Any, marked: Sequence[str]) -> Iterator[tuple[float, float, float, float]]:
    """Only letters and digits are compared, since the reader adds table rules and mends spaces and hyphens."""
    from pypdfium2.raw import FPDFText_GetUnicode

    letters = [(i, each) for i in range(text.count_chars()) for each in _letters(chr(FPDFText_GetUnicode(text, i)))]
    on_page = "".join(each for _, each in letters)
    for wanted in map(_letters, marked):
        if wanted and on_page.count(wanted) == 1:  # marking the wrong one of two would mislead
            start = on_page.index(wanted)
            first, last = letters[start][0], letters[start + len(wanted) - 1][0]
            yield from (text.get_charbox(index, loose=True) for index in range(first, last + 1))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


if __name__ == "__main__":
    sys.stdout.buffer.write(_draw(*pickle.load(sys.stdin.buffer)))
