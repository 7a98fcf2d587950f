"""Joins the two sides of a line break."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sopdesk.parsing.readers.pdf.lines import is_wide

_WORD = re.compile(r"[A-Za-zÀ-ɏ]+(?:-[A-Za-zÀ-ɏ]+)*")
_LONGEST_WORD = 40
_ENOUGH_WORDS = 400
# Parts of everyday compounds, whose hyphen belongs to them.
_FIRST_PARTS = re.compile("full|part|self|non|well|half|long|short|cross|year|one|two|three|four|five|six|third")
_LAST_PARTS = re.compile("time|based|related|term|year|month|week|day|hour|up|off|free|wide|site|level|specific")


class Vocabulary:
    """The words of a document, which tell whether a hyphen at the end of a line is part of the word."""

    def __init__(self, lines: Sequence[str] = ()) -> None:
        self._words: set[str] = set()
        for line in lines:
            if not is_wide(line[:1]):
                self._words.update(_WORD.findall(line.lower())[1 : -1 if line.endswith("-") else None])
        # Word processors hyphenate only when asked to, and a text of some length shows whether this one was.
        broken = ["".join(parts).lower() for pair in pairwise(lines) if (parts := _broken_word(*pair))]
        whole_elsewhere = sum(word in self._words for word in broken)
        self._hyphenates = 0 < len(self._words) < _ENOUGH_WORDS or whole_elsewhere > 0.25 * len(broken)

    def keeps_hyphen(self, first: str, second: str) -> bool:
        if not self._hyphenates or len(first) == 1 or not second[0].islower() or "-" in first + second:
            return True
        first, second = first.lower(), second.lower()
        if f"{first}-{second}" in self._words:
            return True
        if first + second in self._words:
            return False
        both_are_words = len(first) > 3 and len(second) > 3 and {first, second} <= self._words
        return both_are_words or bool(_FIRST_PARTS.fullmatch(first) or _LAST_PARTS.fullmatch(second))


def before_break(line: str, following: str, vocabulary: Vocabulary) -> str:
    """`line` as it reads with `following` straight after it: with a space added, its hyphen removed, or as it is."""
    if not line or not following or is_wide(line[-1]) or is_wide(following[0]):
        return line
    if line[-1] not in "-‐/–—" or line[-2:-1] in ("", " "):
        return line + " "
    parts = _broken_word(line, following)
    if parts and parts[1] in ("and", "or"):  # full- and part-time
        return line + " "
    return line[:-1] if parts and not vocabulary.keeps_hyphen(*parts) else line


def _broken_word(line: str, following: str) -> tuple[str, str] | None:
    if line.endswith(("-", "‐")) and _WORD.match(line[-2:-1]) and (second := _WORD.match(following)):
        return _WORD.findall(line[-_LONGEST_WORD:])[-1], second[0]
    return None
