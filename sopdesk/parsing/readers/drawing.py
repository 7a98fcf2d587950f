"""What Office programs share: text in shapes, SmartArt and charts."""

import re
from collections import defaultdict

from sopdesk.parsing.blocks import Block, Paragraph
from sopdesk.parsing.readers.cell_format import display
from sopdesk.parsing.readers.counters import format_counter
from sopdesk.parsing.readers.grid import Cell, table_blocks
from sopdesk.parsing.readers.inline import raised, struck
from sopdesk.parsing.readers.package import Element, Package, attribute, integer
from sopdesk.parsing.readers.pictures import LEAST_AREA, POINT, Pictures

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


def shape_blocks(body: Element, is_bulleted: bool = False) -> list[Block]:
    """`is_bulleted` says whether paragraphs have a bullet unless they turn it off."""
    blocks: list[Block] = []
    counts: dict[int, tuple[tuple[str, int], int]] = {}  # by depth: the scheme and its start, and the last number
    for paragraph in body.iter("p"):
        text = "".join(map(_run_text, paragraph)).strip()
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
        blocks += [Paragraph(line.strip()) for line in text.split("\n") if line.strip()]
    return blocks


def _run_text(run: Element) -> str:
    text, settings = "\n" if run.tag == "br" else run.findtext("t") or "", run.find("rPr")
    if settings is not None and settings.get("strike", "noStrike") != "noStrike":
        return struck(text)
    return raised(text) if re.match("[1-9]", attribute(settings, "baseline") or "") else text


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
    if picture.tag == "pic":
        size = picture.find("spPr/xfrm/ext")
        sides = [(integer(size, side) or 0) / POINT for side in ("cx", "cy")]
        image = package.target(part, picture.find("blipFill/blip"), "embed")
    else:
        sizes = _OLD_SIZE.findall(attribute(picture.getparent(), "style") or "")
        sides = [float(length) * (72 if unit == "in" else 1) for length, unit in sizes]
        image = package.target(part, picture)
    is_large = len(sides) == 2 and sides[0] * sides[1] >= LEAST_AREA
    return pictures.read(package.read(image)) if image and is_large else []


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
