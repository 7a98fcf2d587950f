"""The record of what the index still has to apply."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from sopdesk.store.tables import database_state, documents, index_changes, revisions


@dataclass(frozen=True)
class Position:
    database_id: str
    epoch: int
    revision: int
    token: str | None


def position(connection: sa.Connection) -> Position:
    state = database_state.c
    latest = revisions.c.revision == state.revision
    query = sa.select(state.id, state.epoch, state.revision, revisions.c.token).outerjoin(revisions, latest)
    return Position(*connection.execute(query).one())


def leads_here(connection: sa.Connection, reached: Position) -> bool:
    """Whether this database has passed through that position."""
    now = position(connection)
    token = connection.scalar(sa.select(revisions.c.token).where(revisions.c.revision == reached.revision))
    return (reached.database_id, reached.epoch, reached.token) == (now.database_id, now.epoch, token)


def record_changes(connection: sa.Connection, document_ids: Sequence[str]) -> None:
    """Call this in the transaction that changes the documents."""
    if not document_ids:
        return
    # A counter in a row, unlike a sequence, is handed out in the order of the commits.
    connection.execute(database_state.update().values(revision=database_state.c.revision + 1))
    revision = position(connection).revision
    connection.execute(revisions.insert().values(revision=revision, token=secrets.token_hex(8)))
    rows = [{"document_id": document_id, "revision": revision} for document_id in document_ids]
    connection.execute(index_changes.delete().where(index_changes.c.document_id == sa.bindparam("document_id")), rows)
    connection.execute(index_changes.insert(), rows)


def changed_since(connection: sa.Connection, revision: int) -> list[str]:
    return list(connection.scalars(sa.select(index_changes.c.document_id).where(index_changes.c.revision > revision)))


def outdate_indexes(connection: sa.Connection) -> None:
    """Every index is built afresh on its next use, so deleted documents need no longer be listed."""
    connection.execute(database_state.update().values(epoch=database_state.c.epoch + 1))
    connection.execute(index_changes.delete().where(index_changes.c.document_id.not_in(sa.select(documents.c.id))))
    connection.execute(revisions.delete().where(revisions.c.revision < position(connection).revision))


def record_curation(connection: sa.Connection) -> None:
    """Call this in the transaction that changes a verified answer or a glossary, which change answers too."""
    connection.execute(database_state.update().values(curation=secrets.token_hex(8)))


def curation(connection: sa.Connection) -> str:
    return str(connection.execute(sa.select(database_state.c.curation)).scalar_one())
