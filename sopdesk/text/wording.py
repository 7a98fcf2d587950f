"""Looks for whole phrases in a text, whatever their script, case or inflection."""

from collections.abc import Sequence

from sopdesk.text.terms import words


class Wording:
    def __init__(self, text: str) -> None:
        self._words = _spaced(text)

    def __contains__(self, phrase: str) -> bool:
        return _spaced(phrase) in self._words


def in_words_of(text: str, question: str, synonyms: Sequence[str]) -> str:
    """The question, followed by those synonyms that the text uses. The reranker does not know that 特休 is 特別休假."""
    if not synonyms:
        return question
    used, asked = Wording(text), Wording(question)
    return " ".join([question, *(phrase for phrase in synonyms if phrase in used and phrase not in asked)])


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
