"""What a worksheet holds beside its cells' values: the addresses of links, and its header and footer."""

import re
from collections.abc import Iterator

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from sopdesk.parsing.blocks import Paragraph
from sopdesk.parsing.readers.grid import EMPTY, Cell
from sopdesk.parsing.readers.package import Element, Package
from sopdesk.text.addresses import with_addresses

Cells = dict[tuple[int, int], Cell]
_TERM = r'"(?:[^"]|"")*+"|\$?[A-Z]{1,3}\$?[1-9]\d{0,6}'
_JOINED = rf"\s*((?:{_TERM})(?:\s*&\s*(?:{_TERM}))*+)\s*"
_HYPERLINK = re.compile(rf"HYPERLINK\({_JOINED}(?:,{_JOINED}\)|[,)])", re.IGNORECASE)
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[\dA-Fa-f]{2}[\dA-Fa-f+-]{4}|\d{1,3}|P[+-]\d+|\[\w+\]|.)')
_STRAY_COLOUR = re.compile("^(?:00|ff){3}", re.IGNORECASE | re.MULTILINE)  # LibreOffice leaves it of an .xls's &K
_SECTIONS = ("&L", "&C", "&R")
_PAGE_NUMBER = re.compile(r"(?:page|第)?\s*&P\s*[頁页]?(?:\s*(?:of|/|[，,]?\s*共)\s*&N\s*[頁页]?)?", re.IGNORECASE)
_LONGEST_LINKED_RANGE = 1000


def add_links(package: Package, part: str, sheet: Element, cells: Cells) -> int:
    """Gives the number of cells that had no saved value, and took their text from a link's formula."""
    linked: list[tuple[tuple[int, int], str]] = []
    for link in sheet.iterfind("hyperlinks/hyperlink"):
        left, top, right, bottom = range_boundaries(link.get("ref", "A1"))
        if left and top and right and bottom and (address := package.address(part, link, link.get("location"))):
            is_short = (bottom - top + 1) * (right - left + 1) <= _LONGEST_LINKED_RANGE
            rows, columns = (range(top, bottom + 1), range(left, right + 1)) if is_short else ([top], [left])
            linked += [((row, column), address) for row in rows for column in columns]
    filled_in = 0
    for formula in sheet.iter("f"):
        code, element = formula.text or "", formula.getparent()
        # Of two links in one formula, there is no telling which is shown.
        if code.upper().count("HYPERLINK(") != 1 or element is None or not (call := _HYPERLINK.search(code)):
            continue
        place, address = coordinate_to_tuple(element.get("r") or "XFD1048576"), _value(call[1], cells)
        if not element.findtext("v") and call[0] == code.strip() and call[0].endswith(")"):
            cells[place] = Cell.of(_value(call[2], cells) if call[2] else address)
            filled_in += element.get("t") != "str"
        linked.append((place, address))
    for place, address in linked:
        if (cell := cells.get(place, EMPTY)).blocks and isinstance(last := cell.blocks[-1], Paragraph):
            cells[place] = Cell((*cell.blocks[:-1], Paragraph(with_addresses(last.text, [address]))), cell.is_header)
    return filled_in


def _value(joined: str, cells: Cells) -> str:
    """Of texts and cells joined with &."""
    return "".join(
        term[1:-1].replace('""', '"')
        if term[0] == '"'
        else cells.get(coordinate_to_tuple(term.replace("$", "")), EMPTY).text
        for term in re.findall(_TERM, joined, re.IGNORECASE)
    )


def margin_lines(sheet: Element, kind: str) -> Iterator[str]:
    """`kind` is Header or Footer. Without the page's number, today's date and the like."""
    for margins in sheet.iterchildren("headerFooter"):
        for pages, switch in (("first", "differentFirst"), ("odd", None), ("even", "differentOddEven")):
            if switch is None or margins.get(switch) in ("1", "true"):
                text = unescape(margins.findtext(pages + kind) or "").replace("&&", "\0")
                text = _MARGIN_CODE.sub(lambda code: "\n" * (code[0] in _SECTIONS), _PAGE_NUMBER.sub(" ", text))
                yield from (line.strip(" |-") for line in _STRAY_COLOUR.sub("", text).replace("\0", "&").splitlines())
