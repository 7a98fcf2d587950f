"""The addresses behind links. They stand at the end of their paragraph or cell, so that its words read on unbroken."""

import re
from collections.abc import Iterable
from urllib.parse import quote

_SAFE = re.compile(r"https?://[^/\s]|mailto:\S|tel:\S", re.IGNORECASE)
_LONGEST, _MOST = 500, 10
ADDRESS = re.compile(r" ?<((?:https?://|mailto:|tel:)[^\s<>]+)>", re.IGNORECASE)


def with_addresses(text: str, addresses: Iterable[str]) -> str:
    """In the order of their links. One is left out if the text spells it, or a browser could not safely open it."""
    safe = (each.strip() for each in addresses if _SAFE.match(each.strip()) and len(each) <= _LONGEST)
    unspelt = [each for each in dict.fromkeys(safe) if re.sub(r"^\w+:(?://)?|/$", "", each) not in text]
    written = (re.sub(r"[\s<>|]", lambda sign: quote(sign[0]), each) for each in unspelt[:_MOST])
    return text + "".join(f" <{each}>" for each in written) if text.strip() else text


def without_addresses(text: str) -> str:
    """For ranking, and for judging what a line is."""
    return ADDRESS.sub("", text) if "<" in text else text
