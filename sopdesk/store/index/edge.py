"""The index on embedded Qdrant."""

from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path

import numpy as np
import qdrant_edge as qdrant
from numpy.typing import NDArray

from sopdesk.store.index.protocol import Point, Scores, SparseVector
from sopdesk.store.scope import Scope

_DENSE, _SPARSE = "dense", "sparse"
_EVERYONE = "*"  # not a valid group name


class EdgeIndex:
    def __init__(self, shard: qdrant.EdgeShard) -> None:
        self._shard = shard

    @classmethod
    def create(cls, folder: Path, dimension: int) -> "EdgeIndex":
        folder.mkdir(parents=True)
        config = qdrant.EdgeConfig(
            vectors={_DENSE: qdrant.EdgeVectorParams(dimension, qdrant.Distance.Dot)},
            sparse_vectors={_SPARSE: qdrant.EdgeSparseVectorParams(modifier=qdrant.Modifier.Idf)},
        )
        shard = qdrant.EdgeShard.create(str(folder), config)
        for field in ("knowledge_base", "document", "groups"):
            shard.update(qdrant.UpdateOperation.create_field_index(field, qdrant.PayloadSchemaType.Keyword))
        for field in ("from", "until"):
            shard.update(qdrant.UpdateOperation.create_field_index(field, qdrant.PayloadSchemaType.Integer))
        return cls(shard)

    @classmethod
    def load(cls, folder: Path) -> "EdgeIndex":
        return cls(qdrant.EdgeShard.load(str(folder)))

    def add(self, points: Sequence[Point]) -> None:
        self._shard.update(qdrant.UpdateOperation.upsert_points([_point(point) for point in points]))

    def remove_documents(self, document_ids: Collection[str]) -> None:
        theirs = qdrant.Filter(must=[_any_of("document", document_ids)])
        self._shard.update(qdrant.UpdateOperation.delete_points_by_filter(theirs))

    def search_dense(self, vector: NDArray[np.float32], scope: Scope, limit: int) -> Scores:
        nearest = qdrant.Query.Nearest(vector.tolist(), using=_DENSE)
        return self._search(qdrant.QueryRequest(limit, query=nearest, filter=_filter(scope)))

    def search_sparse(self, vector: SparseVector, scope: Scope, limit: int) -> Scores:
        nearest, within = qdrant.Query.Nearest(_sparse(vector), using=_SPARSE), _filter(scope)
        params = qdrant.SearchParams(idf=qdrant.IdfParams(corpus=within))
        return self._search(qdrant.QueryRequest(limit, query=nearest, filter=within, params=params))

    def flush(self) -> None:
        self._shard.flush()

    def close(self) -> None:
        self._shard.close()

    def _search(self, request: qdrant.QueryRequest) -> Scores:
        return {int(hit.id): hit.score for hit in self._shard.query(request)}


def _sparse(vector: SparseVector) -> qdrant.SparseVector:
    return qdrant.SparseVector(list(vector.keys()), list(vector.values()))


def _point(point: Point) -> qdrant.Point:
    payload = {
        "knowledge_base": point.knowledge_base_id,
        "document": point.document_id,
        "groups": list(point.groups) or [_EVERYONE],
        "from": (point.effective_from or date.min).toordinal(),
        "until": point.effective_until.toordinal() if point.effective_until else date.max.toordinal() + 1,
    }
    return qdrant.Point(point.chunk_id, {_DENSE: point.dense.tolist(), _SPARSE: _sparse(point.sparse)}, payload)


def _any_of(field: str, values: Collection[str]) -> qdrant.FieldCondition:
    return qdrant.FieldCondition(field, match=qdrant.MatchAny(list(values)))


def _filter(scope: Scope) -> qdrant.Filter:
    day = scope.day.toordinal()
    return qdrant.Filter(
        must=[
            _any_of("knowledge_base", scope.knowledge_base_ids),
            qdrant.FieldCondition("from", range=qdrant.RangeFloat(lte=day)),
            qdrant.FieldCondition("until", range=qdrant.RangeFloat(gt=day)),
            *([] if scope.groups is None else [_any_of("groups", [_EVERYONE, *scope.groups])]),
        ]
    )
