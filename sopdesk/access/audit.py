"""Who changed what, and when. An entry is written in the transaction of its change, and none is ever edited."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.store.database import Database
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from
from sopdesk.store.searching import holding
from sopdesk.store.tables import audit_log


class AuditEntry(BaseModel, frozen=True):
    id: int
    actor: str
    action: str
    target: str
    details: dict[str, Any]
    created_at: datetime


def record(connection: sa.Connection, caller: Caller, action: str, target: str, /, **details: object) -> None:
    """`details` must hold no secret and no text of a document."""
    actor = f"{caller.display_name} ({caller.name})" if caller.display_name else caller.name
    row = {"actor": actor, "action": action, "target": target, "details": to_jsonable_python(details)}
    connection.execute(audit_log.insert(), row)


@dataclass(frozen=True)
class AuditLog:
    _database: Database
    _caller: Caller

    def list(
        self, *, action: str | None = None, search: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
    ) -> Page[AuditEntry]:
        """Newest first. `action` is a whole one such as `key.create`, or its first word.

        `search` is words of the target or the actor.
        """
        rules.require_admin(self._caller, "read the audit log")
        offset, query = offset_of(cursor, limit), audit_log.select().order_by(audit_log.c.id.desc())
        query = query.where(holding(search, audit_log.c.target, audit_log.c.actor))
        if action:
            named = audit_log.c.action
            query = query.where((named == action) | named.startswith(f"{action}.", autoescape=True))
        with self._database.reading() as connection:
            rows = connection.execute(query.offset(offset).limit(limit + 1)).mappings()
            return page_from([AuditEntry(**row) for row in rows], offset, limit)
