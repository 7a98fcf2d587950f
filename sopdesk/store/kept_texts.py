"""Rows of the texts that an upload overwrote or an undo took back. Only an erasure removes one."""

from datetime import date, datetime

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.store import chunks
from sopdesk.store.tables import document_groups, documents, edition_contents, editions, kept_texts, sections
from sopdesk.text.sections import Section


class KeptText(BaseModel, frozen=True):
    """All that an edition had but its vectors, since the embedder may change meanwhile."""

    number: int
    effective_from: date | None
    digest: str
    recipe: str
    title: str
    warnings: list[str]
    created_at: datetime
    readers_change: tuple[list[str], list[str]] | None
    readers: list[str]  # the document's groups when it was put away
    superseded: list[str]  # the ids of the documents that ended on its first day
    markdown: str
    sections: list[Section]


def keep(connection: sa.Connection, edition_id: int, is_undone: bool) -> None:
    query = sa.select(editions, edition_contents).join_from(editions, edition_contents)
    row = connection.execute(query.where(editions.c.id == edition_id)).mappings().one()
    its_sections = chunks.load_sections(connection, sections.c.edition_id == edition_id).values()
    its_groups = sa.select(document_groups.c.name).where(document_groups.c.document_id == row["document_id"])
    readers = sorted(connection.scalars(its_groups))
    ended = (documents.c.superseded_by == row["document_id"]) & (documents.c.expires_on == row["effective_from"])
    superseded = [*connection.scalars(sa.select(documents.c.id).where(ended))]
    kept = KeptText(**row, readers=readers, superseded=superseded, sections=[*its_sections])
    edition = kept.model_dump(mode="json")
    own = {name: row[name] for name in ("document_id", "number", "original")}
    connection.execute(kept_texts.insert(), {**own, "is_undone": is_undone, "edition": edition})


def newest(connection: sa.Connection, document_id: str, is_undone: bool, number: int | None = None) -> int | None:
    query = sa.select(sa.func.max(kept_texts.c.id)).where(_of(document_id, number), kept_texts.c.is_undone == is_undone)
    found: int | None = connection.scalar(query)
    return found


def load(connection: sa.Connection, kept_id: int) -> tuple[KeptText, bytes]:
    """With the file's bytes."""
    row = connection.execute(kept_texts.select().where(kept_texts.c.id == kept_id)).one()
    return KeptText.model_validate(row.edition), bytes(row.original)


def numbers(connection: sa.Connection, document_id: str) -> list[int]:
    return list(connection.scalars(sa.select(kept_texts.c.number).where(_of(document_id, None))))


def release(connection: sa.Connection, kept_id: int) -> bool:
    """It becomes an edition again. False if it is no longer here."""
    return bool(connection.execute(kept_texts.delete().where(kept_texts.c.id == kept_id)).rowcount)


def erase(connection: sa.Connection, document_id: str | None = None, number: int | None = None) -> int:
    """Those of one edition, of one document, or all. Returns how many."""
    return connection.execute(
        kept_texts.delete().where(_of(document_id, number) if document_id else sa.true())
    ).rowcount


def _of(document_id: str, number: int | None) -> sa.ColumnElement[bool]:
    return (kept_texts.c.document_id == document_id) & (kept_texts.c.number == number if number else sa.true())
