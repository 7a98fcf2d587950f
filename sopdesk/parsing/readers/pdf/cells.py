"""Spells out the text of one table cell."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sopdesk.parsing.readers.pdf.direction import mark_vertical, rows_by_direction
from sopdesk.parsing.readers.pdf.lines import text_of
from sopdesk.parsing.readers.pdf.markers import marker_of
from sopdesk.parsing.readers.pdf.model import Row, Span, links_of
from sopdesk.parsing.readers.pdf.wrapping import Vocabulary, before_break
from sopdesk.text.addresses import with_addresses

_NO_WORDS = Vocabulary()
_CUT_NUMBER = re.compile(r"\d,\d{0,2}\n\d|\d\n[,.]\d")


def cell_text(rows: Sequence[Row]) -> str:
    text, links = join_in_cell([text_of(row) for row in rows]), links_of(span for row in rows for span in row)
    return with_addresses(text, links) if links else text


def spans_text(spans: list[Span]) -> str:
    """Whichever way they run."""
    return join_in_cell([cell_text(rows) for rows in rows_by_direction(mark_vertical(spans))])


def is_figure(text: str) -> bool:
    """Such as 3,500, NT$800 or 14 days."""
    return (
        sum(not character.isdigit() for character in text) <= 8
        and any(map(str.isdigit, text[:4]))
        and not marker_of(text)
    )


def join_in_cell(lines: Sequence[str]) -> str:
    """Wrapped lines close up; the items of a list stay apart."""
    lines = [line for line in lines if line]
    parts = []
    for line, following in pairwise(lines):
        if _CUT_NUMBER.search(f"{line[-4:]}\n{following[:2]}"):
            parts.append(line)
        elif marker_of(following):
            parts.append(line + " ")
        else:
            parts.append(before_break(line, following, _NO_WORDS))
    return "".join(parts + lines[-1:])
