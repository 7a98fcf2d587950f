"""Finds struck-out text. An amended rule is often printed with the old figure beside the new."""

from bisect import bisect_left, bisect_right

from sopdesk.parsing.readers.inline import struck
from sopdesk.parsing.readers.pdf.model import Box, Span


def mark_struck(spans: list[Span], rules: list[Box]) -> list[Span]:
    """A strike runs through the middle of its text and ends with it, unlike a table's rule or an underline."""
    strikes = [rule for rule in rules if rule[3] - rule[1] < 2]
    if not strikes:
        return spans
    upright = sorted((span for span in spans if not span.turn), key=lambda span: span.middle)
    middles = [span.middle for span in upright]
    crossed: set[Span] = set()
    for left, top, right, _ in strikes:
        near = upright[bisect_left(middles, top - 6) : bisect_right(middles, top + 6)]
        under = [
            span
            for span in near
            if abs(span.middle - top) < 0.2 * span.size
            and left - 0.3 * span.size < span.left < span.right < right + 0.3 * span.size
        ]
        if sum(span.right - span.left for span in under) > 0.7 * (right - left):
            crossed.update(under)
    return [_struck(span) if span in crossed else span for span in spans] if crossed else spans


def _struck(span: Span) -> Span:
    return span._replace(text=struck(span.text.strip()) + " " * span.text.endswith(" "))
