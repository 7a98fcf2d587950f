"""A question made ready for each kind of search."""

from collections.abc import Sequence
from dataclasses import dataclass

from sopdesk.retrieval.glossary import Expansion, Glossary, expansions
from sopdesk.text.bm25 import clause_term
from sopdesk.text.markers import cited_clauses
from sopdesk.text.terms import terms

_CLAUSE_WEIGHT = 5.0


@dataclass(frozen=True)
class Query:
    text: str
    expansions: tuple[Expansion, ...]
    clauses: tuple[str, ...]  # the numbers of the clauses it names

    @property
    def added_words(self) -> list[str]:
        return list(dict.fromkeys(meaning for expansion in self.expansions for meaning in expansion.means))

    def term_weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for meaning in self.added_words:
            its_terms = terms(meaning)
            # A long phrase has many terms, and must not outweigh the question's own words.
            weight = max(sum(len(term) > 1 for term in its_terms), 1) ** -0.5
            weights |= {term: max(weight, weights.get(term, 0)) for term in its_terms}
        clauses = dict.fromkeys(map(clause_term, self.clauses), _CLAUSE_WEIGHT)
        return weights | dict.fromkeys(terms(self.text), 1.0) | clauses


def prepare(text: str, own: Glossary, general: Sequence[Glossary]) -> Query:
    return Query(text, tuple(expansions(text, own, general)), tuple(cited_clauses(text)))
