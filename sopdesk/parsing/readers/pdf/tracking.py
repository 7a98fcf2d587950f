"""Closes up a page whose characters are all set apart, as Word's character grid and expanded spacing do."""

from itertools import pairwise
from statistics import median

from sopdesk.parsing.readers.pdf.lines import WORD_GAP, is_wide
from sopdesk.parsing.readers.pdf.model import Span

_WIDEST = 1.1  # in font sizes
_LEAST_CHARACTERS = 20


def without_tracking(spans: list[Span]) -> list[Span]:
    """Each span takes in the usual gap after it, which would otherwise pass for a space or a gutter."""
    lone = [
        gap
        for span, following in pairwise(spans)
        if len(span.text) == 1 and is_wide(span.text) and WORD_GAP < (gap := _gap(span, following)) < _WIDEST
    ]
    if len(lone) < max(_LEAST_CHARACTERS, 0.4 * sum(len(span.text) for span in spans)):
        return spans
    usual = median(lone)
    closed = []
    for span, following in pairwise([*spans, spans[-1]]):
        gap = _gap(span, following)
        if 0 < gap < usual + WORD_GAP:  # PDFium makes up a space between Latin letters that far apart
            span = span._replace(text=span.text.rstrip())
        closed.append(span._replace(right=span.right + min(gap, usual) * span.size) if 0 < gap < 3 else span)
    return closed


def _gap(span: Span, following: Span) -> float:
    is_level = not span.turn and abs(following.middle - span.middle) < 0.3 * span.size
    return (following.left - span.right) / span.size if is_level else 0
