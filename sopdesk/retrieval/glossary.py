"""Finds the documents' words for the words in a question."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from sopdesk.text.terms import words

_LONGEST_PHRASE = 24  # in words, where each Chinese character is one

Words = tuple[str, ...]


@dataclass(frozen=True)
class Expansion:
    said: Words
    means: tuple[str, ...]


class Glossary:
    def __init__(self, entries: Iterable[tuple[str, Sequence[str]]]) -> None:
        self.meanings: dict[Words, list[str]] = {}
        for term, means in entries:
            self.meanings.setdefault(words(term), []).extend(means)


@cache
def starter_glossary() -> Glossary:
    lines = files(__package__).joinpath("starter_glossary.txt").read_text("utf-8").splitlines()
    sides = [
        [re.split(r" ?\| ?", side.strip()) for side in line.split("=")]
        for line in lines
        if "=" in line and line[0] != "#"
    ]
    return Glossary((term, means) for terms, means in sides for term in terms)


def expansions(question: str, glossaries: Sequence[Glossary]) -> list[Expansion]:
    """The longest phrase wins, and for one phrase the first glossary that has it."""
    asked, found, start = words(question), [], 0
    while start < len(asked):
        phrases = (asked[start:end] for end in range(min(len(asked), start + _LONGEST_PHRASE), start, -1))
        known = ((phrase, g.meanings[phrase]) for phrase in phrases for g in glossaries if phrase in g.meanings)
        said, means = next(known, (asked[start : start + 1], []))
        if others := [meaning for meaning in dict.fromkeys(means) if words(meaning) != said]:
            found.append(Expansion(said, tuple(others)))
        start += len(said)
    return list(dict.fromkeys(found))
