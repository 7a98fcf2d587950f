"""Rows of approvals, and of the calls that must not run twice."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from sopdesk.store.tables import approvals, conversations, runs, side_effects


class Deed(NamedTuple):
    deed: str | None  # a digest of the tool and its arguments
    result: dict[str, Any] | None
    was_told: bool  # its run ended with an answer


def decisions(connection: sa.Connection, run_id: str) -> dict[str, bool]:
    rows = connection.execute(sa.select(approvals.c.id, approvals.c.approved).where(approvals.c.run_id == run_id))
    return {row.id: row.approved for row in rows}


def decide(connection: sa.Connection, run_id: str, key: str, approved: bool, message_id: str | None = None) -> None:
    connection.execute(approvals.insert().values(run_id=run_id, id=key, approved=approved, message_id=message_id))


def claim(connection: sa.Connection, key: str, run_id: str, tool: str, deed: str) -> bool:
    """True for only one caller, who may then run the call."""
    if connection.scalar(sa.select(side_effects.c.key).where(side_effects.c.key == key)):
        return False
    connection.execute(side_effects.insert().values(key=key, run_id=run_id, tool=tool, deed=deed))
    return True


def in_other_runs(connection: sa.Connection, run_id: str, user: str, tool: str, since: datetime) -> list[Deed]:
    """This user's calls of the tool that took effect, or may have. Newest first."""
    query = (
        sa.select(side_effects.c.deed, side_effects.c.result, runs.c.status.in_(["answered", "not_found"]))
        .select_from(side_effects.join(runs).join(conversations))
        .where(conversations.c.user == user, runs.c.id != run_id)
        .where(side_effects.c.tool == tool, side_effects.c.created_at >= since)
    )
    deeds = (Deed(*row) for row in connection.execute(query.order_by(side_effects.c.created_at.desc())))
    return [each for each in deeds if each.result is None or each.result["success"]]


def result_of(connection: sa.Connection, key: str) -> dict[str, Any] | None:
    return connection.execute(sa.select(side_effects.c.result).where(side_effects.c.key == key)).scalar_one_or_none()


def record(connection: sa.Connection, key: str, result: dict[str, Any]) -> None:
    connection.execute(side_effects.update().where(side_effects.c.key == key).values(result=result))


def of_run(connection: sa.Connection, run_id: str) -> list[tuple[str, dict[str, Any] | None]]:
    """Each tool that was started, and its result if that is known."""
    query = sa.select(side_effects.c.tool, side_effects.c.result).where(side_effects.c.run_id == run_id)
    return [(row.tool, row.result) for row in connection.execute(query.order_by(side_effects.c.created_at))]
