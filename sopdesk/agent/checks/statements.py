"""An answer as statements, each beside the sentences and rows of the passages that it cites."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from sopdesk.agent.checks.asides import admits_a_gap, apart_from_asides, is_aside
from sopdesk.answering.drafts import Draft
from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.results import Passage
from sopdesk.text.brackets import select_brackets
from sopdesk.text.markers import is_list_item
from sopdesk.text.rules import is_lead_in, is_question
from sopdesk.text.sections import HEADING_SEPARATOR, TABLE_RULE, Section, line_spans
from sopdesk.text.sentences import sentence_spans, sentences_of
from sopdesk.text.tables import cells_of, in_words
from sopdesk.text.terms import terms

MOST_STATEMENTS = 40
_MOST_RERANKED = 16
_WORDS_WEIGHT = 0.6  # on the reranker's scale of logits
_MARKERS = re.compile(r"((?: ?\[\d{1,3}\])+)")
_DRESSING = re.compile(r"^(?:[\s>#*•·:：,，.。;；!！、-]|\d{1,2}[.、)](?!\d))+|\*\*|`")
_NUMERAL = re.compile(r"\d")


@dataclass(frozen=True)
class Fact:
    """A sentence, or a table's row in words."""

    passage: Passage
    text: str
    lead_in: str  # the line that introduces its list, or the question that it answers
    line: int
    cells: tuple[tuple[str, str], ...] = ()  # a row's, each under its column's name

    @property
    def in_context(self) -> str:
        return " ".join(filter(None, [self.heading, self.lead_in, self.text]))

    @property
    def heading(self) -> str:
        return f"{self.passage.section.rpartition(HEADING_SEPARATOR)[2]}:" if self.passage.section else ""


@dataclass(frozen=True)
class Statement:
    text: str
    passages: tuple[Passage, ...]
    is_cited: bool  # by a marker of its own; otherwise `passages` are all that the answer cites

    @property
    def states_a_rule(self) -> bool:
        return len(self.text.encode()) > 15 and not (is_lead_in(self.text) or is_aside(self.text))

    @cached_property
    def facts(self) -> list[Fact]:
        return [fact for passage in self.passages for fact in _facts_of(passage)]

    def picks_a_bracket(self, question: str) -> bool:
        """Brackets have a check of their own, and no encoder can hold a figure against them."""
        return any(select_brackets(text, each.text) for each in self.passages for text in (question, self.text))

    def ranked(self, about: str, reranker: Reranker) -> list[tuple[float, Fact]]:
        """Its facts by how well they fit these words, best first."""
        if len(self.facts) < 2:
            return [(0, fact) for fact in self.facts]
        shared = shared_words(about, [f"{fact.lead_in} {fact.text}" for fact in self.facts])
        read = np.argsort(-np.array(shared), kind="stable")[:_MOST_RERANKED]
        logits = reranker.score([(about, self.facts[at].in_context) for at in read])
        scored = [
            (float(logit) + _WORDS_WEIGHT * shared[at], self.facts[at]) for at, logit in zip(read, logits, strict=True)
        ]
        return sorted(scored, key=lambda pair: -pair[0])


def statements_of(said: Draft) -> list[Statement]:
    """A marker belongs to the sentence before it. The others may rest on anything that the answer cites."""
    found, parts = [], _MARKERS.split(said.text)
    for text, markers in zip(parts[::2], [*parts[1::2], ""], strict=True):
        own = [said.cited[n - 1].passage for n in map(int, re.findall(r"\d+", markers)) if 0 < n <= len(said.cited)]
        plain = [each for each in (_DRESSING.sub("", sentence).strip() for sentence in sentences_of(text)) if each]
        for at, sentence in enumerate(plain, 1):
            is_cited = bool(own) and at == len(plain)
            passages = tuple(dict.fromkeys(own) if is_cited else said.passages)
            found += [Statement(part, passages, is_cited) for part in apart_from_asides(sentence)]
    return found[:MOST_STATEMENTS]


def opens_with_a_gap(said: Draft) -> bool:
    return any(admits_a_gap(each.text) for each in statements_of(said)[:1])


def shared_words(about: str, texts: Sequence[str]) -> list[float]:
    """How much of it each text has. A word that they all have tells nothing, and a number is what is in doubt."""
    asked = {term for term in terms(about) if not _NUMERAL.search(term)}
    held = [asked & set(terms(text)) for text in texts]
    counts = Counter(term for its in held for term in its)
    return [sum(log((len(texts) + 1) / counts[term]) * (1 if term.isascii() else 0.4) for term in its) for its in held]


def _facts_of(passage: Passage) -> Iterator[Fact]:
    section, text, lead_in = Section((), passage.text), passage.text, ""
    headers = {table.header for table in section.tables}
    for number, span in enumerate(line_spans(text)):
        line = span.of(text)
        if table := section.table_at(span.start):
            cells = zip(cells_of(header := table.header.of(text)), cells_of(line), strict=False)
            yield Fact(passage, in_words(header, line), "", number, tuple(cells))
        elif span not in headers and not TABLE_RULE.fullmatch(line):
            lead_in = lead_in if is_list_item(line) or is_question(lead_in) else ""
            own = "" if is_question(line) else lead_in
            sentences = (each.of(text) for each in sentence_spans(text, span))
            yield from (Fact(passage, each, own, number) for each in sentences if not each.endswith(("?", "？")))
            lead_in = line if is_question(line) or is_lead_in(line) else lead_in
