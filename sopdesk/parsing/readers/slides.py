"""PowerPoint files: each slide's title, shapes, tables, diagrams and speaker notes."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate

from lxml import etree

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Heading, Paragraph, Reading
from sopdesk.parsing.readers.drawing import AddressOf, graphic_blocks, icon_text, pasted_blocks, shape_blocks
from sopdesk.parsing.readers.grid import Cell, one_line, table_blocks
from sopdesk.parsing.readers.margins import lines_of, not_yet_said
from sopdesk.parsing.readers.package import Element, Package, integer
from sopdesk.parsing.readers.pictures import Pictures
from sopdesk.parsing.readers.slide_colours import SlideColours, box_of
from sopdesk.parsing.readers.white_text import white_text_warnings
from sopdesk.read_limits import ReadLimits

_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("ftr", "hdr", "dt")
_TRUE = ("1", "true")


def read_slides(package: Package, main: str, limits: ReadLimits) -> Reading:
    presentation = package.xml(main)
    slides = presentation.findall("sldIdLst/sldId")
    if len(slides) > limits.pages:
        raise UnreadableDocumentError(
            f"it has {len(slides):,} slides, more than the limit of {limits.pages:,}; "
            "split it, or raise SOPDESK_MAX_PAGES"
        )
    blocks: list[Block] = []
    hidden, without_text = [], []
    footers: set[str] = set()
    pictures, colours, masters = Pictures(), SlideColours(package), _Masters(package, presentation.find("sldSz"))
    for number, entry in enumerate(slides, 1):
        if (part := package.target(main, entry)) is None:
            raise UnreadableDocumentError(f"it is damaged: slide {number} is missing; save it again")
        root = package.xml(part)
        if root.get("show") in ("0", "false"):
            hidden.append(str(number))
            continue
        colours.remove_white_text(part, root)
        pictures.page = number
        own = _page_blocks(package, part, root, footers, pictures)
        if notes := package.linked(part, "notesSlide"):
            own += _page_blocks(package, notes, package.xml(notes), footers, pictures)
        if not own:
            without_text.append(str(number))
        elif blocks and not isinstance(own[0], Heading):
            # Without a title of its own, the slide would be cited under the one before.
            own.insert(0, Heading(f"Slide {number}", 1))
        own += masters.new_text(part, root) if own else []
        blocks += [replace(block, page=number) for block in own]
    warnings = [f"hidden slide(s) {', '.join(hidden)} were left out"] if hidden else []
    warnings += [f"slide(s) {', '.join(without_text)} have no text"] if without_text else []
    return Reading(tuple(blocks), warnings=(*warnings, *white_text_warnings(colours.removed), *pictures.warnings))


class _Masters:
    """Text boxes on a layout or a master show on each of its slides, as a header or footer does."""

    def __init__(self, package: Package, size: Element | None) -> None:
        self._package = package
        self._width, self._height = (integer(size, side) or 2**40 for side in ("cx", "cy"))
        self._seen: set[str] = set()
        self._said: list[str] = []

    def new_text(self, part: str, root: Element) -> list[Block]:
        package, blocks = self._package, []
        for kind in ("slideLayout", "slideMaster"):
            outer = package.linked(part, kind)
            if outer is None or outer in self._seen or root.get("showMasterSp") in ("0", "false"):
                break
            self._seen.add(part := outer)
            markup = package.read(part)
            if any(sign in markup for sign in (b"txBox", b"userDrawn", b"showMasterSp")):  # most have none
                root = package.xml(part)
                etree.strip_elements(root, "fld")  # the slide's number, or today's date
                for shape in filter(self._is_shown, _shapes(root)):
                    blocks += shape_blocks(shape, partial(package.address, part))
        return not_yet_said(lines_of(blocks), self._said)

    def _is_shown(self, shape: Element) -> bool:
        left, top, right, bottom = box_of(shape) or (0, 0, 1, 1)
        return _role(shape) is None and min(right, bottom) > 0 and left < self._width and top < self._height


def _page_blocks(package: Package, part: str, root: Element, footers: set[str], pictures: Pictures) -> list[Block]:
    blocks: list[Block] = []
    address_of = partial(package.address, part)
    shapes = sorted(_shapes(root), key=lambda shape: _role(shape) not in _TITLES)
    for shape in shapes:
        role, body = _role(shape), shape.find("txBody")
        if shape.tag == "pic":
            blocks += pasted_blocks(package, part, shape, pictures)
        elif body is None:
            blocks += [
                block
                for table in shape.iter("tbl")
                for block in _table(table, _icons(shape, table, shapes), address_of)
            ]
            blocks += [block for one in shape.iter("relIds", "chart") for block in graphic_blocks(package, part, one)]
        elif role in _TITLES:
            blocks += [Heading(title, 1)] if (title := one_line(shape_blocks(body))) else []
        elif role in _ON_EVERY_SLIDE:
            is_today = body.find(".//fld") is not None and role == "dt"
            if not is_today and (text := one_line(own := shape_blocks(body, address_of))) not in footers:
                footers.add(text)
                blocks += own
        elif role != "sldNum":
            blocks += shape_blocks(body, address_of, is_bulleted=role == "obj" and root.tag == "sld")
    return blocks


def _shapes(parent: Element) -> Iterator[Element]:
    for child in parent:
        if any(settings.get("hidden") in _TRUE for settings in child.iterfind("*/cNvPr")):
            continue
        if child.tag in ("sp", "graphicFrame", "pic"):
            yield child
        elif child.tag in ("cSld", "spTree", "grpSp"):
            yield from _shapes(child)


def _role(shape: Element) -> str | None:
    placeholder = shape.find("*/nvPr/ph")
    return None if placeholder is None else placeholder.get("type", "obj")


def _icons(frame: Element, table: Element, shapes: list[Element]) -> dict[tuple[int, int], str]:
    """By row and column. A cell cannot hold a picture, so people lay one over it."""
    icons: dict[tuple[int, int], str] = {}
    if (box := box_of(frame)) is None:
        return icons
    lefts = list(accumulate((integer(one, "w") or 0 for one in table.iterfind("tblGrid/gridCol")), initial=box[0]))
    tops = list(accumulate((integer(one, "h") or 0 for one in table.iterchildren("tr")), initial=box[1]))
    if abs(box[3] - tops[-1]) * 2 * len(tops) > tops[-1] - tops[0]:  # rows grew with their text, by unknown amounts
        return icons
    for shape in shapes:
        if shape.tag == "pic" and (place := box_of(shape)) and (text := icon_text(shape)):
            left, top, right, bottom = place
            icons[bisect_right(tops, (top + bottom) / 2) - 1, bisect_right(lefts, (left + right) / 2) - 1] = text
    return icons


def _table(table: Element, icons: dict[tuple[int, int], str], address_of: AddressOf) -> list[Block]:
    grid: list[list[Cell]] = []
    for row in table.iterchildren("tr"):
        above = grid[-1] if grid else []
        cells: list[Cell] = []
        for element in row.iterchildren("tc"):
            if element.get("hMerge") in _TRUE and cells:
                cells.append(cells[-1])
            elif element.get("vMerge") in _TRUE and len(cells) < len(above):
                cells.append(above[len(cells)])
            else:
                icon = [Paragraph(text)] if (text := icons.get((len(grid), len(cells)))) else []
                cells.append(Cell((*icon, *shape_blocks(element, address_of))))
        grid.append(cells)
    return table_blocks(grid)
