"""The conflicts of a knowledge base, for its editors to decide on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError, NotFoundError
from sopdesk.knowledge.conflicts.sweep import Sweep, waiting
from sopdesk.retrieval.catalogue import Catalogues
from sopdesk.retrieval.results import Passage
from sopdesk.retrieval.selection import passage_of
from sopdesk.settings import Settings
from sopdesk.store import changes, conflicts
from sopdesk.store.conflicts import ConflictRow, Kind, Status
from sopdesk.store.database import Database
from sopdesk.store.knowledge_bases import DEFAULT, KnowledgeBase
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.scope import Scope


class Conflict(BaseModel, frozen=True):
    id: str
    kind: Kind
    status: Status
    passages: list[Passage]  # the two clauses
    prevails: str | None  # a document's id
    decided_by: str | None


class ConflictPage(Page[Conflict], frozen=True):
    up_to_date: bool
    waiting: int  # editions that are still to be compared
    note: str | None = None  # why they are not


@dataclass(frozen=True)
class Conflicts:
    """An editor sees a pair only if they may read both of its documents."""

    _database: Database
    _sweep: Sweep
    _catalogues: Catalogues
    _settings: Settings
    _caller: Caller

    def list(
        self,
        knowledge_base: str = DEFAULT,
        *,
        status: Status | None = None,
        wait: bool = True,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> ConflictPage:
        """Open ones first. Without `wait`, what is still to be compared is left to a server."""
        if status not in (None, *get_args(Status)):
            raise InvalidInputError(f"A status is open, resolved or dismissed, not {status!r}.")
        with self._database.reading() as connection:
            base = rules.editable(connection, self._caller, knowledge_base)
        if wait:
            self._sweep.catch_up(base)
        with self._database.reading() as connection:
            # Counted first: on PostgreSQL a sweep may end between the two.
            theirs = waiting(base.id, self._settings.today()).where(rules.readable_documents(self._caller, [base]))
            count = connection.execute(sa.select(sa.func.count()).select_from(theirs.subquery())).scalar_one()
            rows = {row.key: row for row in self._load(connection, base) if status in (None, row.status)}
        page = page_of(
            [_shown(row, base) for row in sorted(rows.values(), key=lambda row: row.status != "open")], cursor, limit
        )
        return ConflictPage(
            **dict(page), up_to_date=not count, waiting=count, note=self._sweep.fault if count else None
        )

    def resolve(self, conflict_id: str, prevails: str, knowledge_base: str = DEFAULT) -> Conflict:
        """`prevails` is the id or path of one of its documents, or that side's passage id. Answers then quote that."""
        return self._decide(conflict_id, knowledge_base, "resolve", prevails)

    def dismiss(self, conflict_id: str, knowledge_base: str = DEFAULT) -> Conflict:
        """The two do not disagree."""
        return self._decide(conflict_id, knowledge_base, "dismiss")

    def reopen(self, conflict_id: str, knowledge_base: str = DEFAULT) -> Conflict:
        return self._decide(conflict_id, knowledge_base, "reopen")

    def _decide(self, conflict_id: str, knowledge_base: str, action: str, prevails: str | None = None) -> Conflict:
        with self._database.writing() as connection:
            base = rules.editable(connection, self._caller, knowledge_base)
            row = self._one(connection, base, conflict_id)
            passages = _shown(row, base).passages
            named = [each for each in passages if prevails in (each.document_id, each.document, each.passage_id)]
            if action == "resolve" and len(named) != 1:
                choices = " or ".join(f"{each.document_id} ({each.document})" for each in passages)
                raise InvalidInputError(f"Name the document that prevails: {choices}.")
            by, winner = None if action == "reopen" else self._caller.name, named[0].document_id if named else None
            conflicts.decide(connection, row, by, winner)
            changes.record_curation(connection)
            details = {
                "knowledge_base": base.name,
                "documents": [each.document for each in passages],
                "prevails": winner,
            }
            audit.record(connection, self._caller, f"conflict.{action}", row.key, **details)
            return _shown(self._one(connection, base, conflict_id), base)

    def _one(self, connection: sa.Connection, base: KnowledgeBase, conflict_id: str) -> ConflictRow:
        for row in self._load(connection, base, conflict_id):
            return row
        raise NotFoundError("There is no such conflict, or its text has changed. See: sopdesk conflict list")

    def _load(self, connection: sa.Connection, base: KnowledgeBase, key: str | None = None) -> Sequence[ConflictRow]:
        today = self._settings.today()
        scope = Scope((base.id,), rules.document_groups(self._caller), today)
        ended = self._catalogues.for_reader(connection, scope, today).out_of_force(today)
        return conflicts.load(connection, replace(scope, without=ended), key=key)


def _shown(row: ConflictRow, base: KnowledgeBase) -> Conflict:
    passages = [passage_of(side.chunk, side.span, {base.id: base.name}, side.span.start) for side in row.sides]
    return Conflict(
        id=row.key,
        kind=row.kind,
        status=row.status,
        passages=passages,
        prevails=row.prevails,
        decided_by=row.decided_by,
    )
