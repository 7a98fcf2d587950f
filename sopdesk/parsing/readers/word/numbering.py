"""Automatic numbers. The file holds only the rules, so they are counted here as Word counts them."""

import re
from collections import defaultdict
from dataclasses import dataclass

from sopdesk.parsing.readers.counters import format_counter
from sopdesk.parsing.readers.package import Element, attribute, integer
from sopdesk.parsing.readers.word.styles import Styles, is_on, style_of

_PLACEHOLDER = re.compile(r"%([1-9])")


@dataclass(frozen=True)
class _List:
    counter: str  # lists that share a definition go on counting from each other
    levels: dict[int, Element]
    restarts: dict[int, int]  # used up by the first item on that level


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._lists = _lists(root) if root is not None else {}

    def next_label(self, paragraph: Element) -> str:
        """Count the paragraph, and give its number or bullet with the gap after it."""
        listing = self._lists.get(self._setting(paragraph, "numId"))
        if listing is None:
            return ""
        depth = self._depth(paragraph, listing)
        if (level := listing.levels.get(depth)) is None:
            return ""
        counts = self._count(listing, depth)
        if attribute(level.find("numFmt")) == "bullet":
            return "- "

        def number(placeholder: re.Match[str]) -> str:
            shown = int(placeholder[1]) - 1
            if shown not in counts or shown not in listing.levels:
                return ""
            style = _format(listing.levels[shown])
            is_legal = is_on(level.find("isLgl")) and style != "decimalZero"
            return format_counter(counts[shown], "decimal" if is_legal else style)

        label = _PLACEHOLDER.sub(number, attribute(level.find("lvlText")) or "").strip()
        return label if not label or label.endswith(("、", "）", "．")) else f"{label} "

    def _setting(self, paragraph: Element, name: str) -> int | None:
        path = f"pPr/numPr/{name}"
        own = paragraph.find(path)
        return integer(self._styles.inherited(style_of(paragraph), path) if own is None else own)

    def _depth(self, paragraph: Element, listing: _List) -> int:
        if paragraph.find("pPr/numPr/ilvl") is None:
            by_style = {attribute(level.find("pStyle")): depth for depth, level in listing.levels.items()}
            for style in self._styles.lineage(style_of(paragraph)):
                if (depth := by_style.get(attribute(style, "styleId"))) is not None:
                    return depth
                if style.find("pPr/numPr/ilvl") is not None:
                    break
        return self._setting(paragraph, "ilvl") or 0

    def _count(self, listing: _List, depth: int) -> dict[int, int]:
        counts = self._counts[listing.counter]
        for outer in range(depth):
            if outer not in counts:
                counts[outer] = listing.restarts.pop(outer, _start(listing.levels.get(outer)))
        following = counts[depth] + 1 if depth in counts else _start(listing.levels[depth])
        counts[depth] = listing.restarts.pop(depth, following)
        for inner in [inner for inner in counts if inner > depth]:
            level = listing.levels.get(inner)
            restart_after = integer(level.find("lvlRestart")) if level is not None else None
            if restart_after is None or depth < restart_after:
                del counts[inner]
        return counts


def _start(level: Element | None) -> int:
    return (integer(level.find("start")) or 0) if level is not None else 1


def _format(level: Element) -> str:
    return attribute(level.find("numFmt")) or "decimal"


def _lists(root: Element) -> dict[int | None, _List]:
    definitions = {attribute(definition, "abstractNumId"): definition for definition in root.iter("abstractNum")}
    by_style = {attribute(link): link.getparent() for link in root.iter("styleLink")}
    lists: dict[int | None, _List] = {}
    for instance in root.iter("num"):
        definition = definitions.get(attribute(instance.find("abstractNumId")))
        if definition is not None and (link := definition.find("numStyleLink")) is not None:
            definition = by_style.get(attribute(link), definition)
        if definition is None or not (list_id := integer(instance, "numId")):
            continue
        levels = {integer(level, "ilvl") or 0: level for level in definition.iter("lvl")}
        restarts = {}
        for override in instance.iter("lvlOverride"):
            depth = integer(override, "ilvl") or 0
            if (level := override.find("lvl")) is not None:
                levels[depth] = level
            if (start := integer(override.find("startOverride"))) is not None:
                restarts[depth] = start
        levels = {depth: level for depth, level in levels.items() if 0 <= depth < 9}
        lists[list_id] = _List(attribute(definition, "abstractNumId") or "", levels, restarts)
    return lists
