"""Finds chunks by keyword and by meaning, and fuses the two into one order."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from sopdesk.encoders.protocols import Floats
from sopdesk.retrieval.query import Query
from sopdesk.store.chunks import Chunk, load_visible
from sopdesk.store.index.protocol import Index, Scores
from sopdesk.store.scope import Scope
from sopdesk.text.bm25 import query_vector
from sopdesk.text.markers import clause_number
from sopdesk.text.sections import HEADING_SEPARATOR

_DEPTH = 200
_LOOKUP_TERMS, _LOOKUP_HITS = 2, 5
# Every weight in retrieval is on the scale of the reranker's logits, so that scores simply add.
_KEYWORD_WEIGHT, _DENSE_WEIGHT, _NAMED_CLAUSE_BONUS = 0.08, 0.35, 3.0


@dataclass(frozen=True)
class Candidate:
    chunk: Chunk
    keyword: float | None
    dense: float | None
    fused: float
    is_named: bool  # whether the question cites its clause by number
    rerank: float | None = None
    score: float = 0

    @property
    def text(self) -> str:
        """The chunk under its headings."""
        section = self.chunk.section
        return f"{HEADING_SEPARATOR.join(section.context(self.chunk.title))}\n{section.excerpt(self.chunk.span)}"


def find_candidates(
    index: Index, connection: sa.Connection, scope: Scope, query: Query | None, vector: Floats | None, limit: int
) -> list[Candidate]:
    """Best first. Without `query` the search is by meaning alone, and without `vector` by keyword alone."""
    depth, weights = max(_DEPTH, limit), query.term_weights() if query else {}
    keyword = index.search_sparse(query_vector(weights), scope, depth) if weights else {}
    dense = index.search_dense(vector, scope, depth) if vector is not None else {}
    fused = _fused(keyword, dense, depth)
    if len(weights) <= _LOOKUP_TERMS and len(keyword) <= _LOOKUP_HITS:  # a code or a name, which no embedder knows
        lead = max(fused.values(), default=0)
        fused |= {id_: lead + fused[id_] for id_ in keyword}
    best = sorted(fused, key=lambda id_: (-fused[id_], id_))[:limit]
    chunks = load_visible(connection, best, scope)
    found = []
    for chunk in (chunks[id_] for id_ in best if id_ in chunks):
        named = query.clauses if query else ()
        is_named = bool(named) and any(clause_number(heading) in named for heading in chunk.section.headings)
        score = fused[chunk.id] + _NAMED_CLAUSE_BONUS * is_named
        found.append(Candidate(chunk, keyword.get(chunk.id), dense.get(chunk.id), score, is_named, score=score))
    return best_first(found)


def best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _fused(keyword: Scores, dense: Scores, depth: int) -> Scores:
    """Each score is taken above the lowest that was fetched, which is all that a chunk missing from a list can have.

    BM25 keeps its own scale: a question that shares only common words with the documents, as one in another language
    does, should barely count. Cosines are standardised, since each embedder spreads them differently.
    """
    keyword_floor = min(keyword.values()) if len(keyword) == depth else 0
    fused = {id_: _KEYWORD_WEIGHT * (score - keyword_floor) for id_, score in keyword.items()}
    if dense:
        floor, spread = min(dense.values()), float(np.std(list(dense.values()))) or 1
        for id_, score in dense.items():
            fused[id_] = fused.get(id_, 0) + _DENSE_WEIGHT * (score - floor) / spread
    return fused
