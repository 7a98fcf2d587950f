"""Rows of conversations, their runs and the runs' traces."""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.store.tables import conversations, documents, handoffs, run_documents, run_traces, runs

HEARTBEAT_SECONDS = 5.0
_PRESUMED_DEAD = timedelta(seconds=4 * HEARTBEAT_SECONDS)


class RunRow(BaseModel, frozen=True):
    id: str
    conversation_id: str
    user: str
    agent: str
    agent_version: int | None
    question: str
    status: str
    stop_reason: str | None
    model: str
    usage: dict[str, int]
    turns: list[dict[str, Any]]
    duration_ms: int
    request_digest: str | None
    rating: str | None
    comment: str | None
    created_at: datetime
    alive_at: datetime
    as_of: date | None
    door: str | None
    context_id: str | None
    message_id: str | None
    confidence: float | None
    unsure: bool
    knowledge_base_id: str | None
    topic: str | None
    reply: dict[str, Any] | None


def load(connection: sa.Connection, where: sa.ColumnElement[bool], offset: int = 0, limit: int = 1) -> list[RunRow]:
    """Newest first. A run whose process has died reads as failed."""
    query = sa.select(runs, conversations.c.user, run_traces.c.reply).join_from(runs, conversations)
    query = query.outerjoin(run_traces).where(where).order_by(runs.c.created_at.desc(), runs.c.id)
    found = []
    for row in connection.execute(query.offset(offset).limit(limit)).mappings():
        died = {"status": "failed", "stop_reason": "interrupted"}
        has_died = row["status"] == "running" and row["alive_at"] < datetime.now(UTC) - _PRESUMED_DEAD
        found.append(RunRow.model_validate({**row, **(died if has_died else {})}))
    return found


def has_status(status: str) -> sa.ColumnElement[bool]:
    """By the status that `load` gives."""
    has_died = (runs.c.status == "running") & (runs.c.alive_at < datetime.now(UTC) - _PRESUMED_DEAD)
    return sa.case((has_died, "failed"), else_=runs.c.status) == status


def owner_of(connection: sa.Connection, conversation_id: str) -> str | None:
    query = sa.select(conversations.c.user).where(conversations.c.id == conversation_id)
    return connection.execute(query).scalar_one_or_none()


def insert(connection: sa.Connection, user: str, conversation_id: str, **columns: Any) -> None:
    if owner_of(connection, conversation_id) is None:
        connection.execute(conversations.insert().values(id=conversation_id, user=user))
    blank = {"status": "running", "usage": {}, "turns": [], "duration_ms": 0, "alive_at": datetime.now(UTC)}
    connection.execute(runs.insert(), {**blank, "conversation_id": conversation_id, **columns})


def update(connection: sa.Connection, run_id: str, **columns: Any) -> bool:
    return bool(connection.execute(runs.update().where(runs.c.id == run_id).values(**columns)).rowcount)


def renew(connection: sa.Connection, run_id: str) -> bool:
    """Note that it is alive. True if its user has asked for it to stop, perhaps through another process."""
    update(connection, run_id, alive_at=datetime.now(UTC))
    return bool(connection.scalar(sa.select(runs.c.stop_reason).where(runs.c.id == run_id)) == "cancelled")


def presume_dead(connection: sa.Connection, where: sa.ColumnElement[bool]) -> None:
    """One that is alive after all shows it with its next heartbeat."""
    stale = datetime.now(UTC) - 2 * _PRESUMED_DEAD
    connection.execute(runs.update().where(runs.c.status == "running", where).values(alive_at=stale))


def save_trace(
    connection: sa.Connection, run_id: str, reply: dict[str, Any], state: str | None, document_ids: Collection[str]
) -> None:
    """Nothing is kept if one of the documents was deleted during the run."""
    connection.execute(run_documents.delete().where(run_documents.c.run_id == run_id))
    connection.execute(run_traces.delete().where(run_traces.c.run_id == run_id))
    present = connection.scalars(sa.select(documents.c.id).where(documents.c.id.in_(document_ids))).all()
    if len(present) < len(document_ids):
        return
    connection.execute(run_traces.insert(), {"run_id": run_id, "reply": reply, "state": state})
    if present:
        connection.execute(run_documents.insert(), [{"run_id": run_id, "document_id": each} for each in present])


def end_waiting(connection: sa.Connection, row: RunRow, answer: str) -> None:
    """Cancel a run that waits for an approval."""
    update(connection, row.id, status="stopped", stop_reason="cancelled", alive_at=datetime.now(UTC))
    reply = {**(row.reply or {}), "answer": answer, "citations": [], "pending_approvals": []}
    connection.execute(run_traces.update().where(run_traces.c.run_id == row.id).values(reply=reply, state=None))


def documents_seen(connection: sa.Connection, run_ids: Collection[str]) -> list[str]:
    return list(
        connection.scalars(sa.select(run_documents.c.document_id).where(run_documents.c.run_id.in_(run_ids)).distinct())
    )


def seen_among(connection: sa.Connection, run_id: str, among: sa.ColumnElement[bool]) -> set[str]:
    seen = sa.select(documents.c.id).join_from(run_documents, documents).where(run_documents.c.run_id == run_id)
    return set(connection.scalars(seen.where(among)))


def state_of(connection: sa.Connection, run_id: str) -> str | None:
    return connection.execute(sa.select(run_traces.c.state).where(run_traces.c.run_id == run_id)).scalar_one_or_none()


def days_ago(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)


def delete_older(connection: sa.Connection, days: int) -> None:
    delete(connection, runs.c.created_at < days_ago(days))
    connection.execute(handoffs.delete().where(handoffs.c.ended_at < days_ago(days)))


def delete(connection: sa.Connection, where: sa.ColumnElement[bool]) -> None:
    if connection.execute(runs.delete().where(where)).rowcount:
        has_runs = sa.exists().where(runs.c.conversation_id == conversations.c.id)
        connection.execute(conversations.delete().where(~has_runs))
