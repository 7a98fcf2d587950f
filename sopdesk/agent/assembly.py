"""From a stored agent to one that is ready to run, with only what its caller may use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from sopdesk.access import agent_rules
from sopdesk.access.callers import Caller
from sopdesk.access.credentials import Vault
from sopdesk.agent.spec import AgentSpec, Pinned, Prompt
from sopdesk.errors import ConflictError, NotFoundError
from sopdesk.llm import models, ollama
from sopdesk.llm.choice import QUOTING, ModelChoice
from sopdesk.settings import SMALLEST_CONTEXT_TOKENS, Limits, Settings
from sopdesk.store import agents
from sopdesk.store.agents import AgentRow
from sopdesk.tools.base import Offer, Tool
from sopdesk.tools.remote.servers import collaborator_name

Version = int | Literal["draft"] | None  # None: the published one


@dataclass(frozen=True)
class AgentDefinition:
    name: str
    tools: tuple[Tool, ...]
    limits: Limits
    models: tuple[ModelChoice, ...]  # the first, then its fallbacks
    retrieve_first: bool = False  # search for the model, and offer it no tools
    version: int | None = None
    description: str = ""
    prompt: Prompt = field(default_factory=Prompt)
    collaborators: tuple["AgentDefinition", ...] = ()
    provide_run_summary: bool = True
    missing_tools: tuple[str, ...] = ()
    asks_outside: bool = False  # some of its tools are outside agents

    def every_tool(self) -> list[Tool]:
        """Its own and its collaborators'."""
        agents = [self]
        for agent in agents:  # it grows meanwhile
            agents += [other for other in agent.collaborators if all(other is not known for known in agents)]
        return [tool for agent in agents for tool in agent.tools]


def spec_of(connection: sa.Connection, agent: AgentRow, version: Version) -> AgentSpec:
    if version == "draft":
        return AgentSpec.model_validate(agent.draft)
    if version is None:
        if agent.published is None:
            raise ConflictError(f"The agent '{agent.name}' is not published. Publish it, or try its draft.")
        return AgentSpec.model_validate(agent.published)
    if version not in (versions := agents.versions(connection, agent.id)):
        raise NotFoundError(f"The agent '{agent.name}' has no version {version}. See: sopdesk agent versions")
    return AgentSpec.model_validate(versions[version]["spec"])


def pin(connection: sa.Connection, caller: Caller, name: str, version: Version) -> list[Pinned]:
    """The agent first, then every collaborator below it that the caller may ask, as published now."""
    stored = agents.load(connection, [name])
    if not any(agent_rules.may_see(caller, row) for row in stored.values()):
        stored = agents.load(connection)  # the error lists the others
    root = (agent_rules.visible if version is None else agent_rules.editable)(stored, caller, name)
    if root.name_clash:
        raise ConflictError(f"Another agent is named '{root.name}'. Run: sopdesk agent edit {root.id} --name NEW")
    number = None if version == "draft" else version or root.published_version
    team = [Pinned(id=root.id, name=root.name, version=number, spec=spec_of(connection, root, version))]
    for member in team:  # it grows meanwhile
        for row in filter(None, map(agents.load(connection, member.spec.collaborators).get, member.spec.collaborators)):
            if agent_rules.may_ask(caller, row) and all(known.id != row.id for known in team):
                spec = spec_of(connection, row, None)
                team.append(Pinned(id=row.id, name=row.name, version=row.published_version, spec=spec))
    return team


def require_still_allowed(connection: sa.Connection, caller: Caller, team: Sequence[Pinned]) -> None:
    stored = agents.load(connection, [member.id for member in team])
    if not all(member.id in stored and agent_rules.may_see(caller, stored[member.id]) for member in team):
        raise ConflictError("An agent of this run was deleted, or is no longer yours to use. Ask again.")
    if any(each.version and spec_of(connection, stored[each.id], each.version) != each.spec for each in team):
        raise ConflictError("A knowledge base, model or server of this run's agent was deleted. Ask again.")


def limits_of(spec: AgentSpec, settings: Settings, context_tokens: int | None = None) -> Limits:
    own = {**dict(spec.limits), "max_steps": spec.max_steps, "context_tokens": context_tokens}
    return Limits(**{name: own[name] or getattr(settings, name) for name in Limits.model_fields})


def context_tokens_of(choices: Sequence[ModelChoice], settings: Settings, own: models.NamedModel | None) -> int | None:
    """The smallest, since a fallback takes over the history."""
    is_set = "context_tokens" in settings.model_fields_set
    configured = (own and own.context_tokens) or (settings.context_tokens if is_set else None)
    size = min(filter(None, (ollama.context_tokens(choice, configured) for choice in choices)), default=None)
    return size and max(size, SMALLEST_CONTEXT_TOKENS)


def tools_of(spec: AgentSpec) -> dict[str, dict[str, Any]]:
    """The settings of each tool that it names."""
    outside: dict[str, dict[str, Any]] = {collaborator_name(name): {} for name in spec.outside_collaborators}
    return {tool.name: tool.settings for tool in spec.tools} | outside


@dataclass
class Assembly:
    team: Sequence[Pinned]
    offers: Mapping[str, Offer]
    named_models: dict[str, models.NamedModel]
    settings: Settings
    vault: Vault
    caller: Caller
    has_attachments: bool
    _begun: dict[str, AgentDefinition | None] = field(default_factory=dict)

    def definition(self, member: Pinned | None = None) -> AgentDefinition:
        member = member or self.team[0]
        self._begun[member.id] = None  # so that an old version, tried beside newer ones, cannot close a cycle
        spec, by_id = member.spec, {each.id: each for each in self.team}
        others = [
            self._begun[id_] if id_ in self._begun else self.definition(by_id[id_])
            for id_ in spec.collaborators
            if id_ in by_id
        ]
        own = models.named(self.named_models, spec.model) if spec.model else None
        if own:  # with no fallback: a local model may have been chosen so that nothing leaves the building
            choices = [models.choice_of(own, self.vault)]
        else:
            choices = [models.with_key(choice, self.vault) for choice in models.configured(self.settings)]
        wanted = tools_of(spec)
        chosen = [(self.offers[name], settings) for name, settings in wanted.items() if name in self.offers]
        self._begun[member.id] = ready = AgentDefinition(
            member.name,
            tuple(offer.make(settings) for offer, settings in chosen if self._is_usable(offer)),
            limits_of(spec, self.settings, context_tokens_of(choices, self.settings, own)),
            tuple(choices),
            retrieve_first=(own or self.settings).retrieve_first and choices[0].name != QUOTING,
            version=member.version,
            description=spec.description or spec.display_name,
            prompt=spec.prompt,
            collaborators=tuple(filter(None, others)),
            provide_run_summary=spec.provide_run_summary,
            missing_tools=tuple(filter(self._is_missing, wanted)),
            asks_outside=any(offer.kind == "a2a" and self._is_usable(offer) for offer, _ in chosen),
        )
        return ready

    def _is_usable(self, offer: Offer) -> bool:
        return not offer.missing and offer.is_for(self.caller) and (self.has_attachments or not offer.reads_attachments)

    def _is_missing(self, name: str) -> bool:
        """The default agent lists send_email, so a built-in tool that is not set up is no news."""
        offer = self.offers.get(name)
        return offer is None or (bool(offer.missing) and offer.kind != "built-in" and offer.is_for(self.caller))
