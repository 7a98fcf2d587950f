"""One user's A2A tasks at one endpoint. A task is a run, so it is kept, withheld and erased as every run is."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.runs.records import RunRecord, own_runs, record_of
from sopdesk.settings import Settings
from sopdesk.store import runs, tables
from sopdesk.store.database import Database
from sopdesk.store.paging import offset_of

_RUNS = tables.runs.c


class TaskRecord(RunRecord, frozen=True):
    context_id: str
    message_id: str
    changed_at: datetime


@dataclass(frozen=True)
class Tasks:
    _database: Database
    _settings: Settings
    _caller: Caller
    _endpoint_id: str

    def latest_in(self, context_id: str) -> TaskRecord | None:
        """Two callers, or two agents, may use the same context id and never meet."""
        return self._one(_RUNS.context_id == context_id)

    def was_decided_by(self, task_id: str, message_id: str) -> bool:
        decided = (tables.approvals.c.run_id == task_id) & (tables.approvals.c.message_id == message_id)
        with self._database.reading() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(decided))))

    def get(self, task_id: str) -> TaskRecord | None:
        return self._one(_RUNS.id == task_id)

    def find(
        self, context_id: str, statuses: Collection[str] | None, was_cancelled: bool, limit: int, cursor: str
    ) -> tuple[list[TaskRecord], int]:
        """A page of them, newest first, and how many there are in all."""
        where = self._own() & (_RUNS.context_id == context_id if context_id else sa.true())
        if statuses is not None:
            cancelled = (_RUNS.status == "stopped") & (sa.func.coalesce(_RUNS.stop_reason, "") == "cancelled")
            where &= sa.or_(sa.false(), *map(runs.has_status, statuses)) & (cancelled if was_cancelled else ~cancelled)
        count = sa.select(sa.func.count()).join_from(tables.runs, tables.conversations).where(where)
        with self._database.reading() as connection:
            found = self._load(connection, where, offset_of(cursor, limit), limit)
            return found, connection.execute(count).scalar_one()

    def interrupt(self, task_id: str) -> None:
        """The server is stopping, so the caller did not cancel it."""
        with self._database.writing() as connection:
            for row in runs.load(connection, self._own() & (_RUNS.id == task_id) & (_RUNS.stop_reason == "cancelled")):
                runs.update(connection, row.id, status="failed", stop_reason="interrupted")

    def _one(self, where: sa.ColumnElement[bool]) -> TaskRecord | None:
        with self._database.reading() as connection:
            return next(iter(self._load(connection, self._own() & where, 0, 1)), None)

    def _own(self) -> sa.ColumnElement[bool]:
        return own_runs(self._settings, self._caller) & (_RUNS.endpoint_id == self._endpoint_id)

    def _load(
        self, connection: sa.Connection, where: sa.ColumnElement[bool], offset: int, limit: int
    ) -> list[TaskRecord]:
        return [
            TaskRecord(
                **dict(record_of(connection, self._caller, row)),
                context_id=row.context_id or "",
                message_id=row.message_id or "",
                changed_at=max(row.created_at, row.alive_at),
            )
            for row in runs.load(connection, where, offset, limit)
        ]


def fail_interrupted(database: Database, settings: Settings, caller: Caller) -> None:
    rules.require_admin(caller, "end interrupted tasks")
    if not settings.database_url:  # with replicas, the tasks may be another's, and their heartbeats tell
        with database.writing() as connection:
            runs.presume_dead(connection, tables.runs.c.endpoint_id.is_not(None))
