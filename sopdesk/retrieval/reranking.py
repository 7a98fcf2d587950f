"""Orders the best candidates by the cross-encoder, and by whether they list the question's own bracket."""

from collections.abc import Sequence
from dataclasses import replace

from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.candidates import Candidate, best_first
from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.query import Query
from sopdesk.text.brackets import select_brackets
from sopdesk.text.sections import TABLE_RULE
from sopdesk.text.terms import names_heading
from sopdesk.text.wording import in_words_of

# Reranking is nearly all of a search's time, and more candidates than this found nothing more.
_FIRST_ROUND, _MOST, _ROUND = 8, 20, 4
_HOPEFUL_LOGIT = 0.0  # what a candidate that is not yet read is assumed to reach
_BRACKET_BONUS, _CHECKED_FOR_BRACKETS = 1.2, 6
_CLOSE_CALL, _MOST_RIVALS, _PASSAGE_WEIGHT = 1.5, 3, 0.4


def reranked(query: Query, candidates: Sequence[Candidate], reranker: Reranker, top_k: int) -> list[Candidate]:
    """Reads in rounds, and stops once no unread candidate is likely to overtake the best."""
    read = _read(query, candidates[: max(_FIRST_ROUND, top_k)], reranker)
    while len(read) < min(max(_MOST, 2 * top_k), len(candidates)):
        if max(candidate.score for candidate in read) >= candidates[len(read)].fused + _HOPEFUL_LOGIT:
            break
        read += _read(query, candidates[len(read) : len(read) + _ROUND], reranker)
    lowest = min(candidate.rerank or 0 for candidate in read)
    unread = [replace(candidate, score=candidate.fused + lowest) for candidate in candidates[len(read) :]]
    # The cross-encoder scores rows of figures low, however well they answer, so it may not overrule their heading.
    highest = max(candidate.rerank or 0 for candidate in read)
    read = [replace(c, score=c.fused + highest) if _is_table_on_its_subject(query, c) else c for c in read]
    return best_first(read + unread)


def with_brackets_first(query: Query, ranked: Sequence[Candidate]) -> list[Candidate]:
    head = [
        replace(candidate, score=candidate.score + _BRACKET_BONUS) if _holds_bracket(query, candidate) else candidate
        for candidate in ranked[:_CHECKED_FOR_BRACKETS]
    ]
    return [*best_first(head), *ranked[_CHECKED_FOR_BRACKETS:]]


def with_close_calls_settled(query: Query, ranked: Sequence[Candidate], reranker: Reranker) -> list[Candidate]:
    """Where a few sections are almost level, the reranker also reads the passage around each one's best chunk."""
    close = [candidate for candidate in ranked if candidate.score >= ranked[0].score - _CLOSE_CALL]
    best_of_section = {candidate.chunk.section_id: candidate for candidate in reversed(close)}
    rivals = best_first(list(best_of_section.values()))[:_MOST_RIVALS]
    if len(rivals) < 2:
        return list(ranked)
    logits = _logits(query, [f"{rival.chunk.section.path}\n{_passage(rival)}" for rival in rivals], reranker)
    gains = {r.chunk.id: _PASSAGE_WEIGHT * (logit - min(logits)) for r, logit in zip(rivals, logits, strict=True)}
    return best_first([replace(c, score=c.score + gains.get(c.chunk.id, 0)) for c in ranked])


def _read(query: Query, candidates: Sequence[Candidate], reranker: Reranker) -> list[Candidate]:
    logits = _logits(query, [candidate.text for candidate in candidates], reranker)
    return [replace(c, rerank=logit, score=c.fused + logit) for c, logit in zip(candidates, logits, strict=True)]


def _logits(query: Query, texts: Sequence[str], reranker: Reranker) -> list[float]:
    synonyms = query.added_words
    return list(map(float, reranker.score([(in_words_of(text, query.text, synonyms), text) for text in texts])))


def _is_table_on_its_subject(query: Query, candidate: Candidate) -> bool:
    section = candidate.chunk.section
    if not section.headings or not TABLE_RULE.search(section.text):
        return False
    return names_heading(query.term_weights(), section.headings[-1])


def _holds_bracket(query: Query, candidate: Candidate) -> bool:
    choice = select_brackets(query.text, _passage(candidate))
    return bool(choice and choice.held)


def _passage(candidate: Candidate) -> str:
    section = candidate.chunk.section
    return section.excerpt(widen(section, candidate.chunk.span))
