"""Who may use and change an agent."""

from collections.abc import Mapping

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.errors import ForbiddenError, NotFoundError
from sopdesk.store.agents import AgentRow

Agents = Mapping[str, AgentRow]  # all of them, by id


def may_edit(caller: Caller, agent: AgentRow) -> bool:
    """Unlike an open knowledge base, an open agent is not every editor's: its prompt acts with each user's rights."""
    return rules.may_edit(caller, agent) and (agent.access != "open" or rules.owns(caller, agent))


def may_ask(caller: Caller, agent: AgentRow) -> bool:
    return agent.published is not None and not agent.name_clash and rules.may_read(caller, agent)


def may_see(caller: Caller, agent: AgentRow) -> bool:
    return may_ask(caller, agent) or may_edit(caller, agent)


def visible(agents: Agents, caller: Caller, name: str) -> AgentRow:
    """By its name or id. A forbidden one looks like a missing one."""
    seen = {agent.id: agent for agent in agents.values() if may_see(caller, agent)}
    by_name = {agent.name: agent for agent in seen.values() if not agent.name_clash}
    if (found := by_name.get(name) or seen.get(name)) is None:
        raise NotFoundError(f"There is no agent named {name[:80]!r}. Choose from: {', '.join(by_name)}.")
    return found


def editable(agents: Agents, caller: Caller, name: str) -> AgentRow:
    agent = visible(agents, caller, name)
    if not may_edit(caller, agent):
        raise ForbiddenError(f"You may ask the agent '{agent.name}', but not open or change it. Ask its owner.")
    return agent


def owned(agents: Agents, caller: Caller, name: str) -> AgentRow:
    agent = editable(agents, caller, name)
    if not rules.owns(caller, agent):
        raise ForbiddenError(f"Only an admin or the owner of the agent '{agent.name}' may do this.")
    return agent
