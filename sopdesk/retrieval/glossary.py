"""Finds the documents' words for the words in a question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from sopdesk.text.terms import words

_LONGEST_PHRASE = 24  # in words, where each Chinese character is one


@dataclass(frozen=True)
class Expansion:
    said: str
    means: tuple[str, ...]
    is_topic: bool = True


class Glossary:
    def __init__(self, entries: Iterable[Expansion]) -> None:
        self.by_words: dict[tuple[str, ...], list[Expansion]] = {}
        for entry in entries:
            self.by_words.setdefault(words(entry.said), []).append(entry)


@cache
def starter_glossary() -> Glossary:
    lines = files("sopdesk.retrieval").joinpath("starter_glossary.txt").read_text("utf-8").splitlines()
    entries = []
    for line in (line for line in lines if line and not line.startswith("#")):
        phrases, means = (side.split(" | ") for side in line.removeprefix("~ ").split(" = "))
        entries += [Expansion(phrase, tuple(means), is_topic=not line.startswith("~")) for phrase in phrases]
    return Glossary(entries)


def expansions(question: str, own: Glossary, general: Sequence[Glossary]) -> list[Expansion]:
    """The longest phrase wins. For one phrase, the admins' own entry replaces all others."""
    asked, found, start = words(question), [], 0

    def look_up(phrase: tuple[str, ...]) -> list[Expansion]:
        return own.by_words.get(phrase) or [entry for each in general for entry in each.by_words.get(phrase, ())]

    while start < len(asked):
        phrases = (asked[start:end] for end in range(min(len(asked), start + _LONGEST_PHRASE), start, -1))
        said = next(filter(look_up, phrases), asked[start : start + 1])
        entries = look_up(said)
        means = {words(meaning): meaning for entry in entries for meaning in entry.means if words(meaning) != said}
        if means:
            found.append(Expansion(entries[0].said, tuple(means.values()), entries[0].is_topic))
        start += len(said)
    return list(dict.fromkeys(found))
