"""How much of a question a text takes up."""

from collections.abc import Sequence, Set
from math import log

from sopdesk.retrieval.query import Query
from sopdesk.text.terms import terms


class Coverage:
    """A word counts for more the fewer of the candidates have it. A glossary's word stands for the question's own."""

    def __init__(self, query: Query) -> None:
        self._own = query.own_terms
        self._synonyms = [
            (set(terms(each.said)) & self._own.keys(), [set(terms(meaning)) for meaning in each.means])
            for each in query.expansions
        ]
        self._weights = dict(self._own)
        self._seen: set[str] = set()

    def met_in(self, text: str) -> frozenset[str]:
        used = set(terms(text))
        meant = (said for said, meanings in self._synonyms if any(each and each <= used for each in meanings))
        return frozenset(used & self._own.keys()).union(*meant)

    def weigh_by(self, candidates: Sequence[Set[str]]) -> None:
        counts = {term: sum(term in met for met in candidates) for term in self._own}
        self._seen = {term for term, count in counts.items() if count}
        self._weights = {
            term: self._own[term] * log(1 + (len(candidates) + 1) / (count + 1)) for term, count in counts.items()
        }

    def of_seen(self, met: Set[str]) -> float:
        """Of the words that some candidate has, which is what tells candidates apart."""
        return self._sum(met & self._seen) / (self._sum(self._seen) or 1)

    def of_all(self, met: Set[str]) -> float:
        return self._sum(met) / (self._sum(self._own.keys()) or 1)

    @property
    def unseen(self) -> float:
        """The share of the question that no candidate takes up."""
        return 1 - self.of_all(self._seen)

    def _sum(self, some: Set[str]) -> float:
        return sum(self._weights[term] for term in sorted(some))
