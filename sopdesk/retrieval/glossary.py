"""Finds the documents' words for the words in a question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from sopdesk.text.language import is_chinese
from sopdesk.text.terms import word_spans, words


@dataclass(frozen=True)
class Expansion:
    said: str
    means: tuple[str, ...]
    is_topic: bool = True
    is_own: bool = False  # an admin wrote it


class Glossary:
    def __init__(self, entries: Iterable[Expansion]) -> None:
        self.by_words: dict[tuple[str, ...], list[Expansion]] = {}
        for entry in entries:
            self.by_words.setdefault(words(entry.said), []).append(entry)
        self.longest: dict[str, int] = {}  # in words, of the phrases that start with each word
        for phrase in filter(None, self.by_words):
            self.longest[phrase[0]] = max(len(phrase), self.longest.get(phrase[0], 0))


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
        longest = max(each.longest.get(asked[start], 0) for each in (own, *general))
        phrases = (asked[start:end] for end in range(min(len(asked), start + longest), start, -1))
        said = next(filter(look_up, phrases), asked[start : start + 1])
        entries = look_up(said)
        means = {words(meaning): meaning for entry in entries for meaning in entry.means if words(meaning) != said}
        if means:
            found.append(Expansion(entries[0].said, tuple(means.values()), entries[0].is_topic, entries[0].is_own))
        start += len(said)
    return list(dict.fromkeys(found))


def reworded(question: str, found: Sequence[Expansion]) -> str:
    """With the documents' word in place of each of the company's own, which no encoder can know."""
    for expansion in (each for each in found if each.is_own):
        said, asked, spans = words(expansion.said), words(question), word_spans(question)
        meaning = max(expansion.means, key=lambda each: is_chinese(each) == is_chinese(question))
        for at in reversed([at for at in range(len(asked)) if asked[at : at + len(said)] == said]):
            question = question[: spans[at][0]] + meaning + question[spans[at + len(said) - 1][1] :]
    return question
