"""Brings an index level with a snapshot of SQL."""

import hashlib
from dataclasses import dataclass

import sqlalchemy as sa

from sopdesk.store.changes import Position, changed_since
from sopdesk.store.index.points import point_batches
from sopdesk.store.index.protocol import Index

# Raise this when terms, weights or payloads change, and every index is rebuilt.
INDEX_FORMAT = 2

_DOCUMENTS_AT_ONCE = 200
_POINTS_AT_ONCE = 128  # embedded Qdrant's calls hold the GIL, so other requests run only between batches


@dataclass(frozen=True)
class Space:
    """Vectors that can be compared. Each space has an index of its own."""

    embedder: str
    dimension: int

    @property
    def name(self) -> str:
        return hashlib.sha256(f"{self.embedder} {self.dimension}".encode()).hexdigest()[:12]


def catch_up(connection: sa.Connection, index: Index, space: Space, reached: Position | None) -> None:
    """`reached` is None for an empty index. After an interruption it is safe to run this again."""
    document_ids = changed_since(connection, reached.revision if reached else 0)
    for start in range(0, len(document_ids), _DOCUMENTS_AT_ONCE):
        some = document_ids[start : start + _DOCUMENTS_AT_ONCE]
        if reached:
            index.remove_documents(some)
        for points in point_batches(connection, some, space.embedder, space.dimension, _POINTS_AT_ONCE):
            index.add(points)
