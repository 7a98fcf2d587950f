"""PowerPoint files: each slide's title, shapes, tables, diagrams and speaker notes."""

from collections.abc import Iterator
from dataclasses import replace

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Heading, Reading
from sopdesk.parsing.readers.drawing import graphic_blocks, pasted_blocks, shape_blocks
from sopdesk.parsing.readers.grid import Cell, one_line, table_blocks
from sopdesk.parsing.readers.package import Element, Package
from sopdesk.parsing.readers.pictures import Pictures
from sopdesk.read_limits import ReadLimits

_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("ftr", "hdr", "dt")
_TRUE = ("1", "true")


def read_slides(package: Package, main: str, limits: ReadLimits) -> Reading:
    slides = package.xml(main).findall("sldIdLst/sldId")
    if len(slides) > limits.pages:
        raise UnreadableDocumentError(
            f"it has {len(slides):,} slides, more than the limit of {limits.pages:,}; "
            "split it, or raise SOPDESK_MAX_PAGES"
        )
    blocks: list[Block] = []
    hidden, without_text = [], []
    footers: set[str] = set()
    pictures = Pictures()
    for number, entry in enumerate(slides, 1):
        if (part := package.target(main, entry)) is None:
            raise UnreadableDocumentError(f"it is damaged: slide {number} is missing; save it again")
        root = package.xml(part)
        if root.get("show") in ("0", "false"):
            hidden.append(str(number))
            continue
        own = _page_blocks(package, part, root, footers, pictures)
        if notes := package.linked(part, "notesSlide"):
            own += _page_blocks(package, notes, package.xml(notes), footers, pictures)
        if not own:
            without_text.append(str(number))
        elif blocks and not isinstance(own[0], Heading):
            # Without a title of its own, the slide would be cited under the one before.
            own.insert(0, Heading(f"Slide {number}", 1))
        blocks += [replace(block, page=number) for block in own]
    warnings = [f"hidden slide(s) {', '.join(hidden)} were left out"] if hidden else []
    warnings += [f"slide(s) {', '.join(without_text)} have no text"] if without_text else []
    return Reading(tuple(blocks), warnings=(*warnings, *pictures.warnings))


def _page_blocks(package: Package, part: str, root: Element, footers: set[str], pictures: Pictures) -> list[Block]:
    blocks: list[Block] = []
    for shape in sorted(_shapes(root), key=lambda shape: _role(shape) not in _TITLES):
        role, body = _role(shape), shape.find("txBody")
        if shape.tag == "pic":
            blocks += pasted_blocks(package, part, shape, pictures)
        elif body is None:
            blocks += [block for table in shape.iter("tbl") for block in _table(table)]
            blocks += [block for one in shape.iter("relIds", "chart") for block in graphic_blocks(package, part, one)]
        elif role in _TITLES:
            blocks += [Heading(title, 1)] if (title := one_line(shape_blocks(body))) else []
        elif role in _ON_EVERY_SLIDE:
            is_today = body.find(".//fld") is not None and role == "dt"
            if not is_today and (text := one_line(own := shape_blocks(body))) not in footers:
                footers.add(text)
                blocks += own
        elif role != "sldNum":
            blocks += shape_blocks(body, is_bulleted=role == "obj" and root.tag == "sld")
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


def _table(table: Element) -> list[Block]:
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
                cells.append(Cell(tuple(shape_blocks(element))))
        grid.append(cells)
    return table_blocks(grid)
