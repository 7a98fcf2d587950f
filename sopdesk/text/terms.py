"""The terms that keyword search matches on.

Chinese has no spaces and employees' words are in no dictionary, so it is indexed by characters and their pairs.
"""

import re
import threading
from functools import lru_cache

import Stemmer

from sopdesk.text.addresses import without_addresses
from sopdesk.text.fold import HAN, fold
from sopdesk.text.numerals import arabic_numerals

_UNSPACED = rf"{HAN}\u3040-\u30ff\uac00-\ud7af"
_TOKEN = re.compile(rf"([{_UNSPACED}])|(\d+(?:\.\d+)*)|([^\W\d_{_UNSPACED}]+)(?:['’][a-z]{{1,2}}\b)?|\S")
_STOP_WORDS = frozenset(
    """a about am an and any are as at be been but by can could did do does for from had has have he her his how i if in
    into is it its me my of on or our she should so than that the their them then there these they this to was we were
    what when where which who whom why will with would you your""".split()  # noqa: SIM905
)

_stemmer, _stemming = Stemmer.Stemmer("english"), threading.Lock()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    with _stemming:
        stem = str(_stemmer.stemWord(word))
    return stem if len(stem) > 1 else word  # or AED would be "a"


def terms(text: str) -> list[str]:
    found = []
    previous, previous_is_character = "", False
    for character, number, word in _TOKEN.findall(arabic_numerals(fold(without_addresses(text)))):
        unit = character or number
        if unit:
            found.append(unit)
            # A number pairs with a character, so that 第 38 條 and 第三十八条 match, but not with another number.
            if previous and (character or previous_is_character):
                found.append(previous + unit)
        elif word and (word not in _STOP_WORDS or (word == "it" and "IT" in text)):
            found.append(_stem(word))
        previous, previous_is_character = unit, bool(character)
    return found


def words(text: str) -> tuple[str, ...]:
    """Every character, number and stemmed word in order, for matching whole phrases."""
    tokens = _TOKEN.findall(fold(text))
    return tuple(
        character or number or _stem(word) for character, number, word in tokens if character or number or word
    )


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `words` stands."""
    return [token.span() for token in _TOKEN.finditer(fold(text)) if token.lastindex]
