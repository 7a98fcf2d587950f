"""One document takes over from another that has a different name."""

from datetime import date

import sqlalchemy as sa

from sopdesk.access import audit
from sopdesk.access.callers import Caller
from sopdesk.errors import ConflictError
from sopdesk.store import documents, editions, tables
from sopdesk.store.documents import Document
from sopdesk.store.editions import Edition

ONE_FILE = "Only one file at a time can supersede a document."

_columns = tables.documents.c


def supersede(
    connection: sa.Connection, caller: Caller, old: Document, new_id: str, given: date | None, today: date
) -> None:
    """The old one answers before the day, and the new one from it. Without one it is the new one's date, or today."""
    if new_id == old.document_id:
        raise ConflictError(f"{old.document} cannot supersede itself. A changed file becomes a new edition anyway.")
    if old.superseded_by == new_id and given in (None, old.expires_on):
        return
    set_expiry(connection, old, None)
    new = documents.by_id(connection, new_id)
    day, (first, *later) = given or new.editions[-1].effective_from or today, new.editions
    if new.expires_on and new.expires_on <= day:
        raise ConflictError(f"{new.document} expires on {new.expires_on}, so it cannot take over on {day}.")
    moved = None
    if not later and not _predecessors(connection, new_id):  # else it has a past of its own
        editions.set_start(connection, new_id, first.id, day)
        moved = {"from": first.effective_from and first.effective_from.isoformat()}
    elif first.effective_from and first.effective_from > day:
        raise ConflictError(f"{new.document} holds only from {first.effective_from}, so it cannot take over on {day}.")
    has_ended = old.expires_on and old.expires_on <= today and old.superseded_by != new_id
    ends = min(day, old.expires_on or day) if has_ended else day  # what has expired does not come back
    documents.set_expiry(connection, old.document_id, ends, new_id, moved)
    details = {"knowledge_base": old.knowledge_base, "by": new.document, "on": day}
    audit.record(connection, caller, "document.supersede", old.document, **details)


def set_expiry(connection: sa.Connection, old: Document, day: date | None) -> None:
    """With no successor. One that it had gets back the date that it had before."""
    moved = connection.scalar(sa.select(_columns.successor_moved).where(_columns.id == old.document_id))
    documents.set_expiry(connection, old.document_id, day)
    if moved and old.superseded_by and not _predecessors(connection, old.superseded_by):
        was, history = (
            moved["from"] and date.fromisoformat(moved["from"]),
            editions.of_document(connection, old.superseded_by),
        )
        if (
            history
            and history[0].effective_from == old.expires_on
            and all(each.effective_from != was for each in history)
        ):
            editions.set_start(connection, old.superseded_by, history[0].id, was)


def redate(connection: sa.Connection, document_id: str, edition: Edition, day: date) -> None:
    """Documents that it supersedes on its old day hold on until the new one."""
    if any(
        each.effective_from == day and each.id != edition.id for each in editions.of_document(connection, document_id)
    ):
        raise ConflictError(f"Another of its editions holds from {day}. Delete that one first.")
    editions.set_start(connection, document_id, edition.id, day)
    for old in _predecessors(connection, document_id):
        if old.expires_on == edition.effective_from:
            connection.execute(tables.documents.update().where(_columns.id == old.document_id).values(expires_on=day))
            editions.set_ends(connection, old.document_id)


def delete(connection: sa.Connection, document_id: str, today: date) -> None:
    """What it was yet to take over from stays in force, until its own successor if it has one."""
    gone = documents.by_id(connection, document_id)
    for old in _predecessors(connection, document_id):
        if old.expires_on and old.expires_on > today:
            documents.set_expiry(
                connection, old.document_id, gone.expires_on if gone.superseded_by else None, gone.superseded_by
            )
    documents.delete(connection, document_id)


def _predecessors(connection: sa.Connection, document_id: str) -> list[Document]:
    return documents.load(connection, _columns.superseded_by == document_id, limit=1000)
