"""One document takes over from another that has a different name."""

from datetime import date

import sqlalchemy as sa

from sopdesk.access import audit
from sopdesk.access.callers import Caller
from sopdesk.errors import ConflictError
from sopdesk.store import documents, editions
from sopdesk.store.documents import Document

ONE_FILE = "Only one file at a time can supersede a document."


def supersede(connection: sa.Connection, caller: Caller, old: Document, new_id: str, day: date) -> None:
    """The old one answers before `day`, and the new one from it."""
    new = documents.by_id(connection, new_id)
    if new_id == old.document_id:
        raise ConflictError(f"{old.document} cannot supersede itself. A changed file becomes a new edition anyway.")
    if (old.superseded_by, old.expires_on) == (new_id, day):
        return
    if new.expires_on and new.expires_on <= day:
        raise ConflictError(f"{new.document} expires on {new.expires_on}, so it cannot take over on {day}.")
    first, *later = new.editions
    if not later:
        editions.set_start(connection, new_id, first.id, day)
    elif first.effective_from and first.effective_from > day:
        raise ConflictError(f"{new.document} holds only from {first.effective_from}, so it cannot take over on {day}.")
    documents.set_expiry(connection, old.document_id, day, new_id)
    details = {"knowledge_base": old.knowledge_base, "by": new.document, "on": day}
    audit.record(connection, caller, "document.supersede", old.document, **details)
