"""Mends typing slips in English, towards words that the asker's own candidates use."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

from sopdesk.encoders.protocols import Embedder
from sopdesk.retrieval.glossary import starter_glossary
from sopdesk.text.terms import terms

_WORD = re.compile(r"(?<![\w'’-])[A-Za-z][a-z]{4,19}(?![\w'’-])", re.ASCII)
_MOST_MENDED = 8


def respelled(question: str, texts: Iterable[str], embedder: Embedder) -> str:
    """A word that the embedder knows whole is a real one, so "dress" never becomes "press"."""
    typed = list(dict.fromkeys(_WORD.findall(question)))
    sizes = embedder.count_tokens([f" {word.lower()}" for word in typed])
    odd = [word for word, tokens in zip(typed, sizes, strict=True) if tokens > 1][:_MOST_MENDED]
    known = {*_WORD.findall(" ".join(texts).lower()), *_glossary_words()} if odd else set()
    mended = {}
    for word in odd:
        lower = word.lower()
        alike = sorted(each for each in known if each[0] == lower[0] and abs(len(each) - len(lower)) <= 1)
        for match in get_close_matches(lower, alike, 1, 0.8):
            if _is_one_slip(lower, match) and terms(match) != terms(lower):
                mended[word] = match
    return _WORD.sub(lambda found: mended.get(found[0], found[0]), question)


def _is_one_slip(typed: str, meant: str) -> bool:
    """A letter left out, added, changed, or swapped with the next."""
    same = next(
        (at for at, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), min(len(typed), len(meant))
    )
    a, b = typed[same:], meant[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a[1::-1] + a[2:] == b


@cache
def _glossary_words() -> list[str]:
    entries = (entry for alike in starter_glossary().by_words.values() for entry in alike)
    return _WORD.findall(" ".join(entry.said for entry in entries))
