"""What a page's styles do to its text: they hide it, make it white on white, or draw it as ticks."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from lxml.html import HtmlElement

from sopdesk.parsing.readers.symbols import in_font, is_symbol_font
from sopdesk.parsing.readers.white_text import is_white

if TYPE_CHECKING:
    from sopdesk.parsing.readers.css import Declarations, Rule, Style

# Only a page that has one of these is worth the time of working out its styles.
_TELLING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:opacity|font-size)\s*:\s*0(?!\.?0*[1-9])|:\s*-\d{3}"
    r"|(?<![\w-])color\s*:\s*(?:white|snow|ghostwhite|transparent|#?f(?:ff|[5-9a-f]f)|rgba?\(\s*(?:2[45]\d|100%)|hsl)"
    r"|dings|dingbats|marlett|content\s*:\s*['\"](?:[✓✔✗✘✕✖×√☑☒☐✅❌]|\\0*2[67])"
)
_ZERO = re.compile(r"0+(?:\.0+)?(?:[a-z]+|%)?")
_OFF_THE_PAGE = re.compile(r"-(?:999|\d{4,})[\d.]*(?:px|r?em|pt)")
_HIDES: dict[str, Callable[[str], object]] = {
    "display": lambda value: value == "none",
    "visibility": lambda value: value in ("hidden", "collapse"),
    "opacity": _ZERO.fullmatch,
    **dict.fromkeys(("left", "top", "text-indent"), _OFF_THE_PAGE.fullmatch),
}
_MARK = re.compile(r"[\"']\s*([✓✔✗✘✕✖×√☑☒☐✅❌])\W*")
_CLEAR = ("", "none", "transparent", "initial", "inherit", "unset")
_GIVE_CONTRAST = {"background-image", "text-shadow", "box-shadow", "-webkit-text-stroke", "-webkit-text-fill"}


class _Look(NamedTuple):
    """What an element hands down to its children."""

    has_white_ink: bool = False
    has_white_ground: bool = False
    has_no_size: bool = False
    font: str = ""


def apply_styles(root: HtmlElement, is_whole_page: bool) -> int:
    """Gives the number of white pieces of text that it removed. Hidden elements are only marked, since some open."""
    sheets_text = " ".join(sheet.text or "" for sheet in root.iter("style"))
    old_forms = (f"color:{value}" for value in root.xpath("//font/@color | //font/@face | //body/@text"))
    if not _TELLING.search(" ".join({sheets_text, *root.xpath("//@style"), *old_forms}).lower()):
        return 0
    from sopdesk.parsing.readers.css import StyleSheets, names_of

    sheets = StyleSheets(root)
    styles = list(sheets.styles(root))
    # Styles that are not in the file, or not understood, may put any colour behind the text.
    has_other_sheets = sheets.is_partly_understood or re.search("@import|color-scheme", sheets_text)
    has_other_sheets = has_other_sheets or root.xpath("boolean(//link[contains(@rel, 'tylesheet')] | //script[@src])")
    scripted = set(re.findall(r"['\"][.#]?([\w-]+)['\"]", " ".join(root.xpath("//script/text() | //@onclick"))))
    showing = {name: [rule for rule in sheets.rules if _shows(rule, name)] for name in _HIDES}
    looks = {None: _Look(has_white_ground=is_whole_page and not has_other_sheets)}
    hidden, white = [], 0
    for element, style in styles:
        look = looks[element.getparent()]
        if has_other_sheets and element.get("class"):
            look = look._replace(has_white_ground=False)
        looks[element] = look = _look(element, style, look)
        for name in _hidden_by(style):
            names = names_of(element)
            if element.get("id") not in scripted and not _is_shown_later(name, style, names, showing[name], scripted):
                hidden.append(element)
        if element.tag not in ("style", "script", "title"):
            white += _redraw(element, style, look)
    whole = _visible_length(root) if hidden else 0
    for element in hidden:
        # A page may hide all of itself until its scripts have run.
        if next(element.iter("main"), None) is None and _visible_length(element) < whole:
            element.set("hidden", "")
    return white


def _visible_length(element: HtmlElement) -> int:
    unshown = sum(len("".join((one.text or "").split())) for one in element.iter("style", "script", "title"))
    return len("".join(element.text_content().split())) - unshown


def _hidden_by(style: "Style") -> list[str]:
    values = style.values
    names = [name for name in values if name in _HIDES and _HIDES[name](values[name])]
    if names and not {"animation", "animation-name", "transition"}.isdisjoint(values):  # it fades or slides in
        return [name for name in names if name == "display"]
    return names


def _shows(rule: "Rule", name: str) -> bool:
    value = rule.important.get(name) or rule.normal.get(name)
    return value is not None and not _HIDES[name](value)


def _is_shown_later(name: str, style: "Style", names: set[str], showing: list["Rule"], scripted: set[str]) -> bool:
    """In print, on another screen, or after a click: some rule is waiting to show it."""
    if any(_shows(rule, name) for rule in style.sometimes):
        return True
    if (hiding := style.sources.get(name)) is None:
        return False
    if any("print" in one.lower() or one[1:] in scripted for one in hiding.subject & hiding.names):
        return True
    for rule in showing:
        is_named = bool(rule.subject & rule.names)
        is_for_it = rule.subject <= names or hiding.subject <= rule.subject
        if is_for_it and (is_named or rule.names & hiding.names) and rule not in style.rules:
            return True
    return False


def _look(element: HtmlElement, style: "Style", inherited: _Look) -> _Look:
    values: Declarations = style.values
    if not (values or element.attrib or style.sometimes or style.decorations or element.tag in ("mark", "button")):
        return inherited
    ink, ground, has_no_size, font = inherited
    if colour := values.get("color") or element.get("color") or element.get("text"):
        ink = ink if colour == "inherit" else _is_white(colour) or colour == "transparent"
    elif element.tag in ("a", "button"):  # browsers give these a colour of their own
        ink = False
    if (fill := values.get("background") or element.get("bgcolor") or "") not in _CLEAR:
        ground = _is_white(fill)
    elif "position" in values and values["position"] != "static":  # it may lie over a picture
        ground = False
    others = [rule.normal | rule.important for rule in style.sometimes + style.decorations]
    if (
        any(values.get(name, "") not in _CLEAR for name in _GIVE_CONTRAST)
        or any(name.startswith(("background", "color")) for other in others for name in other)
        or element.get("background")
        or element.tag in ("mark", "button")
    ):
        ground = False
    if (size := values.get("font-size")) or "font" in values or any("font-size" in other for other in others):
        has_no_size = bool(_ZERO.fullmatch(size or "")) and not others
    family = values.get("font-family") or element.get("face") or values.get("font", "").rpartition("px")[2]
    return _Look(ink, ground, has_no_size, family.partition(",")[0] or font)


@lru_cache(maxsize=256)
def _is_white(value: str) -> bool:
    from tinycss2.color3 import RGBA, parse_color

    colour = parse_color(value) or parse_color(f"#{value}")
    if not isinstance(colour, RGBA) or colour.alpha < 1:
        return False
    return is_white("".join(f"{round(min(max(part, 0), 1) * 255):02x}" for part in colour[:3]))


def _redraw(element: HtmlElement, style: "Style", look: _Look) -> bool:
    """Changes the element's own text. Says whether white text was removed."""
    is_white_on_white = look.has_white_ink and look.has_white_ground
    had_text = False
    if is_white_on_white or look.has_no_size or is_symbol_font(look.font):
        for node, place in [(element, "text"), *((child, "tail") for child in element)]:
            if (text := getattr(node, place) or "").strip():
                had_text = True
                setattr(node, place, " " if is_white_on_white or look.has_no_size else _in_font(text, look.font))
    for rule in style.decorations[-1:]:
        mark = _MARK.fullmatch(rule.normal.get("content", ""))
        if mark and not element.text_content().strip() and element.xpath("boolean(ancestor-or-self::td)"):
            element.text = mark[1]
    return is_white_on_white and had_text


def _in_font(text: str, font: str) -> str:
    # The parser lets control characters through, but lxml refuses to set them.
    return in_font(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text), font)
