"""What a paragraph or run inherits from its style."""

import re
from collections.abc import Iterator

from sopdesk.parsing.readers.package import Element, attribute, integer

_HEADING_NAME = re.compile(r"(?:heading|標題|标题) ?([1-9])", re.IGNORECASE)
_BODY_TEXT_LEVEL = 9


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._by_id = {attribute(style, "styleId"): style for style in (root.iter("style") if root is not None else ())}
        self._inherited: dict[tuple[str | None, str], Element | None] = {}
        self._for_runs: dict[str | None, dict[str, Element]] = {}

    def lineage(self, style_id: str | None) -> Iterator[Element]:
        """The style, then the ones it is based on."""
        seen = set()
        while style_id and style_id not in seen and (style := self._by_id.get(style_id)) is not None:
            seen.add(style_id)
            yield style
            style_id = attribute(style.find("basedOn"))

    def inherited(self, style_id: str | None, path: str) -> Element | None:
        if (style_id, path) not in self._inherited:
            found = (style.find(path) for style in self.lineage(style_id))
            self._inherited[style_id, path] = next((setting for setting in found if setting is not None), None)
        return self._inherited[style_id, path]

    def name(self, style_id: str | None) -> str:
        return (attribute(self.inherited(style_id, "name")) or style_id or "").lower()

    def run_settings(self, run: Element, paragraph_style: str | None) -> dict[str, Element]:
        """By tag: the run's own, then its style's, then its paragraph's style's."""
        own = _settings(run)
        character_style = self._of_style(attribute(own["rStyle"])) if "rStyle" in own else {}
        return {**self._of_style(paragraph_style), **character_style, **own}

    def _of_style(self, style_id: str | None) -> dict[str, Element]:
        if style_id not in self._for_runs:
            styles = reversed(list(self.lineage(style_id)))
            self._for_runs[style_id] = {tag: one for style in styles for tag, one in _settings(style).items()}
        return self._for_runs[style_id]

    def heading_level(self, paragraph: Element) -> int | None:
        level = integer(paragraph.find("pPr/outlineLvl"))
        style_id = style_of(paragraph)
        if level is None:
            if named := _HEADING_NAME.fullmatch(self.name(style_id)):
                return int(named[1])
            level = integer(self.inherited(style_id, "pPr/outlineLvl"))
        if level is None and self.name(style_id) == "title":
            return 1
        return level + 1 if level is not None and 0 <= level < _BODY_TEXT_LEVEL else None


def _settings(owner: Element) -> dict[str, Element]:
    settings = {one.tag: one for group in owner.iterchildren("rPr") for one in group}
    # One that names only the font for Chinese leaves the inherited one for letters.
    if "rFonts" in settings and not re.search("ascii|hAnsi", str(settings["rFonts"].keys())):
        del settings["rFonts"]
    return settings


def style_of(paragraph: Element) -> str | None:
    return attribute(paragraph.find("pPr/pStyle"))
