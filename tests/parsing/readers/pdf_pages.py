"""Draws small PDFs for the tests. Positions are in points from the top left of an A4 page."""

import io

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from sopdesk.parsing.blocks import Table
from sopdesk.parsing.readers.pdf import read_pdf
from sopdesk.read_limits import ReadLimits

WIDTH, HEIGHT = 595, 842
CHINESE = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(CHINESE))


class Pdf:
    def __init__(self):
        self._buffer = io.BytesIO()
        self.canvas = Canvas(self._buffer, pagesize=(WIDTH, HEIGHT))

    def text(self, text, x=72, y=130, size=12, bold=False):
        latin = "Helvetica-Bold" if bold else "Helvetica"
        self.canvas.setFont(latin if text.isascii() else CHINESE, size)
        self.canvas.drawString(x, HEIGHT - y, text)
        return self

    def lines(self, lines, x=72, y=130, size=12, pitch=16):
        for index, line in enumerate(lines):
            self.text(line, x, y + index * pitch, size)
        return self

    def rule(self, x1, y1, x2, y2):
        self.canvas.line(x1, HEIGHT - y1, x2, HEIGHT - y2)
        return self

    def fill(self, left, top, width, height, colour, alpha=1):
        self.canvas.saveState()
        self.canvas.setFillColor(colour, alpha)
        self.canvas.rect(left, HEIGHT - top - height, width, height, stroke=0, fill=1)
        self.canvas.restoreState()
        return self

    def ink(self, colour, alpha=1):
        self.canvas.setFillColor(colour, alpha)
        return self

    def table(self, rows, y=130, width=140, height=36, ruled=True, merged=()):
        """A cell breaks its lines at \\n. `merged` holds (row, column, rows, columns) for each merged cell."""
        sizes = {(row, column): (down, across) for row, column, down, across in merged}
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                if cell is None:
                    continue
                left, top = 72 + c * width, y + r * height
                down, across = sizes.get((r, c), (1, 1))
                self.lines(cell.split("\n"), left + 4, top + 14, size=11, pitch=14)
                if ruled:
                    self.canvas.rect(left, HEIGHT - top - down * height, across * width, down * height)
        return self

    def page(self):
        self.canvas.showPage()
        return self

    def data(self):
        self.canvas.save()
        return self._buffer.getvalue()

    def read(self):
        return read_pdf(self.data(), ReadLimits())


def texts(reading):
    return [block.text for block in reading.blocks if not isinstance(block, Table)]


def tables(reading):
    return [[list(row) for row in block.rows] for block in reading.blocks if isinstance(block, Table)]


def wrap(text, length=36):
    return [text[start : start + length] for start in range(0, len(text), length)]
