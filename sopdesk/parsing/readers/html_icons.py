"""Finds what the icons in a page's tables mean, where an empty cell would say nothing."""

import re

from lxml.html import HtmlElement

from sopdesk.parsing.readers.icons import LARGEST_ICON, described, named_sign

_ICON_CLASS = re.compile(
    r"(?<!\S)(?:fa|bi|glyphicon|icon|ico|mdi|ri|ti|pi|bxs?|la|ph|ion|lucide|feather|octicon|dashicons|"
    r"(?:el|layui|aui|ms)-icon(?:font)?|anticon)-+(\S+)",
    re.IGNORECASE,
)
_SPELT_ICON = re.compile(r"material-(?:icons|symbols)")  # these fonts draw a word as its picture
_FOR_SCREEN_READERS = {"sr-only", "visually-hidden", "screen-reader-text"}
_CANDIDATES = ("img", "svg", "i", "em", "span", "div", "td")
_CONTROLS = ("a", "button")


def mark_icons(root: HtmlElement) -> None:
    """They become text only in `spell_icons`, so that the logo in a layout table changes nothing."""
    for table in root.xpath("//table[not(ancestor::table)]"):
        for element in [one for one in table.iter(*_CANDIDATES) if one.attrib or one.tag == "svg"]:
            if not (meaning := _meaning(element)):
                continue
            if element.tag == "td":
                element.insert(0, root.makeelement("icon", {"says": meaning}))
            elif not any(
                one.tag == "button" or one.text_content().strip() for one in element.iterancestors(*_CONTROLS)
            ):
                element[:], element.tag, element.text = [], "icon", None
                element.set("says", meaning)
    for label in root.xpath("//td//span[@class]"):
        if not _FOR_SCREEN_READERS.isdisjoint(label.get("class").split()):
            cell = next(label.iterancestors("td"))
            if cell.find(".//icon") is None and label.text_content().strip() == cell.text_content().strip():
                label.attrib.clear()


def spell_icons(table: HtmlElement) -> None:
    for icon in table.iter("icon"):
        icon.text = f" {icon.get('says', icon.text or '')} "


def _meaning(element: HtmlElement) -> str:
    if (
        element.tag not in ("img", "svg")
        and (element.text or "").strip()[:1].isalnum()
        and "material" not in element.get("class", "")
    ):
        return ""
    classes, label = element.get("class", ""), element.get("aria-label") or element.get("title")
    if element.tag == "img":
        sides = re.findall(r"^\d{1,5}|(?<= )\d{1,5}", f"{element.get('width', '')} {element.get('height', '')}")
        if any(int(side) * 0.75 > LARGEST_ICON for side in sides):
            return ""
        # An empty alt marks a decoration.
        file = element.get("src", "")[-100:].partition("?")[0].rpartition("/")[2].rpartition(".")[0]
        return described(element.get("alt") or label) or (named_sign(file) if element.get("alt") is None else "")
    if element.tag == "svg":
        label = label or element.findtext(".//title")
        classes += "".join(f" icon-{value.rpartition('#')[2]}" for use in element.iter("use") for value in use.values())
    elif _SPELT_ICON.search(classes):
        return described(label) or named_sign(element.text_content())
    elif re.search(r"[^\s\ue000-\uf8ff]", element.text_content()):
        return ""
    elif next(element.iterdescendants("input", "table", "img"), None) is not None or (
        element.tag == "td" and len(element)
    ):
        return ""  # what it holds speaks for it
    return described(label) or next(filter(None, map(named_sign, _ICON_CLASS.findall(classes))), "")
