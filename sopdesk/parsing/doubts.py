"""The warning that a scan may have been misread. It is stored as words, and an answer finds its page again by them."""

import re
from collections.abc import Iterable

_WARNING = re.compile(r"(?:page (\d+)|a picture) .*; check it against the picture")


def doubt(page: int | None, what: str) -> str:
    """`what` goes on from "page 3", as in "has ink that could not be read"."""
    return f"{f'page {page}' if page else 'a picture'} {what}; check it against the picture"


def doubtful_pages(warnings: Iterable[str]) -> set[int | None]:
    """None stands for a document with no pages."""
    return {int(found[1]) if found[1] else None for found in map(_WARNING.fullmatch, warnings) if found}
