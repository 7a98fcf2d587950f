"""Removes what is not a page's content. A name alone never condemns text: it must also look like a menu."""

import re

from lxml import etree
from lxml.html import HtmlElement

_NEVER_TEXT = (
    *("script", "style", "template", "title", "svg", "canvas", "iframe", "audio", "video", "select", "datalist"),
    *("del", "rt", "rp", "xml", "noembed"),
)
_MENU_ROLES = {"navigation", "menu", "menubar", "search", "toolbar"}
_FRAME_ROLES = {"banner", "contentinfo", "complementary"}
_MENU_NAME = re.compile(
    r"(?<![a-z])(?:\w{0,6}(?:nav|menu)(?:bar|s|igation|box)?|breadcrumbs?|crumbs?|path|header|footer|masthead|sidebar|"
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
_SHOWN_ON_WIDE_SCREENS = re.compile(r"(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)")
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
    pending, edges = list(root), _at_edges(root)
    while pending:
        element = pending.pop()
        if _is_menu(element, element in edges):
            menus.append(element)
        else:
            pending += element
    if sum(map(_length, menus)) < _length(root):
        for menu in menus:
            menu.clear(keep_tail=True)  # an emptied cell keeps the next ones in their columns


def _names(element: HtmlElement) -> str:
    names = f"{element.get('id', '')} {element.get('class', '')}"[:500]
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", names).lower()


def _length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _is_hidden(element: HtmlElement) -> bool:
    if element.tag == "body":  # hidden until a script has run
        return False
    classes = element.get("class", "")
    return (
        element.get("hidden") not in (None, "until-found")
        or bool(_HIDDEN_STYLE.search(element.get("style", "").lower()))
        or (not _HIDDEN_CLASSES.isdisjoint(classes.split()) and not _SHOWN_ON_WIDE_SCREENS.search(classes))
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


def _is_menu(element: HtmlElement, is_at_edge: bool) -> bool:
    role, names = element.get("role"), _names(element)
    if element.tag == "button":
        return _length(element) < 12 and not _opens_a_panel(element)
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
    if is_named and (len(links) > 1 or "skip" in names):  # one link may be an accordion's title
        return unlinked <= total * 0.6 and not _holds_content(element)
    return len(links) >= 3 and unlinked <= total * 0.15 and total < 20 * len(links) and is_at_edge


def _opens_a_panel(button: HtmlElement) -> bool:
    following = button.getnext()
    return (
        any(re.search("toggle|target|expanded|controls", name) for name in button.attrib)
        or bool(_OPENS_ON_CLICK.search(_names(button)))
        or next(button.iterancestors(*_HEADINGS), None) is not None
        or (following is not None and _is_hidden(following))
    )


def _holds_content(element: HtmlElement) -> bool:
    unlinked = element.xpath("descendant::text()[not(ancestor::a[@href])]")
    has_title = any(heading.find(".//a[@href]") is None for heading in element.iter("h1"))
    return has_title or len(_SENTENCE_END.findall(" ".join(unlinked))) > 0


def _at_edges(root: HtmlElement) -> set[HtmlElement]:
    """A bare row of links is a menu at the very top or bottom of a page; elsewhere it is a list of forms or such."""
    leading: set[HtmlElement] = set()
    last = root
    links = 0
    is_top = True
    for event, element in etree.iterwalk(root, events=("start", "end")):
        links += (element.tag == "a") * (1 if event == "start" else -1)
        if is_top and event == "start":
            leading.add(element)
        if text := (element.text if event == "start" else element.tail):
            is_top = is_top and (links > 0 or not any(map(str.isalnum, text)))
            last = element if text.strip() and event == "start" else last
    trailing = {one for one in last.iterancestors() if one.tag != "table" and one.find(".//li") is None}
    return {one for one in leading | trailing if next(one.iterancestors("main", "article"), None) is None}


def label_tab_panels(root: HtmlElement) -> None:
    """The row of tabs goes as a menu, yet each tab says whom or what its panel is about."""
    panels = {element.get("id"): element for element in root.xpath("//*[@id]")}
    for tab in root.xpath("//*[@role='tab' or @data-toggle='tab' or @data-bs-toggle='tab']"):
        target = tab.get("aria-controls") or tab.get("data-bs-target") or tab.get("href") or ""
        if (panel := panels.pop(target.lstrip("#"), None)) is not None:
            label = root.makeelement("p")
            label.text, label.tail, panel.text = tab.text_content(), panel.text, None
            panel.insert(0, label)
            tab.clear(keep_tail=True)
