"""A question made ready for each kind of search."""

from collections.abc import Sequence
from dataclasses import dataclass

from sopdesk.retrieval.glossary import Expansion, Glossary, expansions
from sopdesk.text.bm25 import clause_term
from sopdesk.text.markers import cited_clauses
from sopdesk.text.terms import terms


@dataclass(frozen=True)
class Query:
    text: str
    expansions: tuple[Expansion, ...]
    clauses: tuple[str, ...]  # the numbers of the clauses it names

    @property
    def added_words(self) -> list[str]:
        return list(dict.fromkeys(meaning for expansion in self.expansions for meaning in expansion.means))

    def term_weights(self) -> dict[str, float]:
        weights = {term: 0.5 for meaning in self.added_words for term in terms(meaning)}
        return weights | dict.fromkeys(terms(self.text), 1.0) | dict.fromkeys(map(clause_term, self.clauses), 3.0)


def prepare(text: str, glossaries: Sequence[Glossary]) -> Query:
    return Query(text, tuple(expansions(text, glossaries)), tuple(cited_clauses(text)))
