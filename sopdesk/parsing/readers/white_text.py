"""White text on a white ground, which no reader sees. Where the ground is not known, the text stays."""

import re

from sopdesk.parsing.readers.package import Element, Package

_WHITE = re.compile(r"(?:[\da-f]{2})?(?:f[5-9a-f]){3}", re.IGNORECASE)


def is_white(colour: str | None) -> bool:
    """`colour` is RRGGBB or AARRGGBB. One that the eye cannot tell from white counts."""
    return bool(colour and _WHITE.fullmatch(colour))


def white_text_warnings(count: int) -> list[str]:
    advice = "give it a colour if it is meant to be read"
    return [f"{count} piece(s) of hidden text, white on white, were left out; {advice}"] if count else []


def white_in_theme(package: Package, part: str) -> set[str]:
    """The names, such as lt1, of the white colours in the theme of `part`."""
    if (theme := package.linked(part, "theme")) is None:
        return {"lt1"}
    colours = package.xml(theme).iterfind("themeElements/clrScheme/*/*")
    return {parent.tag for one in colours if is_white_colour(one, set()) and (parent := one.getparent()) is not None}


def is_white_colour(colour: Element | None, white_names: set[str]) -> bool:
    """For a drawing's colour element. Its children darken it, or let another colour through."""
    if colour is None or len(colour):
        return False
    value = colour.get("lastClr") or colour.get("val")
    return value in white_names if colour.tag == "schemeClr" else value in ("white", "window") or is_white(value)
