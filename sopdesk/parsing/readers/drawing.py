"""What Office programs share: text in shapes, SmartArt and charts."""

import re
from collections import defaultdict
from collections.abc import Callable

from sopdesk.parsing.blocks import Block, Paragraph
from sopdesk.parsing.readers.cell_format import display
from sopdesk.parsing.readers.counters import format_counter
from sopdesk.parsing.readers.grid import Cell, table_blocks
from sopdesk.parsing.readers.icons import LARGEST_ICON, described
from sopdesk.parsing.readers.inline import linked, raised, struck, with_links
from sopdesk.parsing.readers.package import Element, Package, attribute, integer
from sopdesk.parsing.readers.pictures import LEAST_AREA, POINT, Pictures
from sopdesk.parsing.readers.symbols import in_font, private_in_font

AddressOf = Callable[[Element | None], str | None]

_COUNTER_STYLES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}
_OLD_SIZE = re.compile(r"(?<![\w-])(?:width|height):(\d{1,5}(?:\.\d{1,9})?)(pt|in)")
_COUNTER_SHAPES = {"ParenBoth": "({}) ", "ParenR": "{}) ", "Period": "{}. ", "": "{} "}


def shape_blocks(body: Element, address_of: AddressOf = lambda _: None, is_bulleted: bool = False) -> list[Block]:
    """`is_bulleted` says whether paragraphs have a bullet unless they turn it off."""
    blocks: list[Block] = []
    counts: dict[int, tuple[tuple[str, int], int]] = {}  # by depth: the scheme and its start, and the last number
    shape = body.getparent()
    button = address_of(shape.find("nvSpPr/cNvPr/hlinkClick")) if shape is not None else None
    for paragraph in body.iter("p"):
        text = linked("".join(_run_text(run, address_of) for run in paragraph).strip(), button)
        if not text:
            continue
        depth = integer(paragraph.find("pPr"), "lvl") or 0
        previous = counts.get(depth)
        counts = {outer: count for outer, count in counts.items() if outer < depth}
        if (automatic := paragraph.find("pPr/buAutoNum")) is not None:
            scheme = (automatic.get("type", ""), integer(automatic, "startAt") or 1)
            counts[depth] = (scheme, previous[1] + 1 if previous and previous[0] == scheme else scheme[1])
            text = _counter(scheme[0], counts[depth][1]) + text
        elif paragraph.find("pPr/buChar") is not None or (is_bulleted and paragraph.find("pPr/buNone") is None):
            text = f"- {text}"
        blocks += [Paragraph(with_links(line.strip())) for line in text.split("\n") if line.strip()]
    return blocks


def _run_text(run: Element, address_of: AddressOf) -> str:
    text, settings = "\n" if run.tag == "br" else run.findtext("t") or "", run.find("rPr")
    if settings is None:
        return private_in_font(text, None)
    parts = {one.tag: one for one in settings}
    font = attribute(parts.get("latin"), "typeface") or ""
    text = in_font(private_in_font(text, attribute(parts.get("sym"), "typeface") or font), font)
    if settings.get("strike", "noStrike") != "noStrike":
        return struck(text)
    text = raised(text) if re.match("[1-9]", settings.get("baseline", "")) else text
    return linked(text, address_of(parts["hlinkClick"])) if "hlinkClick" in parts else text


def _counter(scheme: str, number: int) -> str:
    style = next((style for start, style in _COUNTER_STYLES.items() if scheme.startswith(start)), "decimal")
    shape = next(shape for end, shape in _COUNTER_SHAPES.items() if scheme.endswith(end))
    return shape.format(format_counter(number, style))


def graphic_blocks(package: Package, part: str, reference: Element) -> list[Block]:
    """`reference` is a relIds (SmartArt) or chart element in `part`."""
    if diagram := package.target(part, reference, "dm"):
        return _diagram_blocks(package.xml(diagram))
    if chart := package.target(part, reference):
        return _chart_blocks(package.xml(chart))
    return []


def pasted_blocks(package: Package, part: str, picture: Element, pictures: Pictures) -> list[Block]:
    """`picture` is a pic element in `part`, or the imagedata of an older drawing."""
    is_new = picture.tag == "pic"
    image = package.target(part, picture.find("blipFill/blip"), "embed") if is_new else package.target(part, picture)
    sides = _sides(picture)
    is_large = len(sides) == 2 and sides[0] * sides[1] >= LEAST_AREA
    return pictures.read(package.read(image)) if image and is_large else []


def icon_text(drawing: Element) -> str:
    """What a small picture's description says."""
    picture = next(drawing.iter("pic", "imagedata"), None)
    if picture is None or max(_sides(picture), default=0) > LARGEST_ICON:
        return ""
    labels = (one.get(name) for name in ("descr", "alt", "title") for one in drawing.iter("docPr", "cNvPr", "shape"))
    return next(filter(None, map(described, labels)), "")


def _sides(picture: Element) -> list[float]:
    """In points."""
    if picture.tag == "pic":
        return [(integer(picture.find("spPr/xfrm/ext"), side) or 0) / POINT for side in ("cx", "cy")]
    sizes = _OLD_SIZE.findall(attribute(picture.getparent(), "style") or "")
    return [float(length) * (72 if unit == "in" else 1) for length, unit in sizes]


def _text(element: Element) -> str:
    lines = ("".join(run.text or " " for run in line.iter("t", "br")) for line in element.iter("p"))
    return " ".join(lines).strip()


def _diagram_blocks(model: Element) -> list[Block]:
    """In the order of the diagram's outline, which is not the order in the file."""
    points = {point.get("modelId"): point for point in model.iter("pt")}
    children = defaultdict(list)
    for link in sorted(model.iter("cxn"), key=lambda link: integer(link, "srcOrd") or 0):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")].append(link.get("destId"))
    pending = sorted(points, key=lambda name: points[name].get("type") != "doc")[::-1]
    blocks: list[Block] = []
    while pending:
        name = pending.pop()
        if (point := points.pop(name, None)) is not None:
            pending += reversed(children[name])
            if text := _text(point):
                blocks.append(Paragraph(f"- {text}"))
    return blocks


def _chart_blocks(chart: Element) -> list[Block]:
    blocks: list[Block] = [Paragraph(text) for title in chart.iter("title") if (text := _text(title))]
    series = list(chart.iter("ser"))
    if not series:
        return blocks
    columns = [_points(series[0], "cat"), *(_points(one, "val") for one in series)]
    grid = [["", *(one.findtext("tx//v") or "" for one in series)]]
    grid += [[column.get(index, "") for column in columns] for index in sorted(columns[0])]
    return blocks + table_blocks([[Cell.of(text) for text in row] for row in grid])


def _points(series: Element, tag: str) -> dict[int, str]:
    code = series.findtext(f"{tag}//formatCode")
    points = {integer(point, "idx") or 0: point.findtext("v") or "" for point in series.iterfind(f"{tag}//pt")}
    try:
        return {index: display(float(text), code) for index, text in points.items()} if code else points
    except ValueError:
        return points
