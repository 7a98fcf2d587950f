"""Rows of approvals, and of the calls that must not run twice."""

from typing import Any

import sqlalchemy as sa

from sopdesk.store.tables import approvals, side_effects


def decisions(connection: sa.Connection, run_id: str) -> dict[str, bool]:
    rows = connection.execute(sa.select(approvals.c.id, approvals.c.approved).where(approvals.c.run_id == run_id))
    return {row.id: row.approved for row in rows}


def decide(connection: sa.Connection, run_id: str, key: str, approved: bool, message_id: str | None = None) -> None:
    connection.execute(approvals.insert().values(run_id=run_id, id=key, approved=approved, message_id=message_id))


def claim(connection: sa.Connection, key: str, run_id: str, tool: str) -> bool:
    """True for only one caller, who may then run the call."""
    if connection.scalar(sa.select(side_effects.c.key).where(side_effects.c.key == key)):
        return False
    connection.execute(side_effects.insert().values(key=key, run_id=run_id, tool=tool))
    return True


def result_of(connection: sa.Connection, key: str) -> dict[str, Any] | None:
    return connection.execute(sa.select(side_effects.c.result).where(side_effects.c.key == key)).scalar_one_or_none()


def record(connection: sa.Connection, key: str, result: dict[str, Any]) -> None:
    connection.execute(side_effects.update().where(side_effects.c.key == key).values(result=result))


def of_run(connection: sa.Connection, run_id: str) -> list[tuple[str, dict[str, Any] | None]]:
    """Each tool that was started, and its result if that is known."""
    query = sa.select(side_effects.c.tool, side_effects.c.result).where(side_effects.c.run_id == run_id)
    return [(row.tool, row.result) for row in connection.execute(query.order_by(side_effects.c.created_at))]
