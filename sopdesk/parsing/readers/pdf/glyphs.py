"""Gathers the characters that PDFium finds on a page into spans."""

import ctypes
import math
import re
from collections import deque
from collections.abc import Set
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from sopdesk.parsing.readers.pdf.lines import JOIN_GAP, WORD_GAP, is_wide
from sopdesk.parsing.readers.pdf.model import BLACK, SLANTED, Box, Colour, Span, turn_box
from sopdesk.parsing.readers.symbols import in_font, is_symbol_font

UNMAPPED = "\ufffd"

# A Latin word is measured by its two ends alone, which makes English pages three times as fast.
_TOKEN = re.compile(r"[A-Za-z]+|[^ \t\r\n\xa0\u2000-\u200b\u3000]")
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|sfbx|-w[6-9]", re.IGNORECASE)
_FORCE_BOLD = 1 << 18
_HYPHENS = dict.fromkeys([0xAD, 0xFFFE], "-")  # PDFium's marks for a hyphen at the end of a line
# The private codes of Word's usual bullets and tick boxes, for a font whose name does not say which it is.
_SYMBOLS = {
    **dict.fromkeys([0xF06C, 0xF06E, 0xF075, 0xF076, 0xF09F, 0xF0A7, 0xF0B2, 0xF0B7, 0xF0D8], "•"),
    **dict.fromkeys([0xF06F, 0xF071, 0xF0A3, 0xF0A8], "□"),
    **{0xF04F: "✗", 0xF050: "✓"},
    **{0xF020: " ", 0xF052: "☑", 0xF0FE: "☑", 0xF0FD: "☒", 0xF0FC: "✓", 0xF0FB: "✗", 0xF0E0: "→", 0xF0E8: "→"},
}
_VERTICAL_FORMS = str.maketrans(
    "︐︑︒︓︔︕︖︵︶︹︺︻︼︽︾︿﹀﹁﹂﹃﹄", "，、。：；！？（）〔〕【】《》〈〉「」『』"
)
_READABLE: dict[int, str | int] = {**_HYPHENS, **_SYMBOLS, **_VERTICAL_FORMS}


class _Style(NamedTuple):
    size: float
    bold: bool
    turn: int
    font: str = ""  # only a picture font is named
    colour: Colour = BLACK


def read_spans(text_page: Any, unseen: Set[int] = frozenset()) -> list[Span]:
    """Spans in the order of drawing. Characters that their font does not identify come as UNMAPPED."""
    glyphs = _Glyphs(text_page, unseen)
    spans: list[Span] = []
    pieces: list[str] = []
    drawn_by, style = b"", _Style(1, False, 0)
    first = end = 0
    left = right = bottom = 0.0
    spacing = deque([0.0], maxlen=3)  # the last gaps between Chinese characters

    for token in _TOKEN.finditer(glyphs.text):
        start, stop = token.span()
        text_object = pdfium.FPDFText_GetTextObject(glyphs.handle, start)
        address = bytes(text_object)
        new_style = style if address == drawn_by else glyphs.style(start, text_object)
        box = glyphs.box(start, new_style.turn)
        if pieces:
            gap = box[0] - right
            spaced = start > end and glyphs.is_typed_space(end, start)
            if is_wide(token[0][0]) and is_wide(glyphs.text[end - 1]):
                spacing.append(gap if 0 < gap < JOIN_GAP * style.size else 0)
            elif gap > 0 and glyphs.is_letter_spacing(end, start, gap / style.size, min(spacing) / style.size):
                gap, right, spaced = 0, box[0], False
            if (
                address == drawn_by
                and -1.1 * style.size < gap < JOIN_GAP * style.size
                and abs(box[3] - bottom) < 0.5 * style.size
            ) or (
                style.turn == new_style.turn == SLANTED
                and math.dist(box[:2], glyphs.box(end - 1, 0)[:2]) < 3 * style.size
            ):
                pieces.append(" " + token[0] if spaced else token[0])
                right, end = (glyphs.box(stop - 1, style.turn) if stop - start > 1 else box)[2], stop
                continue
            spans.append(glyphs.span("".join(pieces) + " " * spaced, first, left, right, style))
        pieces, drawn_by, style, first, end = [token[0]], address, new_style, start, stop
        left, _, right, bottom = box
        if stop - start > 1:
            right = glyphs.box(stop - 1, style.turn)[2]
    if pieces:
        spans.append(glyphs.span("".join(pieces), first, left, right, style))
    return [span for span in spans if span.text.strip()]


