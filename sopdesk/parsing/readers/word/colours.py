"""Finds what lies behind white text in a Word document."""

from collections.abc import Iterator
from functools import cached_property

from sopdesk.parsing.readers.package import Element, attribute
from sopdesk.parsing.readers.white_text import is_white
from sopdesk.parsing.readers.word.styles import Styles, style_of

_GIVE_CONTRAST = {"outline", "shadow", "emboss", "imprint", "textOutline", "textFill", "glow"}


class Colours:
    def __init__(self, styles: Styles, parts: list[Element]) -> None:
        """`parts` are the body, headers and footers, any of which may put a picture behind the text."""
        self._styles, self._parts = styles, parts
        self.removed = 0

    def hides(self, run: Element, settings: dict[str, Element]) -> bool:
        if "color" not in settings or not is_white(attribute(settings["color"])):
            return False
        if not _GIVE_CONTRAST.isdisjoint(settings) or attribute(settings.get("highlight")) not in (
            None,
            "none",
            "white",
        ):
            return False
        grounds = (_is_white_shade(settings.get("shd")), *self._grounds(run), self._is_white_page)
        is_hidden = next(ground for ground in grounds if ground is not None)
        self.removed += is_hidden
        return is_hidden

    def _grounds(self, run: Element) -> Iterator[bool | None]:
        """From the nearest outwards: whether it is white, or None if it is clear."""
        for outer in run.iterancestors("p", "tc", "tr", "tbl", "txbxContent"):
            if outer.tag == "txbxContent":
                yield False
            yield _is_white_shade(outer.find("tblPrEx/shd" if outer.tag == "tr" else f"{outer.tag}Pr/shd"))
            if outer.tag == "p":
                yield _is_white_shade(self._styles.inherited(style_of(outer), "pPr/shd"))
            elif outer.tag == "tbl" and (name := attribute(outer.find("tblPr/tblStyle"))):
                styles = list(self._styles.lineage(name))
                if not styles or any(_is_white_shade(shade) is False for one in styles for shade in one.iter("shd")):
                    yield False

    @cached_property
    def _is_white_page(self) -> bool:
        return not any(
            _is_behind_text(one) for part in self._parts for one in part.iter("background", "anchor", "pict")
        )


def _is_white_shade(shade: Element | None) -> bool | None:
    if shade is None or attribute(shade) == "nil":
        return None
    if attribute(shade) not in (None, "clear") or attribute(shade, "themeFill") not in (None, "background1"):
        return False
    return None if (fill := attribute(shade, "fill")) in (None, "auto") else is_white(fill)


def _is_behind_text(element: Element) -> bool:
    if element.tag == "background":
        return len(element) > 0 or not is_white(attribute(element, "color"))
    if element.tag == "anchor":
        return element.get("behindDoc") in ("1", "true")
    return element.find(".//textpath") is None and any("z-index:-" in shape.get("style", "") for shape in element)
