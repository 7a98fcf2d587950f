"""Rows of documents and their groups."""

from collections import defaultdict
from collections.abc import Container, Sequence
from datetime import date, datetime

import sqlalchemy as sa

from sopdesk.cautions import Warned
from sopdesk.store import editions, traces, verified
from sopdesk.store.changes import record_changes
from sopdesk.store.database import new_id
from sopdesk.store.editions import Edition
from sopdesk.store.paging import MAX_LIMIT
from sopdesk.store.sources import Source
from sopdesk.store.tables import document_groups, documents, knowledge_bases, sources


class Document(Warned, frozen=True):
    document_id: str
    document: str
    knowledge_base: str
    source: str
    groups: list[str]
    editions: list[Edition]
    expires_on: date | None  # the first day on which it no longer answers
    superseded_by: str | None  # a document's id
    created_at: datetime
    applies_to: list[str]  # the groups whose rule it is; with none, everyone's


def load(connection: sa.Connection, where: sa.ColumnElement[bool], offset: int = 0, limit: int = 100) -> list[Document]:
    query = (
        sa.select(
            documents.c.id.label("document_id"),
            documents.c.path.label("document"),
            knowledge_bases.c.name.label("knowledge_base"),
            sources.c.name.label("source"),
            *documents.c["expires_on", "superseded_by", "created_at", "applies_to"],
        )
        .join_from(documents, sources)
        .join(knowledge_bases, knowledge_bases.c.id == documents.c.knowledge_base_id)
        .where(where)
        .order_by(knowledge_bases.c.name, documents.c.path, documents.c.id)
    )
    rows = connection.execute(query.offset(offset).limit(limit)).mappings().all()
    ids = [row["document_id"] for row in rows]
    groups, history = groups_of(connection, ids), editions.of_documents(connection, ids)
    return [
        Document(**{**row, "applies_to": row["applies_to"] or []}, groups=groups[id_], editions=history[id_])
        for id_, row in zip(ids, rows, strict=True)
    ]


def by_id(connection: sa.Connection, document_id: str) -> Document:
    return load(connection, documents.c.id == document_id)[0]


def at(connection: sa.Connection, where: sa.ColumnElement[bool], places: Container[tuple[str, str]]) -> list[Document]:
    """Those with one of these source ids and paths."""
    rows = connection.execute(sa.select(*documents.c["id", "source_id", "path"]).where(where))
    return by_ids(connection, [row.id for row in rows if (row.source_id, row.path) in places])


def by_ids(connection: sa.Connection, ids: Sequence[str]) -> list[Document]:
    """In that order."""
    batches = (ids[start : start + MAX_LIMIT] for start in range(0, len(ids), MAX_LIMIT))
    found = {d.document_id: d for some in batches for d in load(connection, documents.c.id.in_(some), limit=MAX_LIMIT)}
    return [found[id_] for id_ in ids]


def count(connection: sa.Connection, where: sa.ColumnElement[bool]) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(documents).where(where)).scalar_one()


def exists(connection: sa.Connection, where: sa.ColumnElement[bool]) -> bool:
    return connection.scalar(sa.select(documents.c.id).where(where).limit(1)) is not None


def find_id(connection: sa.Connection, source: Source, path: str) -> str | None:
    query = sa.select(documents.c.id).where(documents.c.source_id == source.id, documents.c.path == path)
    return connection.execute(query).scalar_one_or_none()


def insert(connection: sa.Connection, source: Source, path: str) -> str:
    document_id = new_id()
    row = {"id": document_id, "knowledge_base_id": source.knowledge_base_id, "source_id": source.id, "path": path}
    connection.execute(documents.insert(), row)
    return document_id


def move(connection: sa.Connection, document_id: str, source: Source, path: str) -> None:
    connection.execute(documents.update().where(documents.c.id == document_id).values(source_id=source.id, path=path))
    record_changes(connection, [document_id])  # its name is indexed


def delete(connection: sa.Connection, document_id: str) -> None:
    traces.erase(connection, [document_id])
    verified.erase_clauses(connection, document_id)
    connection.execute(documents.delete().where(documents.c.id == document_id))
    record_changes(connection, [document_id])


def set_expiry(
    connection: sa.Connection, document_id: str, day: date | None, successor_id: str | None = None, moved: object = None
) -> None:
    values = {"expires_on": day, "superseded_by": successor_id, "successor_moved": moved}
    connection.execute(documents.update().where(documents.c.id == document_id).values(values))
    editions.set_ends(connection, document_id)


def ids_where(connection: sa.Connection, where: sa.ColumnElement[bool]) -> set[str]:
    return set(connection.scalars(sa.select(documents.c.id).where(where)))


def groups_of(connection: sa.Connection, document_ids: Sequence[str]) -> defaultdict[str, list[str]]:
    query = document_groups.select().where(document_groups.c.document_id.in_(document_ids))
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for document_id, name in connection.execute(query.order_by(document_groups.c.name)):
        groups[document_id].append(name)
    return groups


def set_groups(connection: sa.Connection, document_id: str, groups: Sequence[str]) -> bool:
    """Whether that changed them."""
    if set(groups) == set(groups_of(connection, [document_id])[document_id]):
        return False
    connection.execute(document_groups.delete().where(document_groups.c.document_id == document_id))
    for name in set(groups):
        connection.execute(document_groups.insert().values(document_id=document_id, name=name))
    record_changes(connection, [document_id])
    return True


def set_applies_to(connection: sa.Connection, document_id: str, groups: Sequence[str]) -> bool:
    """Whether that changed them."""
    one = documents.c.id == document_id
    if set(groups) == set(connection.scalar(sa.select(documents.c.applies_to).where(one)) or ()):
        return False
    connection.execute(documents.update().where(one).values(applies_to=sorted(groups) or None))
    record_changes(connection, [document_id])
    return True
