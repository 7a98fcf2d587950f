"""Rows of conversations and their runs."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.store.tables import conversations, runs


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str


def owner_of(connection: sa.Connection, conversation_id: str) -> str | None:
    query = sa.select(conversations.c.user).where(conversations.c.id == conversation_id)
    return connection.execute(query).scalar_one_or_none()


def last_exchanges(connection: sa.Connection, conversation_id: str, limit: int) -> list[Exchange]:
    query = sa.select(runs.c.question, runs.c.reply).where(runs.c.conversation_id == conversation_id)
    rows = connection.execute(query.where(runs.c.status != "failed").order_by(runs.c.created_at.desc()).limit(limit))
    return [Exchange(question, reply["answer"]) for question, reply in reversed(rows.all())]


def save(connection: sa.Connection, user: str, agent: str, question: str, reply: dict[str, Any]) -> None:
    conversation_id = reply["conversation_id"]
    if owner_of(connection, conversation_id) is None:
        connection.execute(conversations.insert().values(id=conversation_id, user=user))
    connection.execute(
        runs.insert().values(
            id=reply["run_id"],
            conversation_id=conversation_id,
            agent=agent,
            question=question,
            status=reply["status"],
            reply=reply,
        )
    )
