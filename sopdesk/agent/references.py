"""Agents name knowledge bases, models and servers. When one is deleted, a later namesake must not take its place."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import sqlalchemy as sa

from sopdesk.access import agent_rules
from sopdesk.access.callers import Caller
from sopdesk.agent.spec import AgentSpec
from sopdesk.store import agents
from sopdesk.store.agents import AgentRow
from sopdesk.tools.remote.servers import prefix_of

Kind = Literal["knowledge base", "model", "server"]

REMOVED = "(removed) "  # before the old name; nothing can be given a name with brackets


def cut(connection: sa.Connection, kind: Kind, name: str, among: Iterable[AgentRow] | None = None) -> list[AgentRow]:
    """In drafts and in every version. Returns the agents whose draft or published version named it."""

    def marked(stored: dict[str, Any]) -> dict[str, Any]:
        spec = AgentSpec.model_validate(stored)
        new = _marked(spec, kind, name)
        return stored if new == spec else new.model_dump(mode="json")

    using = []
    for row in agents.load(connection).values() if among is None else among:
        agents.rewrite(connection, row, marked)
        if any(marked(spec) != spec for spec in (row.draft, row.published) if spec is not None):
            using.append(row)
    return using


def cut_unless_editable(connection: sa.Connection, caller: Caller, knowledge_base: str) -> None:
    """For a new one. An import, or a deletion by an earlier release, may have left its name in others' agents."""
    others = [row for row in agents.load(connection).values() if not agent_rules.may_edit(caller, row)]
    cut(connection, "knowledge base", knowledge_base, others)


def _marked(spec: AgentSpec, kind: Kind, name: str) -> AgentSpec:
    def marking(its_kind: Kind) -> Callable[[Any], Any]:
        return lambda given: REMOVED + given if kind == its_kind and given == name else given

    fields = spec.model_dump()
    fields["model"] = marking("model")(spec.model)
    fields["outside_collaborators"] = [*map(marking("server"), spec.outside_collaborators)]
    for tool in fields["tools"]:
        settings = tool["settings"]
        if kind == "server" and tool["name"].startswith(prefix_of(name)):
            tool["name"] = REMOVED + tool["name"]
        if "model" in settings:
            settings["model"] = marking("model")(settings["model"])
        if isinstance(settings.get("knowledge_bases"), list):
            settings["knowledge_bases"] = [*map(marking("knowledge base"), settings["knowledge_bases"])]
    fields["tools"] = list({tool["name"]: tool for tool in fields["tools"]}.values())  # one may be removed twice
    return AgentSpec.model_validate(fields)
