"""The index as a collection on a Qdrant server or cluster."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qdrant_client import QdrantClient, models

from sopdesk.store.index.fields import DENSE, INTEGER_FIELDS, KEYWORD_FIELDS, SPARSE, allowed_values, payload_of
from sopdesk.store.index.protocol import Point, Scores, SparseVector
from sopdesk.store.scope import Scope

_STAMP_ID = 0  # chunk ids start at 1


class ServerIndex:
    def __init__(self, client: QdrantClient, collection: str) -> None:
        self._client, self._collection = client, collection

    def create(self, dimension: int, shards: int = 1, replicas: int = 1) -> None:
        """In place of any that has this name."""
        if self._client.collection_exists(self._collection):
            self._client.delete_collection(self._collection)
        self._client.create_collection(
            self._collection,
            vectors_config={DENSE: models.VectorParams(size=dimension, distance=models.Distance.DOT)},
            sparse_vectors_config={SPARSE: models.SparseVectorParams(modifier=models.Modifier.IDF)},
            hnsw_config=models.HnswConfigDiff(m=0),  # search is exact, as in the embedded index
            shard_number=shards,
            replication_factor=replicas,
        )
        for field in KEYWORD_FIELDS:
            self._client.create_payload_index(self._collection, field, models.PayloadSchemaType.KEYWORD)
        for field in INTEGER_FIELDS:
            self._client.create_payload_index(self._collection, field, models.PayloadSchemaType.INTEGER)

    def read_stamp(self) -> dict[str, Any] | None:
        """It is a point without vectors, so that it is lost or restored together with the others."""
        if not self._client.collection_exists(self._collection):
            return None
        return next((point.payload for point in self._client.retrieve(self._collection, [_STAMP_ID])), None)

    def write_stamp(self, stamp: dict[str, Any]) -> None:
        self._client.upsert(self._collection, [models.PointStruct(id=_STAMP_ID, vector={}, payload=stamp)])

    def add(self, points: Sequence[Point]) -> None:
        self._client.upsert(self._collection, [_point(point) for point in points])

    def remove_documents(self, document_ids: Collection[str]) -> None:
        theirs = models.Filter(must=[_any_of("document", document_ids)])
        self._client.delete(self._collection, models.FilterSelector(filter=theirs))

    def search_dense(self, vector: NDArray[np.float32], scope: Scope, limit: int) -> Scores:
        return self._search(vector.tolist(), DENSE, scope, limit, models.SearchParams(exact=True))

    def search_sparse(self, vector: SparseVector, scope: Scope, limit: int) -> Scores:
        params = models.SearchParams(idf=models.IdfCorpusParams(corpus=_filter(scope)))
        return self._search(_sparse(vector), SPARSE, scope, limit, params)

    def count(self, knowledge_base_id: str) -> int:
        theirs = models.Filter(must=[_any_of("knowledge_base", [knowledge_base_id])])
        return self._client.count(self._collection, theirs).count

    def _search(
        self,
        query: list[float] | models.SparseVector,
        using: str,
        scope: Scope,
        limit: int,
        params: models.SearchParams,
    ) -> Scores:
        found = self._client.query_points(
            self._collection,
            query,
            using=using,
            query_filter=_filter(scope),
            search_params=params,
            limit=limit,
            with_payload=False,
        )
        return {int(hit.id): hit.score for hit in found.points}


def _sparse(vector: SparseVector) -> models.SparseVector:
    return models.SparseVector(indices=list(vector.keys()), values=list(vector.values()))


def _point(point: Point) -> models.PointStruct:
    vectors: dict[str, Any] = {DENSE: point.dense.tolist(), SPARSE: _sparse(point.sparse)}
    return models.PointStruct(id=point.chunk_id, vector=vectors, payload=payload_of(point))


def _any_of(field: str, values: Collection[str]) -> models.FieldCondition:
    return models.FieldCondition(key=field, match=models.MatchAny(any=list(values)))


def _filter(scope: Scope) -> models.Filter:
    day = scope.day.toordinal()
    return models.Filter(
        must=[
            *(_any_of(field, values) for field, values in allowed_values(scope).items()),
            models.FieldCondition(key="from", range=models.Range(lte=day)),
            models.FieldCondition(key="until", range=models.Range(gt=day)),
        ],
        must_not=[_any_of("document", scope.without)] if scope.without else None,
    )
