"""Finds a quote in its text. The same words may be the end of another rule, or stand under several brackets."""

import re

from sopdesk.text.sections import Span, line_spans
from sopdesk.text.sentences import sentence_spans


def places_of(quote: str, text: str, answer: str = "") -> list[Span]:
    """The likeliest: whole sentences before parts of one, then those whose line above is in the `answer` too."""
    found = [Span(*each.span()) for each in re.finditer(re.escape(quote), text)] if quote else []
    if len(found) < 2:
        return found
    sentences = [sentence for line in line_spans(text) for sentence in sentence_spans(text, line)]
    starts, ends = {each.start for each in sentences}, {each.end for each in sentences}

    def likelihood(place: Span) -> tuple[int, bool]:
        above = text[: text.rfind("\n", 0, place.start) + 1].rstrip("\n").rpartition("\n")[2]
        return (place.start in starts) + (place.end in ends), bool(above) and above in answer

    best = max(map(likelihood, found))
    return [place for place in found if likelihood(place) == best]
