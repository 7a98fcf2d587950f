"""What must hold before an agent is saved or published, and what its editors should know about it."""

import re
from collections.abc import Iterator, Mapping

import sqlalchemy as sa

from sopdesk.access import agent_rules, rules
from sopdesk.access.agent_rules import Agents
from sopdesk.agent.references import REMOVED
from sopdesk.agent.spec import MOST_LEVELS, NAME, AgentSpec
from sopdesk.errors import ConflictError, InvalidInputError
from sopdesk.llm.models import load_models
from sopdesk.store.agents import AgentRow
from sopdesk.studio.workbench import Workbench
from sopdesk.tools.base import Offer
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.remote.servers import collaborator_name
from sopdesk.validation import validated

NO_TOOLS = AgentSpec(tools=[])


def taken_names(agents: Agents) -> set[str]:
    return {agent.name for agent in agents.values() if not agent.name_clash}


def require_free_name(agents: Agents, name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise InvalidInputError(
            f"name: {name[:80]!r} cannot name an agent. Use up to 60 ASCII letters, digits and underscores, "
            "and do not start with a digit. The display name may be anything."
        )
    if name in taken_names(agents):
        raise ConflictError(f"The name '{name}' is taken. Choose another.")


def checked(
    bench: Workbench, connection: sa.Connection, agents: Agents, spec: AgentSpec, before: AgentSpec
) -> AgentSpec:
    """With its collaborators as ids. Only what is new is judged, so a tool that has gone blocks no other edit."""
    offers, models = bench.registry.offers(connection), load_models(connection)
    if spec.model not in (None, before.model, *models):
        raise InvalidInputError(
            f"model: there is none named {spec.model!r}. Choose from: {', '.join(models) or 'none yet'}."
        )
    for tool in (tool for tool in spec.tools if tool not in before.tools):
        offer = offers.get(tool.name)
        if offer is None or offer.kind == "a2a" or not offer.is_for(bench.caller):
            raise InvalidInputError(f"tools: there is no tool named {tool.name!r}. See: sopdesk tool list")
        if offer.missing:
            raise InvalidInputError(f"tools: {tool.name} cannot be chosen yet. It needs: {', '.join(offer.missing)}.")
        own = dict(validated(offer.settings, tool.settings, f"tools.{tool.name}.settings"))
        if named := [name for name in own.get("knowledge_bases") or () if not name.startswith(REMOVED)]:
            rules.readable(connection, bench.caller, named)
        if own.get("model") and not (own["model"] in models and models[own["model"]].vision):
            raise InvalidInputError(f"tools.{tool.name}.settings.model: no model with vision has that name.")
    for name in (name for name in spec.outside_collaborators if name not in before.outside_collaborators):
        offer = offers.get(collaborator_name(name))
        if offer is None or offer.missing or not offer.is_for(bench.caller):
            raise InvalidInputError(f"outside_collaborators: none that is on is named {name!r}. See: sopdesk peer list")
    ids = []
    for name in spec.collaborators:
        if name not in before.collaborators:
            other = agent_rules.visible(agents, bench.caller, name)
            if other.published is None:
                raise InvalidInputError(f"collaborators: '{other.name}' is not published yet.")
            name = other.id
        ids.append(name)
    return spec.calling(ids)


def specs_of(agent: AgentRow) -> list[AgentSpec]:
    """Its draft, and its published version if it has one."""
    return [AgentSpec.model_validate(spec) for spec in (agent.draft, agent.published) if spec is not None]


def models_of(spec: AgentSpec) -> set[str]:
    return set(filter(None, [spec.model, *(tool.settings.get("model") for tool in spec.tools)]))


def calls_of(agent: AgentRow) -> list[str]:
    """The ids that its draft or its published version calls."""
    return list(dict.fromkeys(id_ for spec in specs_of(agent) for id_ in spec.collaborators))


def require_no_cycle(bench: Workbench, agents: Agents) -> None:
    """Call this after the change and before it commits. Drafts count, so no later publication can close a cycle."""
    heights: dict[str, int] = {}

    def height(path: list[str]) -> int:
        id_ = path[-1]
        if id_ in path[:-1] or len(path) - 1 + heights.get(id_, 1) > MOST_LEVELS:
            names = " > ".join(name_shown(bench, agents, each, "(hidden)") for each in path)
            fault = "call each other in a cycle" if id_ in path[:-1] else f"go more than {MOST_LEVELS} levels deep"
            raise ConflictError(f"collaborators: these would {fault}: {names}.")
        if id_ not in heights:
            heights[id_] = 1 + max((height([*path, other]) for other in calls_of(agents[id_])), default=0)
        return heights[id_]

    for agent_id in agents:
        height([agent_id])


def name_shown(bench: Workbench, agents: Agents, agent_id: str, otherwise: str | None = None) -> str:
    agent = agents.get(agent_id)
    if agent is None or not agent_rules.may_see(bench.caller, agent):
        return otherwise or agent_id
    return agent.id if agent.name_clash else agent.name


def problems(
    bench: Workbench, connection: sa.Connection, agents: Agents, agent: AgentRow, offers: Mapping[str, Offer]
) -> Iterator[str]:
    spec = AgentSpec.model_validate(agent.draft)
    if agent.name_clash:
        yield f"Another agent has its name, so it cannot be used. Run: sopdesk agent edit {agent.id} --name NEW"
    if spec.model and spec.model not in load_models(connection):
        yield f"There is no model named '{spec.model}'."
    bases = {base.name: base for base in rules.readable(connection, bench.caller)}
    for tool in spec.tools:
        if tool.name not in offers:
            yield f"The tool {tool.name} is not available."
        elif offers[tool.name].missing and agent.name != "default":
            yield f"The tool {tool.name} needs: {', '.join(offers[tool.name].missing)}."
        elif tool.name == SEARCH_DOCS:
            named = tool.settings.get("knowledge_bases") or ()
            yield from (_why_absent(name) for name in named if name not in bases)
            for name in (name for name in named if name in bases and not _is_as_wide(bases[name], agent)):
                yield f"Some of its users may not read the knowledge base '{name}'. See: sopdesk kb edit --help"
    for name in spec.outside_collaborators:
        if (offer := offers.get(collaborator_name(name))) is None or offer.missing:
            yield f"The outside agent '{name}' is off, or is not here."
    for other in (agents[id_] for id_ in spec.collaborators if agent_rules.may_see(bench.caller, agents[id_])):
        if other.name_clash:
            yield f"Its collaborator '{other.name}' cannot be used until it is renamed."
        elif not _is_as_wide(other, agent):
            yield f"Some of its users cannot reach the collaborator '{other.name}', and go without it."


def _why_absent(knowledge_base: str) -> str:
    if knowledge_base.startswith(REMOVED):
        return f"The knowledge base '{knowledge_base.removeprefix(REMOVED)}' was deleted. Choose another, and publish."
    return f"You have no knowledge base named '{knowledge_base}'."


def _is_as_wide(part: rules.Shared, agent: AgentRow) -> bool:
    return part.access == "open" or (agent.access != "open" and set(agent.groups) <= set(part.groups))
