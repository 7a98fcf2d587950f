"""Fits the weights of `retrieval/weights.json`, one step of the search after another.

Each corpus is always searched with weights that were fitted without it, so that later steps learn from the kind of
mistakes that new documents bring, and its own figures can be trusted.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from sopdesk.access.callers import OPERATOR
from sopdesk.evaluation.questions import Question
from sopdesk.evaluation.regression import Example, fit_choice, fit_odds
from sopdesk.evaluation.scoring import shows_evidence
from sopdesk.retrieval.follow_ups import follow_up_signals
from sopdesk.retrieval.inquiry import Inquiry
from sopdesk.retrieval.reach import Search
from sopdesk.retrieval.search import Searcher
from sopdesk.retrieval.weights import Weights, fitted
from sopdesk.store.chunks import Chunk
from sopdesk.text.fold import squash
from sopdesk.text.follow_ups import completed, topic_of
from sopdesk.text.sections import Span

Data = TypeVar("Data")

_PAIRED = 40  # questions of each corpus that are also asked after an unrelated one
_squashed = lru_cache(maxsize=20_000)(squash)


@dataclass(frozen=True)
class Corpus:
    searcher: Searcher
    questions: Sequence[Question]

    def read(self, question: str, topic: str = "", rerank: bool = True) -> Inquiry:
        asked = Search(question, rerank=rerank)
        return self.searcher.read(self.searcher.reach(OPERATOR, asked), asked, question, topic)

    def readings(self, rerank: bool = True, answerable: bool = True) -> Iterator[tuple[Question, Inquiry]]:
        """Each question as it was meant."""
        for each in (each for each in self.questions if each.evidence or not answerable):
            earlier = each.earlier[-1] if each.kind == "follow-up" else ""
            whole = completed(earlier, each.question) if earlier else each.question
            yield each, self.read(whole or each.question, "" if whole else topic_of(earlier, each.question), rerank)


def fit(corpora: Sequence[Corpus], off_topic: Sequence[str]) -> Weights:
    """Returns the weights from all of them, and leaves each one's searcher with those from the others."""
    final = fitted()

    def step(name: str, regression: Callable[[list[Data]], dict[str, float]], data: Sequence[list[Data]]) -> None:
        nonlocal final
        final = final.model_copy(update={name: regression([each for its in data for each in its])})
        for corpus, own in zip(corpora, data, strict=True):
            others = regression([each for its in data if its is not own for each in its])
            corpus.searcher.weights = corpus.searcher.weights.model_copy(update={name: others})

    step("chunk", fit_choice, [[_chunks(*each) for each in corpus.readings(rerank=False)] for corpus in corpora])
    step("window", fit_choice, [[_windows(*each) for each in corpus.readings()] for corpus in corpora])
    step("line", fit_choice, [[_lines(*each) for each in corpus.readings()] for corpus in corpora])
    step("confidence", fit_odds, [list(_answers(corpus, off_topic)) for corpus in corpora])
    step("follow_up", fit_odds, [list(_follow_ups(corpus, off_topic)) for corpus in corpora])
    return final


def _chunks(question: Question, inquiry: Inquiry) -> list[Example]:
    return [(each.signals, _holds(question, each.chunk, each.chunk.span)) for each in inquiry.candidates]


def _windows(question: Question, inquiry: Inquiry) -> list[Example]:
    return [(each.signals, _holds(question, each.chunk, each.span)) for each in inquiry.windows if each.signals]


def _lines(question: Question, inquiry: Inquiry) -> list[Example]:
    return [(each.signals, _holds(question, each.window.chunk, each.span)) for each in inquiry.lines]


def _answers(corpus: Corpus, off_topic: Sequence[str]) -> Iterator[Example]:
    if all(question.evidence for question in corpus.questions):  # it would teach that there always is an answer
        return
    for question, inquiry in corpus.readings(answerable=False):
        if inquiry.signals and not (inquiry.overview and inquiry.overview.is_named):
            yield inquiry.signals, shows_evidence(question, [pick.text for pick in inquiry.picks])
    yield from ((inquiry.signals, False) for inquiry in map(corpus.read, off_topic) if inquiry.signals)


def _follow_ups(corpus: Corpus, off_topic: Sequence[str]) -> Iterator[Example]:
    pairs = [(each.earlier[-1], each.question, each.kind == "follow-up") for each in corpus.questions if each.earlier]
    alone, chance = [each for each in corpus.questions if not each.earlier], random.Random(0)
    for each in chance.sample(alone, min(_PAIRED, len(alone))) if pairs else ():
        pairs.append((chance.choice(pairs)[0], each.question, False))
    pairs += [(chance.choice(pairs)[0], question, False) for question in off_topic[len(pairs) % 2 :: 2] if pairs]
    for earlier, question, follows in pairs:
        own, following = corpus.read(question), corpus.read(question, topic_of(earlier, question))
        if own.lines and following.lines and not completed(earlier, question):
            yield follow_up_signals(own, following, corpus.searcher.encoders.reranker), follows


def _holds(question: Question, chunk: Chunk, span: Span) -> bool:
    """Whether the span has at least half of a piece of evidence, or is at least half made of one."""
    text = chunk.section.text
    for evidence in map(_squashed, (*question.evidence, *question.steps)):
        if (at := _squashed(text).find(evidence)) >= 0:
            start, end = len(_squashed(text[: span.start])), len(_squashed(text[: span.end]))
            if 2 * (min(end, at + len(evidence)) - max(start, at)) >= min(len(evidence), end - start) > 0:
                return True
    return False