class _Glyphs:
    """PDFium's characters by index. The raw calls share their buffers, since they run for every character."""

    def __init__(self, text_page: Any, unseen: Set[int]) -> None:
        self.handle = text_page.raw
        count = text_page.count_chars()
        self.text: str = text_page.get_text_range() if count > 0 else ""
        if len(self.text) != count:  # the quick way leaves out control characters, which shifts the indexes
            self.text = "".join(map(self._character, range(count)))
        self._fonts: dict[bytes, tuple[str, bool]] = {}
        self._blot_out_unmapped()
        if unseen:
            self.text = "".join("\n" if index in unseen else character for index, character in enumerate(self.text))
        self._rect, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._styles: dict[object, _Style] = {}
        self._colour = (ctypes.c_uint * 4)()
        self._colour_parts = [ctypes.byref(ctypes.c_uint.from_buffer(self._colour, 4 * part)) for part in range(4)]

    def _character(self, index: int) -> str:
        code = pdfium.FPDFText_GetUnicode(self.handle, index)
        if code == 2 and pdfium.FPDFText_IsHyphen(self.handle, index):
            return "-"
        return chr(code) if 0 < code <= 0x10FFFF else UNMAPPED

    def _blot_out_unmapped(self) -> None:
        """Where a font does not name its characters, PDFium gives their codes. Only at times are those ASCII."""
        has_error, handle, text = pdfium.FPDFText_HasUnicodeMapError, self.handle, self.text
        unmapped = {index for index in range(len(text)) if has_error(handle, index) == 1 and text[index] != " "}
        for index in list(unmapped):  # a picture font's codes are known
            font, _ = self._font(index, pdfium.FPDFText_GetTextObject(handle, index))
            if font and in_font(text[index], font) != text[index]:
                unmapped.remove(index)
        vowels = sum(text[index] in "aeiou" for index in unmapped)
        is_english = vowels > 0.25 * len(unmapped) and sum(text[i].islower() for i in unmapped) > 2 * vowels
        if unmapped and not is_english:
            self.text = "".join(UNMAPPED if index in unmapped else character for index, character in enumerate(text))

    def box(self, index: int, turn: int) -> Box:
        rect = self._rect
        pdfium.FPDFText_GetLooseCharBox(self.handle, index, rect)
        box = rect.left, -rect.top, rect.right, -rect.bottom
        return turn_box(box, turn) if turn else box

    def is_typed_space(self, start: int, stop: int) -> bool:
        """PDFium also makes up a space at each small gap, which is right between Latin words only."""
        if self.text[start] in "\r\n\u200b":
            return False
        if is_wide(self.text[start - 1]) or is_wide(self.text[stop]):
            return not pdfium.FPDFText_IsGenerated(self.handle, start)
        return True

    def is_letter_spacing(self, start: int, stop: int, gap: float, spacing: float) -> bool:
        """Where Chinese is set a little apart, so are the digits within it, and 3,500 must not become 3 , 5 0 0."""
        ends = self.text[start - 1], self.text[stop]
        if spacing < 0.05 or gap > spacing + WORD_GAP or any(map(str.islower, ends)):
            return False
        return start == stop or (self.text[start] == " " and pdfium.FPDFText_IsGenerated(self.handle, start) == 1)

    def style(self, index: int, text_object: Any) -> _Style:
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self.handle, index, matrix)
        font_size = pdfium.FPDFText_GetFontSize(self.handle, index)
        mode = pdfium.FPDFTextObj_GetTextRenderMode(text_object)
        has_colour = pdfium.FPDFPageObj_GetFillColor(text_object, *self._colour_parts)
        font, bold = self._font(index, text_object)
        key = bytes(matrix)[:16], font_size, mode, has_colour and bytes(self._colour), font, bold  # not the position
        if known := self._styles.get(key):
            return known
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        quarters = math.atan2(-matrix.b, matrix.a) / (math.pi / 2) + (2 if font_size < 0 else 0)
        turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.12 else SLANTED
        size = abs(font_size) * scale
        colour = tuple(self._colour) if has_colour else BLACK
        if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            colour = 0, 0, 0, 0
        style = _Style(round(size, 1), bold or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE, turn, font, colour)
        if 2 < size < 1000:
            return self._styles.setdefault(key, style)
        _, top, _, bottom = self.box(index, turn)  # Type 3 fonts carry a scale of their own
        return style._replace(size=round(bottom - top, 1) if 1 < bottom - top < 1000 else 1)

    def _font(self, index: int, text_object: Any) -> tuple[str, bool]:
        """Its name if it is a picture font, and whether it is bold."""
        font = bytes(pdfium.FPDFTextObj_GetFont(text_object))
        if font not in self._fonts:
            name, flags = ctypes.create_string_buffer(256), ctypes.c_int()
            pdfium.FPDFText_GetFontInfo(self.handle, index, name, len(name), flags)
            bold = bool(_BOLD_FONT.search(name.value) or flags.value & _FORCE_BOLD)
            family = name.value.decode("latin-1")
            self._fonts[font] = family if is_symbol_font(family) else "", bold
        return self._fonts[font]

    def span(self, text: str, first: int, left: float, right: float, style: _Style) -> Span:
        """The height comes from the baseline and the font size, as fonts' own boxes are often far off."""
        pdfium.FPDFText_GetCharOrigin(self.handle, first, self._x, self._y)
        x, y = self._x.value, -self._y.value
        origin, baseline, _, _ = turn_box((x, y, x, y), style.turn)
        left = origin if left < origin < right else left
        box = left, baseline - 0.85 * style.size, max(left, right), baseline + 0.15 * style.size
        if style.turn in (1, 2, 3):
            box = turn_box(box, 4 - style.turn)
        if style.font:
            text = in_font(text, style.font)
        if not text.isascii():
            text = text.translate(_READABLE).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Span(text, *box, style.size, first, style.bold, style.turn, (), style.colour)
