"""Finds chunks by keyword and by meaning, and scores each on the signals that cost nothing more."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log

import sqlalchemy as sa

from sopdesk.encoders.protocols import Direction
from sopdesk.retrieval.brackets import bracket_verdicts
from sopdesk.retrieval.coverage import Coverage
from sopdesk.retrieval.query import Query
from sopdesk.retrieval.weights import Signals, log_shares, score
from sopdesk.store.chunks import Chunk, load_visible
from sopdesk.store.index.protocol import Index, Scores
from sopdesk.store.scope import Scope
from sopdesk.text.asking import codes_in
from sopdesk.text.bm25 import query_vector
from sopdesk.text.brackets import words_shared
from sopdesk.text.language import is_chinese
from sopdesk.text.markers import clause_number
from sopdesk.text.rules import has_figure, has_steps
from sopdesk.text.wording import Wording

_DEPTH = 200
_KEYWORD_SCALE, _DENSE_SCALE = 0.25, 10.0  # for the rough order that decides which chunks are loaded
_PROSE = re.compile(r"[.。;；:：|!！]")


@dataclass(frozen=True)
class Hit:
    chunk: Chunk
    keyword: float | None
    dense: float | None  # the cosine, if the search by meaning returned it
    likeness: float | None  # on the scale of `Direction`

    @property
    def rough(self) -> float:
        return _KEYWORD_SCALE * (self.keyword or 0) + _DENSE_SCALE * (self.likeness or 0)


@dataclass(frozen=True)
class Candidate:
    hit: Hit
    met: frozenset[str]  # the question's words in it and its headings
    is_wrong_case: bool  # its heading names a bracket that the question's quantity is outside
    signals: Signals
    prior: float  # the logarithm of its chance, before the reranker has read it

    @property
    def chunk(self) -> Chunk:
        return self.hit.chunk


def find_hits(
    index: Index, connection: sa.Connection, scope: Scope, query: Query | None, towards: Direction | None, limit: int
) -> list[Hit]:
    """Best first. Without `query` the search is by meaning alone, and without `towards` by keyword alone."""
    depth, weights = max(_DEPTH, limit), query.term_weights if query else {}
    keyword = index.search_sparse(query_vector(weights), scope, depth) if weights else {}
    dense = index.search_dense(towards.vector, scope, depth) if towards else {}
    rough = _above_floor(keyword, _KEYWORD_SCALE, is_cut=len(keyword) == depth)
    for id_, value in _above_floor(dense, _DENSE_SCALE / (towards.spread if towards else 1), is_cut=True).items():
        rough[id_] = rough.get(id_, 0) + value
    # The best by keyword always come along: no embedder knows a code or a name.
    best = {*sorted(rough, key=lambda id_: (-rough[id_], id_))[:limit], *list(keyword)[:3]}
    hits = [
        Hit(chunk, keyword.get(id_), dense.get(id_), towards.likeness(chunk.vector) if towards else None)
        for id_, chunk in sorted(load_visible(connection, best, scope).items())
    ]
    return sorted(hits, key=lambda hit: -hit.rough)


def _above_floor(scores: Scores, scale: float, is_cut: bool) -> Scores:
    """The lowest that was fetched is all that a chunk missing from the list can have."""
    floor = min(scores.values()) if is_cut and scores else 0
    return {id_: scale * (value - floor) for id_, value in scores.items()}


def scored(query: Query, hits: Sequence[Hit], weights: Signals) -> tuple[list[Candidate], Coverage]:
    """Best first."""
    coverage, chunks = Coverage(query), [hit.chunk for hit in hits]
    in_heading = {path: coverage.met_in(path) for path in {chunk.path for chunk in chunks}}
    met = [in_heading[chunk.path] | coverage.met_in(chunk.text) for chunk in chunks]
    coverage.weigh_by(met)
    shares = [exp(each) for each in log_shares([hit.rough for hit in hits])]
    of_section: defaultdict[int, list[int]] = defaultdict(list)
    for at, chunk in enumerate(chunks):
        of_section[chunk.section_id].append(at)
    verdicts, in_chinese = bracket_verdicts(query, chunks), is_chinese(query.text)
    codes = codes_in(query.question)
    off_subject = _off_subject(query, chunks)
    likest = max((hit.likeness or 0 for hit in hits), default=0)

    def signals(at: int) -> Signals:
        hit, chunk, text = hits[at], chunks[at], chunks[at].text
        beside = [other for other in of_section[chunk.section_id] if other != at]
        in_section = coverage.of_seen(met[at].union(*(met[other] for other in beside)))
        return {
            "keyword": (hit.keyword or 0) / 10,
            "dense": (hit.likeness or 0) - likest,
            "named": bool(query.clauses)
            and any(clause_number(each) in query.clauses for each in chunk.section.headings),
            "code": any(code in Wording(f"{chunk.path} {text}") for code in codes),
            "other_language": is_chinese(text) != in_chinese,
            "coverage": coverage.of_seen(met[at]),
            "section_coverage": in_section,
            "section_share": sum(shares[other] for other in beside),
            "section_dense": max(hits[each].likeness or 0 for each in (at, *beside)) - likest,
            "opens_section": chunk.span.start == 0,
            "length": log(len(text.encode())),
            "section_length": log(len(chunk.section.text.encode())),
            # Contents lists and lists of links have no sentences.
            "prose": sum(len(line) for line in text.split("\n") if _PROSE.search(line)) / len(text),
            "table": text.startswith("|"),
            "bracket": verdicts[at] is True and off_subject[at] < 0.5 and (query.wants_figure or not query.is_chatty),
            "off_subject": off_subject[at],
            "figure": query.wants_figure and has_figure(text),
            "steps": query.shape == "steps" and has_steps(chunk.section),
        }

    every = [signals(at) for at in range(len(hits))]
    priors = log_shares([score(weights, each) for each in every])
    found = [Candidate(hit, met[at], verdicts[at] is False, every[at], priors[at]) for at, hit in enumerate(hits)]
    return sorted(found, key=lambda candidate: -candidate.prior), coverage


def _off_subject(query: Query, chunks: Sequence[Chunk]) -> list[float]:
    """A question's figure draws it to every rule with brackets. From 0 to 1, how far each falls short on the rest."""
    if not query.gives_figure or query.is_chatty:
        return [0] * len(chunks)
    texts = {chunk.section_id: f"{chunk.path}\n{chunk.section.text[:500]}" for chunk in chunks}
    shared = [words_shared(query.text, query.added_words, f"{texts[each.section_id]}\n{each.text}") for each in chunks]
    return [1 - count / max(shared) if max(shared) else 1 for count in shared]
