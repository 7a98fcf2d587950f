"""Rows of knowledge bases."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from sopdesk.errors import EmbedderMismatchError
from sopdesk.store import chunks, tables, traces
from sopdesk.store.changes import record_changes, record_curation
from sopdesk.store.database import Database, new_id

DEFAULT = "default"

Access = Literal["private", "group-read", "group-edit", "open"]

_table = tables.knowledge_bases


class KnowledgeBase(BaseModel, frozen=True):
    id: str
    name: str
    description: str
    access: Access
    groups: list[str]
    owner: str | None
    embedder: str | None
    dimension: int | None
    created_at: datetime
    contact: str = ""  # whom to ask where the desk cannot answer
    previous_embedder: str | None = Field(None, exclude=True)
    previous_dimension: int | None = Field(None, exclude=True)
    reindexed_at: datetime | None = Field(None, exclude=True)

    def as_seen_since(self, start: datetime, embedder: str) -> "KnowledgeBase":
        """A process that was running before a reindex goes on with the vectors that it knows."""
        if embedder == self.previous_embedder and self.reindexed_at and start < self.reindexed_at:
            return self.model_copy(update={"embedder": embedder, "dimension": self.previous_dimension})
        return self

    def require_embedder(self, embedder: str, dimension: int | None = None) -> None:
        """Vectors from two embedders cannot be compared, and mixing them would fail silently."""
        if self.embedder is None or (self.embedder == embedder and dimension in (None, self.dimension)):
            return
        now = f"SOPDESK_EMBEDDER is {embedder}" if self.embedder != embedder else "that model has changed since"
        raise EmbedderMismatchError(
            f"Knowledge base '{self.name}' was embedded with {self.embedder}, but {now}. "
            f"Set it to {self.embedder} and restart, or run: sopdesk kb reindex {self.name}"
        )


def load_all(connection: sa.Connection) -> list[KnowledgeBase]:
    return [KnowledgeBase(**row) for row in connection.execute(_table.select().order_by(_table.c.name)).mappings()]


def embedders_in_use(database: Database) -> list[str | None]:
    with database.reading() as connection:
        return list(connection.scalars(sa.select(_table.c.embedder).distinct()))


def load(connection: sa.Connection, name: str) -> KnowledgeBase | None:
    row = connection.execute(_table.select().where(_table.c.name == name)).mappings().first()
    return KnowledgeBase(**row) if row else None


def insert(connection: sa.Connection, name: str, owner: str, **columns: Any) -> None:
    connection.execute(_table.insert().values(id=new_id(), name=name, owner=owner, **columns))


def update(connection: sa.Connection, knowledge_base_id: str, **columns: Any) -> None:
    connection.execute(_table.update().where(_table.c.id == knowledge_base_id).values(**columns))


def drop_previous_vectors(connection: sa.Connection, base: KnowledgeBase) -> None:
    if base.previous_embedder:
        chunks.delete_in_knowledge_base(connection, base.id, tables.chunks.c.embedder == base.previous_embedder)
        update(connection, base.id, previous_embedder=None)


def document_ids(connection: sa.Connection, knowledge_base_id: str) -> list[str]:
    documents = tables.documents.c
    return list(connection.scalars(sa.select(documents.id).where(documents.knowledge_base_id == knowledge_base_id)))


def delete(connection: sa.Connection, knowledge_base_id: str) -> None:
    traces.erase(connection, ids := document_ids(connection, knowledge_base_id))
    record_changes(connection, ids)
    record_curation(connection)
    connection.execute(_table.delete().where(_table.c.id == knowledge_base_id))
