"""Checks what people type for each other."""

from sopdesk.errors import InvalidInputError, TooLargeError
from sopdesk.text.fold import tidy


def checked_text(text: str, what: str, longest: int, may_be_empty: bool = False) -> str:
    """It keeps its lines."""
    if len(text) > longest:
        raise TooLargeError(f"The {what} has {len(text):,} characters; the limit is {longest:,}. Shorten it.")
    if not (cleaned := "\n".join(map(tidy, text.splitlines())).strip()) and not may_be_empty:
        raise InvalidInputError(f"The {what} is empty.")
    return cleaned


def checked_lines(lines: list[str], what: str, most: int, longest: int) -> list[str]:
    """Each on one line, with no blanks or repeats."""
    cleaned = list(dict.fromkeys(filter(None, (tidy(checked_text(each, what, longest, True)) for each in lines))))
    if not 1 <= len(cleaned) <= most:
        raise InvalidInputError(f"Give 1 to {most} {what}s, not {len(cleaned):,}.")
    return cleaned
