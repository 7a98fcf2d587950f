"""The text of one paragraph, with tracked changes accepted and fields showing their results."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

from sopdesk.parsing.readers.drawing import icon_text
from sopdesk.parsing.readers.inline import linked, raised, struck
from sopdesk.parsing.readers.package import Element, attribute, integer
from sopdesk.parsing.readers.symbols import in_font, is_symbol_font, private_in_font
from sopdesk.parsing.readers.word.colours import Colours
from sopdesk.parsing.readers.word.equation_fields import equation_text
from sopdesk.parsing.readers.word.styles import Styles, is_on, style_of

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ATTACHMENTS = {"txbxContent", "txBody", "relIds", "chart", "pic", "imagedata"}
# What stands before, between and after the operands.
_FORMULA_SIGNS = {"f": ("(", ")/(", ")"), "sSup": ("", "^", ""), "d": ("(", ", ", ")"), "rad": ("", "√(", ")")}
_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_SYMBOL_FIELD = re.compile(r'\s*(\d{1,5})(?:\s+\\f\s*"([^"]*)")?')
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:\\[hnm]\s+|\\[lot]\s+"[^"]*"\s+)*(?:"([^"]*)"|([^\s"\\]+))', re.IGNORECASE)
_LINK_ANCHOR = re.compile(r'\\l\s+"([^"]+)"')


@dataclass
class Content:
    pieces: list[tuple[str, bool]] = field(default_factory=list)  # text, and whether it is struck out
    attachments: list[Element] = field(default_factory=list)  # text boxes, diagrams and notes, to follow the text

    @property
    def text(self) -> str:
        stretches = groupby((piece for piece in self.pieces if piece[0]), key=lambda piece: piece[1])
        return "".join((struck if is_struck else str)("".join(t for t, _ in run)) for is_struck, run in stretches)


@dataclass
class _Field:
    code: str = ""
    shows_result: bool = False


class RunReader:
    def __init__(
        self,
        styles: Styles,
        colours: Colours,
        note_mark: Callable[[Element], str],
        address_of: Callable[[Element], str | None],
        skip_page_numbers: bool,
    ) -> None:
        self._styles, self._colours, self._address_of = styles, colours, address_of
        self._address: str | None = None  # of the link that is being read
        self._note_mark = note_mark
        self._skip_page_numbers = skip_page_numbers
        self._fields: list[_Field] = []  # a field may span paragraphs
        self._numbered = 0

    def read(self, paragraph: Element) -> Content:
        content = Content()
        self._walk(paragraph, style_of(paragraph), content)
        # A field whose code never ends must not hide the rest of the document.
        self._fields = [open_field for open_field in self._fields if open_field.shows_result]
        return content

    def _walk(self, parent: Element, style: str | None, content: Content) -> None:
        for child in parent:
            if child.tag in _UNSEEN or (child.tag == "fldSimple" and self._is_skipped(attribute(child, "instr") or "")):
                continue
            if child.tag == "r":
                self._run(child, style, content)
            elif child.tag in _FORMULA_SIGNS:
                self._formula(child, style, content)
            elif child.tag in ("hyperlink", "fldSimple"):
                outer = self._address
                self._address = self._address_of(child) or _link_address(attribute(child, "instr") or "") or outer
                self._walk(child, style, content)
                self._address = outer
            else:
                self._walk(child, style, content)

    def _formula(self, formula: Element, style: str | None, content: Content) -> None:
        """Without their signs, the parts of a fraction or a power would run together into another number."""
        before, between, after = _FORMULA_SIGNS[formula.tag]
        for index, operand in enumerate(child for child in formula if not child.tag.endswith("Pr")):
            content.pieces.append((between if index else before, False))
            self._walk(operand, style, content)
        content.pieces.append((after, False))

    def _is_skipped(self, code: str) -> bool:
        return self._skip_page_numbers and code.upper().strip().partition(" ")[0] in _PAGE_FIELDS

    def _run(self, run: Element, style: str | None, content: Content) -> None:
        settings = self._styles.run_settings(run, style)
        is_hidden = is_on(settings.get("vanish"))
        is_struck = is_on(settings.get("strike")) or is_on(settings.get("dstrike"))
        for child in run:
            if child.tag == "fldChar":
                text = self._field_boundary(child)
                content.pieces.append(("" if is_hidden else text, is_struck))
            elif child.tag == "instrText" and self._fields:
                self._fields[-1].code += child.text or ""
            elif is_hidden or any(not one.shows_result or self._is_skipped(one.code) for one in self._fields):
                continue
            elif child.tag == "ruby":
                self._walk(child, style, content)
            elif child.tag in ("footnoteReference", "endnoteReference"):
                content.pieces.append((self._note_mark(child), False))
                content.attachments.append(child)
            elif child.tag in ("drawing", "pict", "object"):
                content.attachments += [] if child.find("OLEObject") is not None else _attachments(child)
                content.pieces += [(attribute(art, "string") or "", False) for art in child.iter("textpath")]
                if next(run.iterancestors("tc"), None) is not None and (icon := icon_text(child)):
                    content.pieces.append((self._linked(f" {icon} "), False))
            elif text := _characters(child, settings):
                if text.strip() and self._colours.hides(run, settings):
                    text = " "
                content.pieces.append((text if is_struck else self._linked(text), is_struck and text != "\n"))

    def _linked(self, text: str) -> str:
        for open_field in self._fields:
            text = linked(text, _link_address(open_field.code))
        return linked(text, self._address)

    def _field_boundary(self, boundary: Element) -> str:
        kind = attribute(boundary, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field())
            return _form_value(boundary)
        if self._fields and kind == "separate":
            self._fields[-1].shows_result = True
        elif self._fields:
            ended = self._fields.pop()
            if not ended.shows_result and all(one.shows_result for one in self._fields):
                return self._drawn(ended.code)
        return ""

    def _drawn(self, code: str) -> str:
        """A few fields save no result: Word draws them from their code each time."""
        name, _, rest = code.strip().partition(" ")
        name = name.upper()
        if name == "EQ":
            return equation_text(rest)
        if name == "MACROBUTTON":
            return rest.strip().partition(" ")[2]
        if name == "SYMBOL" and (symbol := _SYMBOL_FIELD.match(rest)):
            return _symbol(int(symbol[1]), symbol[2])
        if name == "AUTONUM":
            self._numbered += 1
            return f"{self._numbered}. "
        return ""


def _link_address(code: str) -> str | None:
    link, anchor = _LINK_FIELD.match(code), _LINK_ANCHOR.search(code)
    return (link[1] or link[2] or "") + (f"#{anchor[1]}" if anchor else "") if link else None


def _characters(element: Element, settings: dict[str, Element]) -> str:
    if element.tag == "sym":
        code = int(attribute(element, "char") or "20", 16)
        return _symbol(code, attribute(element, "font"))
    if element.tag != "t":
        return _CHARACTERS.get(element.tag, "")
    text = (element.text or "").replace("\n", " ")
    font = None
    if (fonts := settings.get("rFonts")) is not None and any(is_symbol_font(str(name)) for name in fonts.values()):
        font = (None if text.isascii() else attribute(fonts, "hAnsi")) or attribute(fonts, "ascii")
        text = in_font(text, font or "")
        font = attribute(fonts, "ascii")
    text = text if text.isascii() else private_in_font(text, font)
    return raised(text) if attribute(settings.get("vertAlign")) == "superscript" else text


def _symbol(code: int, font: str | None) -> str:
    if 0xFF < code < 0xD800:
        return chr(code)
    return private_in_font(chr(0xF000 + (code & 0xFF)), font) if is_symbol_font(font or "") else "•"


def _form_value(field_start: Element) -> str:
    """Check boxes and drop-down lists of older forms keep their value in settings and not in text."""
    if (box := field_start.find("ffData/checkBox")) is not None:
        checked = box.find("checked")
        return "☒" if is_on(box.find("default") if checked is None else checked) else "☐"
    entries = field_start.findall("ffData/ddList/listEntry")
    chosen = integer(field_start.find("ffData/ddList/result")) or 0
    return (attribute(entries[chosen]) or "") if 0 <= chosen < len(entries) else ""


def _attachments(drawing: Element) -> list[Element]:
    return [found for child in drawing for found in ([child] if child.tag in _ATTACHMENTS else _attachments(child))]
