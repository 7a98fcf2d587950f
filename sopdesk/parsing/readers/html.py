"""Web pages, as a browser shows their body."""

import re
from dataclasses import replace

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Heading, Paragraph, Reading
from sopdesk.parsing.readers.counters import format_counter
from sopdesk.parsing.readers.encoding import decode
from sopdesk.parsing.readers.grid import EMPTY, Cell, check_size, one_line, table_blocks
from sopdesk.parsing.readers.html_clutter import label_tab_panels, remove_menus, remove_unseen
from sopdesk.parsing.readers.html_icons import mark_icons, spell_icons
from sopdesk.parsing.readers.html_looks import apply_styles
from sopdesk.parsing.readers.inline import linked, raised, struck, with_links
from sopdesk.parsing.readers.text import text_blocks
from sopdesk.parsing.readers.white_text import white_text_warnings
from sopdesk.text.addresses import without_addresses
from sopdesk.text.fold import HAN

MAX_NESTING = 200
_TOO_DEEP = "boolean(" + "/*" * (MAX_NESTING + 1) + ")"
_DECLARED = re.compile(rb"""(?:charset|encoding)\s{0,3}=\s{0,3}["']?([\w-]{1,30})""", re.IGNORECASE)
# The parser drops what follows </html> and takes <noframes> for plain text, and Word wraps list numbers in <![if …]>.
_PARSER_TRAPS = re.compile(
    r"</(?:body|html)\s{0,9}>|</?noframes>|<\?xml[^>]{0,200}>|<!\[(?:end)?if[^>]{0,80}>|\x00", re.IGNORECASE
)
# The parser lets these through, but lxml refuses to move text that holds them.
_CONTROLS = bytes(32 if code < 32 and code not in b"\t\n\r" else code for code in range(256))
_FONT_TAG = re.compile(r"</?font\b[^<>]{0,200}>", re.IGNORECASE)
_SOURCE_WRAP = re.compile(rf"(?<=[{HAN}，。、；：])(\x02[^\x02\x03]*\x03)?[ \t]*\n\s*(?=[{HAN}，。、；：])")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "dialog"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "main"),
    *("nav", "p", "section", "summary", "tr", "td", "th", "li", "button"),
}
_LIST_TYPES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LIST_STYLES = {
    **dict.fromkeys(("lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("cjk-ideographic", "trad-chinese-informal", "simp-chinese-informal"), "chineseCounting"),
    "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman",
    "trad-chinese-formal": "ideographLegalTraditional",
    "simp-chinese-formal": "chineseLegalSimplified",
    "none": "none",
}


def read_html(data: bytes, charset: str | None = None) -> Reading:
    declared = _DECLARED.search(data[:4096])
    decoded = decode(data, charset or (declared[1].decode() if declared else None))
    root = _parse(decoded.text)
    title = " ".join((root.findtext("head/title") or "").split())
    white_pieces = _keep_what_shows(root, is_whole_page=True)
    label_tab_panels(root)
    remove_menus(root)
    return Reading(tuple(_blocks_in(root)), title or None, (*decoded.warnings, *white_text_warnings(white_pieces)))


def fragment_blocks(markup: str) -> list[Block]:
    """For markup that is all content and has no menus."""
    root = _parse(markup)
    _keep_what_shows(root, is_whole_page=False)
    return _blocks_in(root)


def _keep_what_shows(root: HtmlElement, is_whole_page: bool) -> int:
    """Gives the number of white pieces of text that it removed."""
    white_pieces = apply_styles(root, is_whole_page)
    mark_icons(root)
    _strip_unstyled(root)
    remove_unseen(root)
    return white_pieces


def _parse(markup: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Old pages never close their formatting tags, so each line nests deeper than the last.
    unclosed = sum(-1 if tag[1] == "/" else 1 for tag in _FONT_TAG.findall(markup))
    if unclosed > MAX_NESTING and not re.search("<font[^>]{0,200}style", markup, re.IGNORECASE):
        markup = _FONT_TAG.sub("", markup)
    root = etree.fromstring(_PARSER_TRAPS.sub("", markup).encode(errors="replace").translate(_CONTROLS) + b" ", parser)
    if root is None:
        return lxml.html.Element("html")
    if root.xpath(_TOO_DEEP):
        _strip_unstyled(root)
        if root.xpath(_TOO_DEEP) or any("depth" in error.message for error in parser.error_log):
            raise UnreadableDocumentError(f"its elements are nested more than {MAX_NESTING} levels deep")
    return root


def _strip_unstyled(root: HtmlElement) -> None:
    for element in list(root.iter("font", "b", "i", "u", "span")):
        if not {"style", "class", "hidden"} & set(element.keys()):
            element.tag = "unstyled"
    etree.strip_tags(root, "unstyled")


def _blocks_in(element: HtmlElement) -> list[Block]:
    flow = _Flow()
    flow.add_content(element)
    flow.end_line()
    return flow.blocks


class _Flow:
    """Gathers inline text into a line until a block ends it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._line: list[str] = []
        self._address: str | None = None  # of the link that is being read

    def end_line(self) -> None:
        text = "".join(self._line)
        if text := " ".join((_SOURCE_WRAP.sub(r"\1", text) if "\n" in text else text).split()):
            self.blocks.append(Paragraph(with_links(text)))
        self._line.clear()

    def add_content(self, element: HtmlElement) -> None:
        outer = self._address
        if element.tag == "a":
            self._address = element.get("href")
        address, text = self._address, element.text or ""
        self._line.append(linked(text, address) if address else text)
        for child in element:
            self._add(child)
            self._line.append(linked(child.tail or "", address) if address else child.tail or "")
        self._address = outer

    def _add(self, element: HtmlElement) -> None:
        if (blocks := _structure(element)) is not None:
            self.end_line()
            self.blocks += blocks
        elif element.tag in _BLOCKS:
            self.end_line()
            self.add_content(element)
            self.end_line()
        elif element.tag == "sup":
            self._line.append(raised(element.text_content()))
        elif element.tag in ("s", "strike") or "line-through" in element.get("style", ""):
            self._line.append(struck(without_addresses(one_line(_blocks_in(element)))))
        elif element.tag == "input" and element.get("type") in ("checkbox", "radio"):
            self._line.append("☐" if element.get("checked") is None else "☒")
        elif element.tag == "input" and element.get("type", "text") in ("text", "number", "date"):
            self._line.append(f" {element.get('value', '')} ")
        else:
            self.add_content(element)


def _structure(element: HtmlElement) -> list[Block] | None:
    if element.tag in _HEADINGS or element.get("role") == "heading":
        blocks = _blocks_in(element)
        if (
            len(text := without_addresses(one_line(blocks))) > 200
        ):  # an unclosed heading, or one used for its large type
            return blocks
        return [Heading(text, _HEADINGS.get(element.tag) or _number(element, "aria-level", 2))] if text else []
    if element.tag in ("ul", "ol"):
        return _list_blocks(element)
    if element.tag == "table":
        return _table_blocks(element)
    if element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.tail = "\n" + (line_break.tail or "")
        return text_blocks(element.text_content())
    return None


def _number(element: HtmlElement, name: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", element.get(name, ""))
    return int(digits[1]) if digits else default


def _list_blocks(element: HtmlElement) -> list[Block]:
    css = re.search(r"list-style(?:-type)?\s?:\s*([\w-]+)", element.get("style", ""))
    style = _LIST_STYLES.get(css[1] if css else "") or _LIST_TYPES.get(element.get("type", ""), "decimal")
    step = 1 if element.get("reversed") is None else -1
    number = _number(element, "start", 1 if step == 1 else len(element.findall("li"))) - step
    blocks = _loose_text(element.text)
    for child in element:
        own = _structure(child) or _blocks_in(child)
        if child.tag == "li":
            number = _number(child, "value", number + step)
            label = format_counter(number, style)
            marker = "- " if element.tag == "ul" else label and label + (". " if label.isascii() else "、")
            if own and (isinstance(first := own[0], Paragraph) or (isinstance(first, Heading) and element.tag == "ol")):
                is_marked = element.tag == "ul" and first.text.startswith("- ")
                own[0] = first if is_marked else replace(first, text=marker + first.text)
        blocks += own + _loose_text(child.tail)
    return blocks


def _loose_text(text: str | None) -> list[Block]:
    return [Paragraph(" ".join(text.split()))] if text and text.strip() else []


def _table_blocks(table: HtmlElement) -> list[Block]:
    rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]
    rows.sort(key=lambda row: {"thead": 0, "tfoot": 2}.get(row.getparent().tag, 1))
    cells = [[cell for cell in row.iter("td", "th") if next(cell.iterancestors("tr")) is row] for row in rows]
    if not any(cells) or _is_layout(table, cells):
        return _blocks_in(table)
    if len(rows) > 1 and max(map(len, cells)) > 1:
        spell_icons(table)
    for inner in rows:  # an unclosed tag leaves the next row inside a cell
        if next(inner.iterancestors("td", "th", "table"), table) is not table:
            table.append(inner)
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    places = 0
    for index, row in enumerate(cells):
        column = 0
        for element in row:
            cell = Cell(tuple(_blocks_in(element)), element.tag == "th" or rows[index].getparent().tag == "thead")
            while column in grid[index]:
                column += 1
            width = min(max(_number(element, "colspan", 1), 1), 1000)
            spanned = grid[index : index + (_number(element, "rowspan", 1) or len(rows))]
            check_size(places := places + width * len(spanned))
            for line in spanned:
                line.update(dict.fromkeys(range(column, column + width), cell))
            element.clear(keep_tail=True)
    outside_cells = _blocks_in(table)  # the caption, and stray text that a browser shows above the table
    return outside_cells + table_blocks([[row.get(n, EMPTY) for n in range(max(row, default=0) + 1)] for row in grid])


def _is_layout(table: HtmlElement, cells: list[list[HtmlElement]]) -> bool:
    if table.get("role") in ("presentation", "none"):
        return True
    if any(cell.tag == "th" for row in cells for cell in row):
        return False
    is_regular = len(cells) > 2 and len({len(row) for row in cells}) == 1 and len(cells[0]) > 1
    return not is_regular and next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None
