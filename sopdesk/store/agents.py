"""Rows of agents and of their published versions."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.store.database import new_id
from sopdesk.store.knowledge_bases import Access
from sopdesk.store.tables import agent_versions, agents

DEFAULT_AGENT = "default"


class AgentRow(BaseModel, frozen=True):
    id: str
    name: str
    name_clash: bool  # it was imported under a name that was taken
    access: Access
    groups: list[str]
    owner: str
    draft: dict[str, Any]
    published_version: int | None
    published: dict[str, Any] | None
    a2a: bool  # whether it has an A2A endpoint, whose id is its own
    created_at: datetime


def load(connection: sa.Connection, named: Collection[str] | None = None) -> dict[str, AgentRow]:
    """By id: all of them, or those with these names or ids."""
    live = (agent_versions.c.agent_id == agents.c.id) & (agent_versions.c.number == agents.c.published_version)
    query = sa.select(agents, agent_versions.c.spec.label("published")).outerjoin_from(agents, agent_versions, live)
    if named is not None:
        valid = [name for name in named if name.isascii() and name.isprintable()]  # a driver may refuse the others
        query = query.where(agents.c.name.in_(valid) | agents.c.id.in_(valid))
    return {row["id"]: AgentRow(**row) for row in connection.execute(query.order_by(agents.c.name)).mappings()}


def insert(connection: sa.Connection, **columns: Any) -> str:
    row = {"id": new_id(), "name_clash": False, "access": "private", "groups": [], **columns}
    connection.execute(agents.insert(), row)
    return str(row["id"])


def update(connection: sa.Connection, agent_id: str, **columns: Any) -> None:
    connection.execute(agents.update().where(agents.c.id == agent_id).values(**columns))


def delete(connection: sa.Connection, agent_id: str) -> None:
    connection.execute(agents.delete().where(agents.c.id == agent_id))


def versions(connection: sa.Connection, agent_id: str) -> dict[int, sa.RowMapping]:
    """By number, newest first."""
    query = (
        agent_versions.select().where(agent_versions.c.agent_id == agent_id).order_by(agent_versions.c.number.desc())
    )
    return {row["number"]: row for row in connection.execute(query).mappings()}


def rewrite(connection: sa.Connection, agent: AgentRow, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """The draft and every version. This is the only way in which a version changes."""
    if (draft := change(agent.draft)) != agent.draft:
        update(connection, agent.id, draft=draft)
    for number, version in versions(connection, agent.id).items():
        if (spec := change(version["spec"])) != version["spec"]:
            chosen = (agent_versions.c.agent_id == agent.id) & (agent_versions.c.number == number)
            connection.execute(agent_versions.update().where(chosen).values(spec=spec))


def publish(connection: sa.Connection, agent_id: str, spec: dict[str, Any], note: str, by: str) -> int:
    number = max(versions(connection, agent_id), default=0) + 1
    row = {"agent_id": agent_id, "number": number, "spec": spec, "note": note, "published_by": by}
    replaced = connection.scalar(sa.select(agents.c.published_version).where(agents.c.id == agent_id))
    connection.execute(agent_versions.insert(), row | {"replaced": replaced})
    update(connection, agent_id, published_version=number)
    return number
