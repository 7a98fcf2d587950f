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

    def run_has(self, run: Element, paragraph_style: str | None, switch: str) -> bool:
        path = f"rPr/{switch}"
        own = run.find("rPr")
        setting = own.find(switch) if own is not None else None
        if setting is None and own is not None:
            setting = self.inherited(attribute(own.find("rStyle")), path)
        return is_on(self.inherited(paragraph_style, path) if setting is None else setting)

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


def style_of(paragraph: Element) -> str | None:
    return attribute(paragraph.find("pPr/pStyle"))
