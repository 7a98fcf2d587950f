"""Finds the line of a passage that bears out what a language model wrote."""

import numpy as np

from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.brackets import cases_of
from sopdesk.retrieval.results import Passage
from sopdesk.text.rules import is_lead_in
from sopdesk.text.sections import TABLE_RULE, Section, Span, line_spans
from sopdesk.text.sentences import sentence_spans
from sopdesk.text.terms import terms

_LONGEST_WHOLE_LINE = 450  # in bytes; a longer one is quoted by the sentence
_MOST_RERANKED = 24
_KEYWORD_WEIGHT, _BRACKET_BONUS = 2.0, 3.0  # on the reranker's scale of logits


def supporting_line(question: str, claim: str, passage: Passage, reranker: Reranker) -> str:
    """Never a bracket that the question's quantity is outside."""
    from rank_bm25 import BM25Plus

    text, cases = passage.text, cases_of(question, passage.text)
    held = [case.span.of(text) for case in cases if case.holds]
    headers = {table.header for table in Section((), text).tables}
    lines = held + [
        piece.of(text)
        for line in line_spans(text)
        if line not in headers and not TABLE_RULE.fullmatch(line.of(text))
        for piece in _quotable(text, line)
        if not any(case.span.overlaps(piece) for case in cases)
    ]
    if len(lines) < 2:
        return lines[0] if lines else text.partition("\n")[0]
    keyword = BM25Plus([terms(line) or [""] for line in lines], delta=0).get_scores(terms(claim or question))
    prior = _KEYWORD_WEIGHT * keyword / (keyword.max() or 1) + [_BRACKET_BONUS * (line in held) for line in lines]
    best = np.argsort(-prior, kind="stable")[:_MOST_RERANKED]
    logits = reranker.score([(claim or question, f"{passage.section}\n{lines[at]}") for at in best])
    return lines[int(best[np.argmax(prior[best] + logits)])]


def _quotable(text: str, line: Span) -> list[Span]:
    if is_lead_in(line.of(text)):  # a rule may stand before the words that introduce the list
        return list(sentence_spans(text, line))[:-1]
    return [line] if len(line.of(text).encode()) <= _LONGEST_WHOLE_LINE else list(sentence_spans(text, line))
