"""For each chunk of some editions, the nearest chunks of other documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from sopdesk.encoders.protocols import Floats, closeness_of
from sopdesk.retrieval.weights import Signals
from sopdesk.store import tables
from sopdesk.store.chunks import CHUNKS_TO_DOCUMENTS, VECTOR_TYPE
from sopdesk.store.database import Database

_NEAREST, _BLOCK = 12, 2000
_WORTH_READING = 0.31  # of the way from the cosine of unrelated texts to 1


@dataclass(frozen=True)
class Near:
    id: int
    others: list[tuple[int, Signals]]


@dataclass(frozen=True)
class _Block:
    ids: np.ndarray
    documents: np.ndarray
    vectors: Floats


def nearest(database: Database, among: sa.ColumnElement[bool], edition_ids: Sequence[int], floor: float) -> list[Near]:
    """Nearest first for each. Vectors are read a block at a time, so memory does not grow with the corpus."""
    found = []
    for own in _blocks(database, among & tables.editions.c.id.in_(edition_ids)):
        best, ids = np.full((len(own.ids), _NEAREST), -1, np.float32), np.zeros((len(own.ids), _NEAREST), np.int64)
        for others in _blocks(database, among):
            cosines = own.vectors @ others.vectors.T
            cosines[own.documents[:, None] == others.documents] = -1
            for row in np.flatnonzero(cosines.max(axis=1) > best[:, -1]):
                better = np.flatnonzero(cosines[row] > best[row, -1])
                values = np.concatenate([best[row], cosines[row, better]])
                order = np.argsort(-values, kind="stable")[:_NEAREST]
                best[row], ids[row] = values[order], np.concatenate([ids[row], others.ids[better]])[order]
        for id_, its, closeness in zip(own.ids.tolist(), ids.tolist(), closeness_of(best, floor).tolist(), strict=True):
            signals = [{"near": each, "stands_out": min(each - closeness[-1], 0.3)} for each in closeness]
            found.append(
                Near(id_, [each for each in zip(its, signals, strict=True) if each[1]["near"] >= _WORTH_READING])
            )
    return found


def _blocks(database: Database, where: sa.ColumnElement[bool]) -> Iterator[_Block]:
    columns = *tables.chunks.c["id", "vector"], tables.editions.c.document_id
    query = sa.select(*columns).select_from(CHUNKS_TO_DOCUMENTS).where(where)
    with database.reading() as connection:
        for rows in connection.execution_options(yield_per=_BLOCK).execute(query).partitions():
            ids, vectors, documents = zip(*rows, strict=True)
            stacked = np.frombuffer(b"".join(vectors), VECTOR_TYPE).reshape(len(rows), -1)
            yield _Block(np.array(ids), np.array([*map(hash, documents)]), stacked)
