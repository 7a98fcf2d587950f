"""Finds what lies behind white text on a slide."""

from collections.abc import Iterator

from sopdesk.parsing.readers.package import Element, Package, integer
from sopdesk.parsing.readers.white_text import is_white_colour, white_in_theme

Box = tuple[int, int, int, int]  # left, top, right, bottom
_FILLS = ("solidFill", "noFill", "gradFill", "blipFill", "pattFill", "grpFill")
_SHAPES = ("sp", "pic", "graphicFrame", "cxnSp")
_MAY_BE_WHITE = {"bg1", "bg2", "tx1", "tx2", "lt1", "lt2"}


def box_of(shape: Element) -> Box | None:
    """None for one that takes its place from a layout or a group."""
    frame = shape.find("xfrm" if shape.tag == "graphicFrame" else "spPr/xfrm")
    if frame is None or frame.get("rot", "0") != "0" or next(shape.iterancestors("grpSp"), None) is not None:
        return None
    left, top = (integer(frame.find("off"), name) or 0 for name in ("x", "y"))
    width, height = (integer(frame.find("ext"), name) or 0 for name in ("cx", "cy"))
    return left, top, left + width, top + height


class SlideColours:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._parts: dict[str, Element] = {}
        self._themes: dict[str, set[str]] = {}
        self.removed = 0

    def remove_white_text(self, part: str, slide: Element) -> None:
        colours = [one for one in slide.iterfind(".//r/rPr/solidFill/*") if is_white_colour(one, _MAY_BE_WHITE)]
        layout = self._package.linked(part, "slideLayout") if colours else None
        if not layout or not (master := self._package.linked(layout, "slideMaster")):
            return
        for name in {layout, master} - self._parts.keys():
            self._parts[name] = self._package.xml(name)
        if master not in self._themes:
            self._themes[master] = white_in_theme(self._package, master)
        layers, white = [slide, self._parts[layout], self._parts[master]], self._themes[master]
        mapping = _first(layers, "clrMapOvr/overrideClrMapping", "clrMap")
        white = white | {str(name) for name, to in (mapping.items() if mapping is not None else ()) if to in white}
        is_white_slide = _is_white_background(_first(layers, "cSld/bg"), white)
        art = [box_of(one) for layer in layers for one in layer.iter(*_SHAPES) if _has_colour(one, white)]
        for colour in colours:
            run, shape = next(colour.iterancestors("r")), next(colour.iterancestors(*_SHAPES), None)
            if shape is None or not is_white_colour(colour, white) or _stands_out(run):
                continue
            cell = next(run.iterancestors("tc"), None)
            fill = _fill(shape.find("spPr") if cell is None else cell.find("tcPr"))
            if fill is not None and fill.tag != "noFill":
                is_unseen = _is_white_fill(fill, white)
            else:
                # A placeholder may have its layout's fill, wherever it was moved to.
                place = box_of(shape) if shape.find("*/nvPr/ph") is None else None
                is_unseen = is_white_slide and not any(_overlap(place, box) for box in art)
            if is_unseen and (text := run.find("t")) is not None and (text.text or "").strip():
                text.text = " "
                self.removed += 1


def _first(layers: list[Element], *paths: str) -> Element | None:
    found: Iterator[Element] = (one for layer in layers for path in paths for one in layer.iterfind(path))
    return next(found, None)


def _fill(settings: Element | None) -> Element | None:
    return None if settings is None else next(settings.iterchildren(*_FILLS), None)


def _is_white_fill(fill: Element | None, white: set[str]) -> bool:
    return fill is not None and fill.tag == "solidFill" and is_white_colour(fill.find("*"), white)


def _is_white_background(background: Element | None, white: set[str]) -> bool:
    if background is None:
        return "bg1" in white
    if (reference := background.find("bgRef")) is not None:  # the theme's later backgrounds are gradients or pictures
        return reference.get("idx") == "1001" and is_white_colour(reference.find("*"), white)
    return _is_white_fill(_fill(background.find("bgPr")), white)


def _has_colour(shape: Element, white: set[str]) -> bool:
    if shape.tag != "sp":
        return True
    if (fill := _fill(shape.find("spPr"))) is None:
        return bool(integer(shape.find("style/fillRef"), "idx"))
    return fill.tag != "noFill" and not _is_white_fill(fill, white)


def _stands_out(run: Element) -> bool:
    """A link takes the theme's colour for links."""
    paths = ("highlight", "ln/solidFill", "effectLst/*", "hlinkClick")
    return any(run.find(f"rPr/{path}") is not None for path in paths)


def _overlap(one: Box | None, other: Box | None) -> bool:
    if one is None or other is None:
        return True
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]
