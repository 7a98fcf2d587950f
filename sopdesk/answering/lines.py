"""Picks the lines of passages that answer a question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sopdesk.encoders.protocols import Reranker
from sopdesk.text.brackets import is_label, judge_labels, select_brackets, words_shared
from sopdesk.text.markers import cited_clauses, is_list_item
from sopdesk.text.sections import HEADING_SEPARATOR, TABLE_RULE, Section, line_spans
from sopdesk.text.sentences import sentence_spans
from sopdesk.text.terms import names_heading, terms
from sopdesk.text.wording import in_words_of

_LONGEST_WHOLE_LINE = 450  # in bytes; a longer one is quoted by the sentence
_MOST_RERANKED = 24
_OFF_SUBJECT_RATIO = 2.5  # how many times more of the question's words another passage must have
# All on the reranker's scale of logits.
_KEYWORD_WEIGHT, _RANK_PENALTY, _BRACKET_BONUS, _OFF_SUBJECT_PENALTY = 2.0, 1.0, 3.0, 8.0


@dataclass(frozen=True)
class Line:
    passage: int  # its index among those given
    text: str
    lead_in: str | None = None  # what introduces its list, or heads its table
    is_bracket: bool = False  # the one that holds the question's quantity
    score: float = 0


def ranked_lines(
    question: str, passages: Sequence[Section], reranker: Reranker, also: Sequence[str] = (), claim: str = ""
) -> list[Line]:
    """Best first, and never a bracket that the question's quantity is outside.

    `also` adds words to look for. With a `claim`, the lines are ranked by how well they bear that out.
    """
    from rank_bm25 import BM25Plus

    lines = [line for index, passage in enumerate(passages) for line in _quotable(question, index, passage)]
    lines = _under_labels(question, lines, passages)
    if len(lines) < 2:
        return lines
    keyword = BM25Plus([terms(line.text) or [""] for line in lines], delta=0).get_scores(
        terms(" ".join([claim or question, *also]))
    )
    prior = _KEYWORD_WEIGHT * keyword / (keyword.max() or 1)
    bonuses = _bracket_bonuses(question, also, lines, passages)
    prior += [bonuses[line.passage] * line.is_bracket - _RANK_PENALTY * line.passage for line in lines]
    if cited_clauses(question) and not claim:  # asked for a clause by number, start with how it starts
        prior -= np.arange(len(lines))
    best = np.argsort(-prior, kind="stable")[:_MOST_RERANKED].tolist()
    texts = [f"{passages[lines[i].passage].path}\n{lines[i].lead_in or ''} {lines[i].text}" for i in best]
    logits = reranker.score([(in_words_of(text, claim or question, also), text) for text in texts])
    scored = [replace(lines[i], score=float(prior[i] + logit)) for i, logit in zip(best, logits, strict=True)]
    return sorted(scored, key=lambda line: -line.score)


def whole_table(question: str, also: Sequence[str], passage: Section) -> list[Line]:
    """Every line of a passage with a table, if the question names its heading. No one row answers such a question."""
    heading = passage.path.rpartition(HEADING_SEPARATOR)[2]
    is_named = passage.tables and names_heading(terms(" ".join([question, *also])), heading)
    return list(_lines(0, passage)) if is_named else []


def _bracket_bonuses(
    question: str, also: Sequence[str], lines: Sequence[Line], passages: Sequence[Section]
) -> list[float]:
    """Only the first rule on the question's subject gains, and one on another subject loses."""
    shared = [words_shared(question, also, f"{passage.path}\n{passage.text}") for passage in passages]
    on_subject = [count * _OFF_SUBJECT_RATIO >= max(shared) for count in shared]
    first = next((line.passage for line in lines if line.is_bracket and on_subject[line.passage]), None)
    penalty = _OFF_SUBJECT_PENALTY / (1 if max(shared) > 1 else 2)  # one word may be shared by chance
    return [_BRACKET_BONUS * (at == first) if is_on else -penalty for at, is_on in enumerate(on_subject)]


def _under_labels(question: str, lines: Sequence[Line], passages: Sequence[Section]) -> list[Line]:
    """Settles the lines whose bracket is named above them, by a lead-in or by the heading of their section."""

    def place(line: Line) -> tuple[str, str]:
        path = passages[line.passage].path
        if line.lead_in and is_label(line.lead_in):
            return path, line.lead_in
        parent, _, heading = path.rpartition(HEADING_SEPARATOR)
        return parent, heading

    places = [place(line) for line in lines]
    verdicts = {
        parent: judge_labels(question, list(dict.fromkeys(label for its, label in places if its == parent)))
        for parent in {parent for parent, _ in places}
    }
    judged = [(line, verdicts[parent].get(label)) for line, (parent, label) in zip(lines, places, strict=True)]
    return [replace(line, is_bracket=True) if holds else line for line, holds in judged if holds is not False]


def _quotable(question: str, index: int, passage: Section) -> list[Line]:
    lines = list(_lines(index, passage))
    choice = select_brackets(question, passage.text)
    if choice is None:
        return lines
    brackets = [bracket.text for bracket in (*choice.held, *choice.others)]
    return [
        *(Line(index, bracket.text, bracket.lead_in, is_bracket=True) for bracket in choice.held),
        *(line for line in lines if not any(text in line.text or line.text in text for text in brackets)),
    ]


def _labels_over_outcomes(lines: Sequence[str]) -> set[str]:
    """Conditions that each have their outcome on the next line, as in a nested list."""
    flags = [is_label(line) for line in lines]
    labels = {line for line, (here, below) in zip(lines, pairwise(flags), strict=False) if here and not below}
    return labels if len(labels) > 1 else set()


def _lines(index: int, passage: Section) -> Iterator[Line]:
    text, lead_in = passage.text, None
    headers = {table.header for table in passage.tables if table.rows.start < table.rows.end}
    spans = list(line_spans(text))
    labels = _labels_over_outcomes([span.of(text) for span in spans])
    for span in spans:
        line = span.of(text)
        if span in headers or TABLE_RULE.fullmatch(line):
            continue
        if line in labels or (line.endswith((":", "：")) and span.end < len(text)):
            lead_in = line
        elif table := passage.table_at(span.start):
            yield Line(index, line, table.header.of(text))
            lead_in = None
        else:
            pieces = [span] if len(line.encode()) <= _LONGEST_WHOLE_LINE else sentence_spans(text, span)
            yield from (Line(index, piece.of(text), lead_in) for piece in pieces)
            lead_in = lead_in if is_list_item(line) else None
