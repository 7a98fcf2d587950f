"""A question made ready for each kind of search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sopdesk.retrieval.glossary import Expansion, Glossary, expansions, reworded
from sopdesk.text.asking import Shape, asks_for_a_figure, shape_of
from sopdesk.text.bm25 import clause_term
from sopdesk.text.brackets import find_asked, subject_of
from sopdesk.text.dates import find_periods, spellings_of
from sopdesk.text.fold import fold
from sopdesk.text.language import is_chinese
from sopdesk.text.markers import cited_clauses
from sopdesk.text.terms import terms

_CLAUSE_WEIGHT = 5.0
_EARLIER_WEIGHT = 0.6
_CHATTY = 130  # in bytes


@dataclass(frozen=True)
class Query:
    question: str  # with the admins' glossary applied
    expansions: tuple[Expansion, ...]
    clauses: tuple[str, ...]  # the numbers of the clauses it names
    topic: str = ""  # the earlier question, if this is read as a follow-up to it

    @cached_property
    def text(self) -> str:
        return f"{self.topic} {self.question}".strip()

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.question)

    @cached_property
    def wants_figure(self) -> bool:
        return asks_for_a_figure(self.question)

    @property
    def is_chatty(self) -> bool:
        return len(self.text.encode()) > _CHATTY

    @cached_property
    def gives_figure(self) -> bool:
        return bool(find_asked(self.text))

    @cached_property
    def names_a_topic(self) -> bool:
        return any(each.is_topic and subject_of(each.said) for each in self.expansions)

    @cached_property
    def added_words(self) -> list[str]:
        return list(dict.fromkeys(meaning for expansion in self.expansions for meaning in expansion.means))

    @cached_property
    def own_terms(self) -> dict[str, float]:
        """Those of its subject. Three years of service fall in a bracket of every rule, so they count for little."""
        weights = {term: _EARLIER_WEIGHT * _worth(term) for term in terms(self.topic)}
        weights |= {term: _worth(term) for term in terms(self.question)}
        subject = set(terms(subject_of(self.text))) if self.gives_figure else weights
        return {term: weight if term in subject else weight / 2 for term, weight in weights.items()}

    @cached_property
    def term_weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for meaning in (*self.added_words, *(expansion.said for expansion in self.expansions if expansion.is_own)):
            its_terms = terms(meaning)
            # A long phrase has many terms, and must not outweigh the question's own words.
            weight = max(sum(len(term) > 1 for term in its_terms), 1) ** -0.5
            weights |= {term: max(weight * min(_worth(term), 0.75), weights.get(term, 0)) for term in its_terms}
        return weights | self.own_terms | dict.fromkeys(map(clause_term, self.clauses), _CLAUSE_WEIGHT)


def prepare(question: str, own: Glossary, general: Sequence[Glossary], topic: str = "") -> Query:
    found = [*expansions(f"{topic}\n{question}", own, general), *_other_calendar(f"{topic}\n{question}")]
    clauses = cited_clauses(question) or cited_clauses(topic)
    return Query(reworded(question, found), tuple(found), tuple(clauses), reworded(topic, found))


def _other_calendar(question: str) -> Iterator[Expansion]:
    """115年 for 2026, and the reverse."""
    for period in find_periods(question):
        said, (western, roc) = question[period.start : period.end], spellings_of(period.first.year)
        if western not in fold(said):
            yield Expansion(said, (western,), is_topic=False)
        elif is_chinese(question):
            yield Expansion(western, (f"{roc}年",), is_topic=False)


def _worth(term: str) -> float:
    """A Chinese word is indexed as its characters and again as their pair."""
    return 1 if term.isascii() else 0.75 if len(term) > 1 else 0.5
