"""A page's own style sheets: which of their declarations hold for an element."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2
from lxml.html import HtmlElement

Declarations = dict[str, str]
_RELEVANT = re.compile(
    r"display|visibility|opacity|left|top|text-(?:indent|shadow)|color|background(?:-color|-image)?|font(?:-size|-family)?"
    r"|position|content|animation(?:-name)?|transition|box-shadow|-webkit-text-(?:stroke|fill-color)"
)
_NAME = re.compile(r"[.#][\w-]+")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ALWAYS = re.compile(r"\s*(?:(?:only )?screen|all)?\s*(?:,.*)?", re.IGNORECASE)
_DEEPEST_GROUP = 8


@dataclass(frozen=True, eq=False)
class Rule:
    normal: Declarations
    important: Declarations
    is_conditional: bool  # it holds in print, or at some widths
    names: frozenset[str]  # the classes and ids in its selector, as .a and #b
    subject: frozenset[str]  # those that the element itself must have, or else its tag


@dataclass
class Style:
    values: Declarations = field(default_factory=dict)
    sources: dict[str, Rule] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)  # those that always hold
    sometimes: list[Rule] = field(default_factory=list)
    decorations: list[Rule] = field(default_factory=list)  # for ::before and ::after


def names_of(element: HtmlElement) -> set[str]:
    return {f".{name}" for name in element.get("class", "").split()} | {f"#{element.get('id')}", element.tag}


class StyleSheets:
    def __init__(self, root: HtmlElement) -> None:
        self.rules: list[Rule] = []
        self._matcher = cssselect2.Matcher()
        self._present = {f".{name}" for names in root.xpath("//@class") for name in names.split()}
        self._present |= {f"#{name}" for name in root.xpath("//@id")}
        self._is_used = False
        self.is_partly_understood = False
        for sheet in root.iter("style"):
            is_conditional = not _ALWAYS.fullmatch(sheet.get("media", ""))
            is_conditional |= next(sheet.iterancestors("noscript", "template"), None) is not None
            self._add(tinycss2.parse_stylesheet(sheet.text or "", True, True), is_conditional, 0)

    def _add(self, nodes: list[Any], is_conditional: bool, depth: int) -> None:
        for node in nodes:
            if node.type == "qualified-rule":
                self._add_rule(node, is_conditional)
            elif node.type == "at-rule" and node.content and depth < _DEEPEST_GROUP:
                kind, inner = node.lower_at_keyword, tinycss2.parse_rule_list(node.content, True, True)
                if kind in ("media", "supports", "container", "layer"):
                    always = kind == "layer" or _ALWAYS.fullmatch(tinycss2.serialize(node.prelude))
                    self._add(inner, is_conditional or not always, depth + 1)

    def _add_rule(self, node: Any, is_conditional: bool) -> None:
        self.is_partly_understood |= any(token.type == "{} block" for token in node.content)  # nested rules
        normal, important = _declarations(node.content)
        if not (normal or important):
            return
        # Commas in brackets divide no selectors.
        marked = ("\0" if token == "," else token.serialize() for token in node.prelude)
        for selector in "".join(marked).split("\0"):
            bare = _ARGUMENTS.sub("", selector).strip()
            last = re.split(r"[\s>+~]", bare)[-1]
            subject = frozenset(_NAME.findall(last) or [last.partition(":")[0].lower()])
            rule = Rule(normal, important, is_conditional, frozenset(_NAME.findall(bare)), subject)
            self.rules.append(rule)
            # Most rules of a site's sheet are for other pages, and compiling them takes time.
            if rule.names <= self._present or "\\" in bare or "(" in bare or ")" in bare:
                try:
                    for compiled in cssselect2.compile_selector_list(selector):
                        self._matcher.add_selector(compiled, rule)
                        self._is_used = True
                except (cssselect2.SelectorError, SyntaxError, RecursionError):
                    self.is_partly_understood |= not re.search(":[:-]", selector)  # not a browser's own widget

    def styles(self, root: HtmlElement) -> Iterator[tuple[HtmlElement, Style]]:
        """Parents come before their children."""
        if not self._is_used:
            yield from ((element, _cascade(element, [])) for element in root.iter())
            return
        for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
            try:
                matches = self._matcher.match(wrapper)
            except RecursionError:  # the library recurses over a long run of siblings
                matches, self.is_partly_understood = [], True
            yield wrapper.etree_element, _cascade(wrapper.etree_element, matches)


def _cascade(element: HtmlElement, matches: list[Any]) -> Style:
    """`matches` run from the weakest rule to the strongest."""
    style = Style()
    for _, _, pseudo_element, rule in matches:
        (style.decorations if pseudo_element else style.sometimes if rule.is_conditional else style.rules).append(rule)
    for kind, inline in zip(("normal", "important"), _inline(element.get("style", "")), strict=True):
        for rule in style.rules:
            style.values |= getattr(rule, kind)
            style.sources |= dict.fromkeys(getattr(rule, kind), rule)
        style.values |= inline
        for name in inline:
            style.sources.pop(name, None)
    return style


@lru_cache(maxsize=1024)
def _inline(text: str) -> tuple[Declarations, Declarations]:
    return _declarations(text)


def _declarations(content: Any) -> tuple[Declarations, Declarations]:
    """The normal ones, and the important ones."""
    found: tuple[Declarations, Declarations] = ({}, {})
    for one in tinycss2.parse_blocks_contents(content, True, True):
        if one.type == "declaration" and _RELEVANT.fullmatch(one.lower_name):
            name, value = one.lower_name.removesuffix("-color"), tinycss2.serialize(one.value).strip().lower()
            is_picture = name == "background" and re.search(r"url\(|gradient\(", value)  # a later colour lies under it
            found[one.important]["background-image" if is_picture else name] = value
    return found
