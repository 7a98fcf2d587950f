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

_DEPTH = 200


@dataclass(frozen=True)
class Candidate:
    chunk: Chunk
    keyword: float | None
    dense: float | None
    fused: float
    score: float
    rerank: float | None = None


def find_candidates(
    index: Index, connection: sa.Connection, scope: Scope, query: Query | None, vector: Floats | None, limit: int
) -> list[Candidate]:
    weights = query.term_weights() if query else {}
    keyword = index.search_sparse(query_vector(weights), scope, max(_DEPTH, limit)) if weights else {}
    dense = index.search_dense(vector, scope, max(_DEPTH, limit)) if vector is not None else {}
    by_keyword, by_meaning = _standardised(keyword), _standardised(dense)
    fused = {id_: 0.6 * by_keyword.get(id_, 0) + 0.4 * by_meaning.get(id_, 0) for id_ in keyword | dense}
    best = sorted(fused, key=lambda id_: (-fused[id_], id_))[:limit]
    chunks = load_visible(connection, best, scope)
    return [
        Candidate(chunks[id_], keyword.get(id_), dense.get(id_), fused[id_], fused[id_])
        for id_ in best
        if id_ in chunks
    ]


def _standardised(scores: Scores) -> Scores:
    values = np.array(list(scores.values()) or [0])
    return dict(zip(scores, ((values - values.min()) / (values.std() or 1)).tolist(), strict=False))
