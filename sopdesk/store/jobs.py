"""Rows of jobs and their files. A worker holds a job by a lease, which it renews while it lives."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from sopdesk.store.database import new_id
from sopdesk.store.tables import job_files, jobs, knowledge_bases

LEASE = timedelta(seconds=20)
UNFINISHED = jobs.c.status.in_(["queued", "running"])


def insert(connection: sa.Connection, files: Iterable[dict[str, Any]], **columns: Any) -> str:
    job_id = new_id()
    blank = {"id": job_id, "status": "queued", "done": 0, "free_at": datetime.now(UTC) - LEASE}
    connection.execute(jobs.insert(), blank | columns)
    for position, file in enumerate(files):
        connection.execute(job_files.insert(), {"job_id": job_id, "position": position, "attempts": 0, **file})
    return job_id


def load(
    connection: sa.Connection, where: sa.ColumnElement[bool], offset: int = 0, limit: int = 1
) -> list[sa.RowMapping]:
    """Newest first."""
    query = sa.select(jobs, knowledge_bases.c.name.label("knowledge_base")).join_from(jobs, knowledge_bases)
    return list(
        connection.execute(query.where(where).order_by(jobs.c.number.desc()).offset(offset).limit(limit)).mappings()
    )


def count(connection: sa.Connection, where: sa.ColumnElement[bool]) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(jobs).where(where)).scalar_one()


def next_free(connection: sa.Connection, embedder: str) -> str | None:
    """A knowledge base's jobs go in order, so that the later of two uploads of one file wins."""
    firsts = sa.select(sa.func.min(jobs.c.number)).where(UNFINISHED).group_by(jobs.c.knowledge_base_id)
    free = sa.select(jobs.c.id).where(jobs.c.number.in_(firsts.correlate(None)), jobs.c.free_at <= datetime.now(UTC))
    # During a change of embedder, replicas differ.
    is_ours = sa.func.coalesce(jobs.c.embedder, knowledge_bases.c.embedder, embedder) == embedder
    free = free.join_from(jobs, knowledge_bases).where(is_ours)
    return connection.execute(free.order_by(jobs.c.number).limit(1)).scalar_one_or_none()


def take(connection: sa.Connection, job_id: str) -> str:
    lease = new_id()
    taken = {"status": "running", "error": None, "lease": lease, "free_at": datetime.now(UTC) + LEASE}
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(taken))
    return lease


def renew(connection: sa.Connection, lease: str, **columns: Any) -> bool:
    """False if the job was cancelled, or another worker has taken it over."""
    values = {"free_at": datetime.now(UTC) + LEASE, **columns}
    return bool(connection.execute(jobs.update().where(jobs.c.lease == lease).values(values)).rowcount)


def release(connection: sa.Connection, lease: str, pause: timedelta, error: str | None) -> None:
    values = {"status": "queued", "lease": None, "free_at": datetime.now(UTC) + pause, "error": error}
    connection.execute(jobs.update().where(jobs.c.lease == lease).values(values))


def finish(connection: sa.Connection, job_id: str, status: str, error: str | None = None) -> None:
    ended = {"status": status, "error": error, "lease": None, "document": None, "finished_at": datetime.now(UTC)}
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(ended))
    connection.execute(job_files.update().where(job_files.c.job_id == job_id).values(data=None))


def delete(connection: sa.Connection, where: sa.ColumnElement[bool]) -> None:
    connection.execute(jobs.delete().where(where))


def files_of(connection: sa.Connection, job_id: str) -> list[sa.RowMapping]:
    """Without their bytes."""
    query = sa.select(*job_files.c["position", "name", "is_url", "attempts", "outcome"])
    return list(connection.execute(query.where(job_files.c.job_id == job_id).order_by(job_files.c.position)).mappings())


def start_file(connection: sa.Connection, job_id: str, position: int) -> bytes:
    count_attempt(connection, job_id, position, 1)
    return bytes(connection.execute(sa.select(job_files.c.data).where(_file(job_id, position))).scalar_one())


def count_attempt(connection: sa.Connection, job_id: str, position: int, change: int) -> None:
    connection.execute(job_files.update().where(_file(job_id, position)).values(attempts=job_files.c.attempts + change))


def settle_file(connection: sa.Connection, job_id: str, position: int, outcome: dict[str, Any]) -> None:
    connection.execute(job_files.update().where(_file(job_id, position)).values(outcome=outcome, data=None))


def _file(job_id: str, position: int) -> sa.ColumnElement[bool]:
    return (job_files.c.job_id == job_id) & (job_files.c.position == position)
