"""The kinds of character formatting that change what plain text means."""

import re

from sopdesk.text.addresses import with_addresses

_LINK = re.compile("\x02([^\x02\x03]*)\x03")
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def raised(text: str) -> str:
    """A note's number after a figure must not become its last digit: 10² is not 102."""
    return text.translate(_RAISED) if text.strip(" )-").replace(",", "").isdigit() else text


def struck(text: str) -> str:
    """Struck-out text is still on the page, but must not read as if it held."""
    return f"~~{text}~~" if text.strip() else text


def linked(text: str, address: str | None) -> str:
    """Marks the address where its text stands, until the line is whole and goes through `with_links`."""
    if not address or not text.strip():
        return text
    words = text.rstrip()
    return f"{words}\x02{''.join(filter(str.isprintable, address))}\x03{text[len(words) :]}"


def with_links(line: str) -> str:
    return with_addresses(without_links(line), _LINK.findall(line)) if "\x02" in line else line


def without_links(line: str) -> str:
    return _LINK.sub("", line)
