"""One document takes over from another that has a different name."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.errors import ConflictError
from sopdesk.settings import checked_day
from sopdesk.store import documents, editions, tables
from sopdesk.store.documents import Document
from sopdesk.store.editions import Edition

ONE_FILE = "Only one file at a time can supersede a document."

_A_SLIP = timedelta(days=30)  # a succession that is younger is taken back with its successor
_columns = tables.documents.c


def supersede(
    connection: sa.Connection, caller: Caller, old: Document, new_id: str, given: date | None, today: date
) -> None:
    """The old one answers before the day, and the new one from it. Without one it is the new one's date, or today."""
    if new_id == old.document_id:
        raise ConflictError(f"{old.document} cannot supersede itself. A changed file becomes a new edition anyway.")
    if old.superseded_by == new_id and given in (None, old.expires_on):
        return
    own = _own_expiry(connection, old)
    set_expiry(connection, old, None)
    new = documents.by_id(connection, new_id)
    day, (first, *later) = given or new.editions[-1].effective_from or today, new.editions
    if new.expires_on and new.expires_on <= day:
        raise ConflictError(f"{new.document} expires on {new.expires_on}, so it cannot take over on {day}.")
    moved = {"expiry": own and own.isoformat()}
    if not later and not _predecessors(connection, new_id):  # else it has a past of its own
        editions.set_start(connection, new_id, first.id, day)
        moved |= {"from": first.effective_from and first.effective_from.isoformat()}
    elif first.effective_from and first.effective_from > day:
        raise ConflictError(f"{new.document} holds only from {first.effective_from}, so it cannot take over on {day}.")
    has_ended = old.expires_on and old.expires_on <= today and old.superseded_by != new_id
    ends = min(day, old.expires_on or day) if has_ended else day  # what has expired does not come back
    documents.set_expiry(connection, old.document_id, ends, new_id, moved)
    details = {"knowledge_base": old.knowledge_base, "by": new.document, "on": day}
    audit.record(connection, caller, "document.supersede", old.document, **details)


def set_expiry(connection: sa.Connection, old: Document, day: date | None) -> None:
    """With no successor. One that it had gets back the date that it had before."""
    moved = _dates_before(connection, old)
    documents.set_expiry(connection, old.document_id, day)
    if "from" in moved and old.superseded_by and not _predecessors(connection, old.superseded_by):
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


def delete(
    connection: sa.Connection, caller: Caller, document_id: str, today: date, is_pruned: bool = False
) -> list[str]:
    """Returns what that does to the documents that it superseded. A pruned file may only have been renamed."""
    told = give_back(connection, caller, documents.by_id(connection, document_id), today, only_future=is_pruned)
    documents.delete(connection, document_id)
    return told


def still_ended(connection: sa.Connection, caller: Caller, successor: Document) -> list[str]:
    readable = documents.ids_where(connection, rules.documents_in(connection, caller))
    return [
        _stays_ended(old) for old in _predecessors(connection, successor.document_id) if old.document_id in readable
    ]


def take_over_again(
    connection: sa.Connection, caller: Caller, new: Document, ids: Sequence[str], day: date | None, today: date
) -> list[str]:
    """From those that got no other successor meanwhile."""
    free = rules.documents_in(connection, caller) & _columns.id.in_(ids) & _columns.superseded_by.is_(None)
    for old in (olds := documents.load(connection, free)):
        supersede(connection, caller, old, new.document_id, day, today)
    return [f"It supersedes {old.document} again." for old in olds]


def give_back(
    connection: sa.Connection,
    caller: Caller,
    gone: Document,
    today: date,
    edition: Edition | None = None,
    only_future: bool = False,
) -> list[str]:
    """A successor goes, or the edition with which it took over. What it superseded holds until its next successor.

    After a long succession the old rule stays ended: nobody means a deletion to bring back one of years ago.
    """
    told, readable = [], documents.ids_where(connection, rules.documents_in(connection, caller))
    uploaded = (edition or gone).created_at.date()
    for old in _predecessors(connection, gone.document_id):
        own = _own_expiry(connection, old)
        if not old.expires_on or own == old.expires_on or (edition and edition.effective_from != old.expires_on):
            continue
        if max(uploaded, old.expires_on) < today - _A_SLIP or (only_future and old.expires_on <= today):
            fate = _stays_ended(old)
        else:
            successor = None if edition else gone.superseded_by
            ends = min(filter(None, [own, gone.expires_on if successor else None]), default=None)
            documents.set_expiry(connection, old.document_id, ends, successor, {"expiry": own and own.isoformat()})
            audit.record(connection, caller, "document.reinstate", old.document, knowledge_base=old.knowledge_base)
            fate = f"{old.document}, which it superseded, is in force again."
        if old.document_id in readable:
            told.append(fate)
    return told


def _stays_ended(old: Document) -> str:
    fate = f"stays ended since {old.expires_on}. To bring it back: sopdesk doc reinstate"
    return f"{old.document}, which it superseded, {fate}"


def _dates_before(connection: sa.Connection, old: Document) -> dict[str, Any]:
    """Its successor's start under "from", if that was moved, and its own end under "expiry"."""
    return connection.scalar(sa.select(_columns.successor_moved).where(_columns.id == old.document_id)) or {}


def _own_expiry(connection: sa.Connection, old: Document) -> date | None:
    """The day on which it would end if it had no successor."""
    if not old.superseded_by:
        return old.expires_on
    if "expiry" in (before := _dates_before(connection, old)):
        return checked_day(before["expiry"])
    starts = [each.effective_from or date.min for each in editions.of_document(connection, old.superseded_by)]
    return old.expires_on if starts and old.expires_on and old.expires_on < starts[0] else None


def _predecessors(connection: sa.Connection, document_id: str) -> list[Document]:
    return documents.load(connection, _columns.superseded_by == document_id, limit=1000)
