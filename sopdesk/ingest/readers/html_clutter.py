"""Removes what is not a page's content. A name alone never condemns text: it must also look like a menu."""

import re

from lxml.html import HtmlElement

_NEVER_TEXT = (
    *("script", "style", "template", "title", "svg", "canvas", "iframe", "audio", "video", "select", "datalist"),
    *("del", "rt", "rp", "xml", "noembed"),
)
_MENU_ROLES = {"navigation", "menu", "menubar", "search", "toolbar"}
_FRAME_ROLES = {"banner", "contentinfo", "complementary"}
_MENU_NAME = re.compile(
    r"(?<![a-z])(?:\w{0,6}(?:nav|menu)(?:bar|s|igation|box)?|breadcrumbs?|crumbs?|header|footer|masthead|sidebar|"
    r"toolbar|toc|pagination|pager|share|social|skip\w{0,6}|\w{0,6}lang(?:uages?)?|quickview|editsection)(?![a-z])"
)
_COOKIE_NOTICE = re.compile(r"cookie[-_ ]?(?:banner|consent|notice|bar)")
_OPENS_ON_CLICK = re.compile(r"accordi|collaps|panel|pane\b|\btabs?\b|tabcontent|faq|answer|toggle|expand|fold|content")
_HIDDEN_STYLE = re.compile(r"display\s?:\s*none|visibility\s?:\s*hidden|mso-hide\s?:\s*all")
_HIDDEN_CLASSES = {"hidden", "hide", "sr-only", "visually-hidden", "screen-reader-text", "headerlink", "permalink"}
_CONTAINERS = {
    "div",
    "ul",
    "ol",
    "p",
    "table",
    "td",
    "section",
    "span",
    "header",
    "footer",
    "aside",
    "nav",
    "form",
    "a",
}
_SENTENCE_END = re.compile(r"[。；]|[a-z]{2}\.(?:\s|$)")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def remove_unseen(root: HtmlElement) -> None:
    controlled = {
        name.lstrip("#")
        for value in root.xpath("//@aria-controls | //@data-target | //@data-bs-target | //a/@href")
        for name in value.split()
    }
    for element in list(root.iterdescendants()):
        if element.tag in _NEVER_TEXT or (_is_hidden(element) and not _can_be_opened(element, controlled)):
            element.drop_tree()


def remove_menus(root: HtmlElement) -> None:
    """A page that is all links, such as an index of forms, keeps them."""
    menus: list[HtmlElement] = []
    pending = list(root)
    while pending:
        element = pending.pop()
        if _is_menu(element):
            menus.append(element)
        else:
            pending += element
    if sum(map(_length, menus)) < _length(root):
        for menu in menus:
            menu.drop_tree()


def _names(element: HtmlElement) -> str:
    names = f"{element.get('id', '')} {element.get('class', '')}"[:500]
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", names).lower()


def _length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _is_hidden(element: HtmlElement) -> bool:
    if element.tag == "body":  # hidden until a script has run
        return False
    return (
        element.get("hidden") not in (None, "until-found")
        or bool(_HIDDEN_STYLE.search(element.get("style", "").lower()))
        or not _HIDDEN_CLASSES.isdisjoint(element.get("class", "").split())
    )


def _can_be_opened(element: HtmlElement, controlled: set[str]) -> bool:
    """An accordion's or a tab's panel is hidden only until someone clicks."""
    if element.tag in ("span", "a", "font"):
        return False
    if element.get("id") in controlled or element.get("role") in ("tabpanel", "region") or element.tag == "dd":
        return True
    opener, parent = element.getprevious(), element.getparent()
    if opener is not None and (
        opener.tag == "button" or opener.xpath("descendant-or-self::*[@onclick or @aria-expanded]")
    ):
        return True
    around = _names(parent).replace("content", "") if parent is not None else ""
    return bool(_OPENS_ON_CLICK.search(f"{_names(element)} {around}"))


def _is_menu(element: HtmlElement) -> bool:
    role, names = element.get("role"), _names(element)
    if element.tag == "button":
        return element.get("aria-expanded") is None and _length(element) < 12 and not _is_in_heading(element)
    if element.tag == "noscript":
        return _length(element) < 200
    if element.tag not in _CONTAINERS or element.xpath("descendant::main | descendant::article"):
        return False
    if _COOKIE_NOTICE.search(names):
        return _length(element) < 600
    is_declared = element.tag == "nav" or role in _MENU_ROLES
    is_named = element.tag in ("header", "footer", "aside") or role in _FRAME_ROLES or _MENU_NAME.search(names)
    links = [link for link in element.iter("a") if link.get("href") is not None]
    if not (is_declared or links):
        return False
    total = _length(element)
    unlinked = total - sum(map(_length, links))
    if is_declared:
        return unlinked < 200 or unlinked < total / 2
    if is_named:
        return unlinked <= total * 0.6 and not _holds_content(element)
    return len(links) >= 3 and unlinked <= total * 0.15 and total < 20 * len(links) and _is_at_edge(element)


def _is_in_heading(element: HtmlElement) -> bool:
    return next(element.iterancestors(*_HEADINGS), None) is not None


def _holds_content(element: HtmlElement) -> bool:
    unlinked = element.xpath("descendant::text()[not(ancestor::a[@href])]")
    has_title = any(heading.find(".//a[@href]") is None for heading in element.iter("h1"))
    return has_title or len(_SENTENCE_END.findall(" ".join(unlinked))) > 0


def _is_at_edge(element: HtmlElement) -> bool:
    """A bare row of links is a menu at the very top or bottom of a page; elsewhere it is a list of forms or such."""
    if element.tag == "td" or element.xpath("ancestor::main | ancestor::article"):
        return False
    if not element.xpath("preceding::text()[normalize-space()][not(ancestor::a[@href])][1]"):
        return True
    is_row = element.tag not in ("ul", "ol", "table") and element.find(".//li") is None
    return is_row and not element.xpath("following::text()[normalize-space()][1]")
