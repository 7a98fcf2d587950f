"""Rows of editions. An edition holds from its date up to the next one's, or until its document expires."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import zip_longest

import sqlalchemy as sa
from pydantic import BaseModel, Field

from sopdesk.store import kept_texts, traces, verified
from sopdesk.store.changes import record_changes
from sopdesk.store.chunks import EmbeddedSection, insert_sections
from sopdesk.store.tables import abbreviations, documents, edition_contents, editions


class Edition(BaseModel, frozen=True):
    id: int = Field(exclude=True)
    number: int
    title: str
    effective_from: date | None
    effective_until: date | None
    size: int
    digest: str
    recipe: str = Field(exclude=True)
    warnings: list[str]
    created_at: datetime
    readers_change: tuple[list[str], list[str]] | None = Field(default=None, exclude=True)


@dataclass(frozen=True)
class EditionContent:
    original: bytes
    digest: str
    recipe: str
    title: str
    markdown: str
    warnings: Sequence[str]
    abbreviations: Mapping[str, str]
    embedder: str
    sections: Sequence[EmbeddedSection]
    upload: Mapping[str, object] = field(default_factory=dict)  # `readers_change` and `created_at`, where known


def of_documents(connection: sa.Connection, document_ids: Sequence[str]) -> defaultdict[str, list[Edition]]:
    """Each document's editions, earliest in force first."""
    query = editions.select().where(editions.c.document_id.in_(document_ids))
    found: defaultdict[str, list[Edition]] = defaultdict(list)
    for row in connection.execute(query.order_by(editions.c.effective_from.nulls_first())).mappings():
        found[row["document_id"]].append(Edition(**row))
    return found


def of_document(connection: sa.Connection, document_id: str) -> list[Edition]:
    return of_documents(connection, [document_id])[document_id]


def in_force(history: Sequence[Edition], day: date) -> Edition | None:
    return next((edition for edition in reversed(history) if (edition.effective_from or date.min) <= day), None)


def markdown_of(connection: sa.Connection, edition_id: int) -> str:
    query = sa.select(edition_contents.c.markdown).where(edition_contents.c.edition_id == edition_id)
    return str(connection.execute(query).scalar_one())


def is_pdf(connection: sa.Connection, edition_id: int) -> bool:
    start = sa.func.substr(edition_contents.c.original, 1, 1024, type_=sa.LargeBinary)
    return b"%PDF-" in bytes(
        connection.scalar(sa.select(start).where(edition_contents.c.edition_id == edition_id)) or b""
    )


def original_of(connection: sa.Connection, edition_id: int) -> bytes:
    query = sa.select(edition_contents.c.original).where(edition_contents.c.edition_id == edition_id)
    return bytes(connection.execute(query).scalar_one())


def save(
    connection: sa.Connection,
    document_id: str,
    effective_from: date | None,
    content: EditionContent,
    number: int | None = None,
) -> int:
    """Add an edition, or correct the one that has the same date. Returns its number, which is new unless given."""
    history = of_document(connection, document_id)
    taken = [*(edition.number for edition in history), *kept_texts.numbers(connection, document_id)]
    number, upload = number or max(taken, default=0) + 1, dict(content.upload)
    if corrected := next((edition for edition in history if edition.effective_from == effective_from), None):
        number = corrected.number
        if corrected.digest == content.digest:  # it was only read again
            upload = {"created_at": corrected.created_at, "readers_change": corrected.readers_change}
        else:
            kept_texts.keep(connection, corrected.id, is_undone=False)
        connection.execute(editions.delete().where(editions.c.id == corrected.id))
    insert(connection, document_id, number, effective_from, replace(content, upload=upload))
    return number


def insert(
    connection: sa.Connection, document_id: str, number: int, effective_from: date | None, content: EditionContent
) -> None:
    row = {
        "document_id": document_id,
        "number": number,
        "effective_from": effective_from,
        "digest": content.digest,
        "recipe": content.recipe,
        "title": content.title,
        "size": len(content.original),
        "warnings": list(content.warnings),
        **content.upload,
    }
    edition_id = connection.execute(editions.insert().returning(editions.c.id), row).scalar_one()
    connection.execute(
        edition_contents.insert(),
        {"edition_id": edition_id, "markdown": content.markdown, "original": content.original},
    )
    for term, means in content.abbreviations.items():
        connection.execute(abbreviations.insert(), {"edition_id": edition_id, "term": term, "means": means})
    insert_sections(connection, edition_id, content.sections, content.embedder)
    set_ends(connection, document_id)


def withdraw(connection: sa.Connection, document_id: str, edition: Edition) -> None:
    """Its text is kept, and can be brought back."""
    kept_texts.keep(connection, edition.id, is_undone=True)
    connection.execute(editions.delete().where(editions.c.id == edition.id))
    set_ends(connection, document_id)


def delete(connection: sa.Connection, document_id: str, edition: Edition) -> None:
    traces.erase(connection, [document_id], edition.number)
    kept_texts.erase(connection, document_id, edition.number)
    connection.execute(editions.delete().where(editions.c.id == edition.id))
    verified.erase_former_texts(connection, document_id)
    set_ends(connection, document_id)


def set_start(connection: sa.Connection, document_id: str, edition_id: int, day: date | None) -> None:
    connection.execute(editions.update().where(editions.c.id == edition_id).values(effective_from=day))
    set_ends(connection, document_id)


def set_recipe(connection: sa.Connection, edition_id: int, recipe: str) -> None:
    connection.execute(editions.update().where(editions.c.id == edition_id).values(recipe=recipe))


def expiry_of(connection: sa.Connection, document_id: str) -> date | None:
    query = sa.select(documents.c.expires_on).where(documents.c.id == document_id)
    return connection.execute(query).scalar_one_or_none()


def set_ends(connection: sa.Connection, document_id: str) -> None:
    """Call this after any change to a document's dates."""
    history, expiry = of_document(connection, document_id), expiry_of(connection, document_id)
    for edition, following in zip_longest(history, history[1:]):
        until = min(filter(None, [following.effective_from if following else None, expiry]), default=None)
        if until != edition.effective_until:
            change = editions.update().where(editions.c.id == edition.id).values(effective_until=until)
            is_longer = (until or date.max) > (edition.effective_until or date.max)  # so it may meet other documents
            connection.execute(change.values(is_compared=False) if is_longer else change)
    record_changes(connection, [document_id])
