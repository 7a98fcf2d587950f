"""Tells which of the three supported languages a text is in."""

import re
from typing import Literal

from sopdesk.text.fold import HAN, to_simplified, to_traditional

Language = Literal["zh-Hant", "zh-Hans", "en"]

_CHARACTER, _WORD = re.compile(f"[{HAN}]"), re.compile("[A-Za-z]+")


def is_chinese(text: str) -> bool:
    """By the greater share, since each language borrows the other's terms. A word is about two characters."""
    characters = len(_CHARACTER.findall(text))
    return characters > 0 and characters >= len(_WORD.findall(text)) * 1.5


def language_of(text: str) -> Language:
    """Chinese that reads the same in both scripts counts as Traditional."""
    if not is_chinese(text):
        return "en"
    only_traditional = sum(a != b for a, b in zip(text, to_simplified(text), strict=False))
    only_simplified = sum(a != b for a, b in zip(text, to_traditional(text), strict=False))
    return "zh-Hans" if only_simplified > only_traditional else "zh-Hant"
