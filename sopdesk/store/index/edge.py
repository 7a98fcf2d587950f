"""The index on embedded Qdrant."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import qdrant_edge as qdrant
from numpy.typing import NDArray

from sopdesk.errors import StorageError
from sopdesk.store.index.fields import DENSE, INTEGER_FIELDS, KEYWORD_FIELDS, SPARSE, allowed_values, payload_of
from sopdesk.store.index.protocol import DamagedIndexError, Point, Scores, SparseVector
from sopdesk.store.scope import Scope

SPARE_MEGABYTES = 64


class EdgeIndex:
    def __init__(self, shard: qdrant.EdgeShard, folder: Path) -> None:
        self._shard, self._folder = shard, folder

    @classmethod
    def create(cls, folder: Path, dimension: int) -> "EdgeIndex":
        folder.mkdir(parents=True)
        _require_room(folder)
        config = qdrant.EdgeConfig(
            vectors={DENSE: qdrant.EdgeVectorParams(dimension, qdrant.Distance.Dot)},
            sparse_vectors={SPARSE: qdrant.EdgeSparseVectorParams(modifier=qdrant.Modifier.Idf)},
        )
        shard = qdrant.EdgeShard.create(str(folder), config)
        for field in KEYWORD_FIELDS:
            shard.update(qdrant.UpdateOperation.create_field_index(field, qdrant.PayloadSchemaType.Keyword))
        for field in INTEGER_FIELDS:
            shard.update(qdrant.UpdateOperation.create_field_index(field, qdrant.PayloadSchemaType.Integer))
        return cls(shard, folder)

    @classmethod
    def load(cls, folder: Path) -> "EdgeIndex":
        _require_room(folder)
        return cls(qdrant.EdgeShard.load(str(folder)), folder)

    def add(self, points: Sequence[Point]) -> None:
        _require_room(self._folder)
        self._shard.update(qdrant.UpdateOperation.upsert_points([_point(point) for point in points]))

    def remove_documents(self, document_ids: Collection[str]) -> None:
        _require_room(self._folder)
        theirs = qdrant.Filter(must=[_any_of("document", document_ids)])
        self._shard.update(qdrant.UpdateOperation.delete_points_by_filter(theirs))

    def search_dense(self, vector: NDArray[np.float32], scope: Scope, limit: int) -> Scores:
        nearest = qdrant.Query.Nearest(vector.tolist(), using=DENSE)
        return self._search(qdrant.QueryRequest(limit, query=nearest, filter=_filter(scope)))

    def search_sparse(self, vector: SparseVector, scope: Scope, limit: int) -> Scores:
        nearest, within = qdrant.Query.Nearest(_sparse(vector), using=SPARSE), _filter(scope)
        params = qdrant.SearchParams(idf=qdrant.IdfParams(corpus=within))
        return self._search(qdrant.QueryRequest(limit, query=nearest, filter=within, params=params))

    def count(self, knowledge_base_id: str | None = None) -> int:
        theirs = qdrant.Filter(must=[_any_of("knowledge_base", [knowledge_base_id])]) if knowledge_base_id else None
        return self._shard.count(qdrant.CountRequest(filter=theirs))

    def flush(self) -> None:
        self._shard.flush()

    def close(self) -> None:
        self._shard.close()

    def _search(self, request: qdrant.QueryRequest) -> Scores:
        try:
            return {int(hit.id): hit.score for hit in self._shard.query(request)}
        except Exception as error:  # Qdrant raises nothing narrower
            raise DamagedIndexError(f"Could not search the index in {self._folder}: {error}.") from error


def _require_room(folder: Path) -> None:
    """The shard's files are sparse and mapped into memory, so writing to them on a full disk kills the process."""
    if shutil.disk_usage(folder).free < SPARE_MEGABYTES * 2**20:
        raise StorageError(f"The disk of {folder} is full. The search index needs {SPARE_MEGABYTES} MB to spare.")


def _sparse(vector: SparseVector) -> qdrant.SparseVector:
    return qdrant.SparseVector(list(vector.keys()), list(vector.values()))


def _point(point: Point) -> qdrant.Point:
    vectors = {DENSE: point.dense.tolist(), SPARSE: _sparse(point.sparse)}
    return qdrant.Point(point.chunk_id, vectors, payload_of(point))


def _any_of(field: str, values: Collection[str]) -> qdrant.FieldCondition:
    return qdrant.FieldCondition(field, match=qdrant.MatchAny(list(values)))


def _filter(scope: Scope) -> qdrant.Filter:
    day = scope.day.toordinal()
    return qdrant.Filter(
        must=[
            *(_any_of(field, values) for field, values in allowed_values(scope).items()),
            qdrant.FieldCondition("from", range=qdrant.RangeFloat(lte=day)),
            qdrant.FieldCondition("until", range=qdrant.RangeFloat(gt=day)),
        ],
        must_not=[_any_of("document", scope.without)] if scope.without else None,
    )
