"""Creating, editing, copying and deleting agents. Every edit goes to the draft."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.access import agent_rules, audit, rules
from sopdesk.access.groups import slips_in
from sopdesk.access.sharing import checked_sharing
from sopdesk.agent.spec import AgentSpec
from sopdesk.cautions import ask_first, caution
from sopdesk.errors import ConflictError
from sopdesk.store import agents
from sopdesk.store.agents import DEFAULT_AGENT, AgentRow
from sopdesk.store.knowledge_bases import Access
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.studio import checks
from sopdesk.studio.views import Agent, AgentSummary
from sopdesk.studio.workbench import Workbench
from sopdesk.tools.ledger import digest
from sopdesk.validation import validated


@dataclass(frozen=True)
class Editing:
    """An agent is named by its name or its id."""

    _bench: Workbench

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[AgentSummary]:
        with self._bench.database.reading() as connection:
            seen = [each for each in agents.load(connection).values() if agent_rules.may_see(self._bench.caller, each)]
        return page_of([self._summary(agent) for agent in seen], cursor, limit)

    def get(self, agent: str) -> Agent:
        with self._bench.database.reading() as connection:
            return self._shown(connection, agent)

    def create(self, name: str, *, access: Access = "private", groups: Sequence[str] = (), **spec: Any) -> Agent:
        """`spec` has the fields of a draft. Without `tools` it gets search_docs and calculator."""
        caller = self._bench.caller
        rules.require_editor(caller, "create an agent")
        draft = validated(AgentSpec, {"author": caller.shown_name, **spec})
        with self._bench.database.writing() as connection:
            draft = checks.checked(self._bench, connection, agents.load(connection), draft, checks.NO_TOOLS)
            return self._insert(connection, name, draft, checked_sharing(access, groups))

    def update(
        self,
        agent: str,
        /,
        *,
        name: str | None = None,
        access: Access | None = None,
        groups: Sequence[str] | None = None,
        revision: str | None = None,
        **changes: Any,
    ) -> Agent:
        """What is left out stays, also within `prompt` and `limits`. A new name or access applies at once.

        With the `revision` that was read, the edit is refused if someone has changed the draft since.
        """
        caller = self._bench.caller
        with self._bench.database.writing() as connection:
            stored = agents.load(connection)
            row = agent_rules.editable(stored, caller, agent)
            if revision not in (None, digest(row.draft)):
                raise ConflictError(f"Someone has changed the draft of '{row.name}' since you read it. Read it again.")
            columns = self._renamed_and_shared(stored, row, name, access, groups)
            slips = caution(*slips_in(connection, caller, columns.get("groups", ())))
            before = AgentSpec.model_validate(row.draft)
            kept = before.model_dump()
            parts = {
                part: kept[part] | changes[part] for part in ("prompt", "limits") if isinstance(changes.get(part), dict)
            }
            draft = validated(AgentSpec, kept | changes | parts)
            draft = checks.checked(self._bench, connection, stored, draft, before)
            agents.update(connection, row.id, draft=draft.model_dump(mode="json"), **columns)
            checks.require_no_cycle(self._bench, agents.load(connection))
            audit.record(connection, caller, "agent.update", row.name, changed=sorted(changes), **columns)
            return self._shown(connection, row.id).with_warnings(slips)

    def copy(self, agent: str, name: str) -> Agent:
        """Its draft, as a new private agent with the same collaborators."""
        with self._bench.database.writing() as connection:
            row = agent_rules.editable(agents.load(connection), self._bench.caller, agent)
            return self._insert(connection, name, AgentSpec.model_validate(row.draft), {})

    def delete(self, agent: str) -> None:
        """With all its versions. Its runs stay."""
        with self._bench.database.writing() as connection:
            stored = agents.load(connection)
            row = agent_rules.owned(stored, self._bench.caller, agent)
            if _is_default(row):
                raise ConflictError("'default' always exists. Roll it back or edit it instead.")
            callers = [each.id for each in stored.values() if row.id in checks.calls_of(each)]
            if names := dict.fromkeys(checks.name_shown(self._bench, stored, id_, "(hidden)") for id_ in callers):
                raise ConflictError(f"'{row.name}' is called by: {', '.join(names)}. Take it out there, and publish.")
            versions = len(agents.versions(connection, row.id))
            ask_first(lambda: [f"This erases the agent '{row.name}' for good. Versions: {versions:,}."])
            if row.a2a:
                caution("Its A2A endpoint closes, so the systems that call it get no answer.")
            agents.delete(connection, row.id)
            audit.record(connection, self._bench.caller, "agent.delete", row.name)

    def _insert(self, connection: sa.Connection, name: str, draft: AgentSpec, sharing: dict[str, Any]) -> Agent:
        caller = self._bench.caller
        checks.require_free_name(agents.load(connection), name)
        slips = caution(*slips_in(connection, caller, sharing.get("groups", ())))
        agent_id = agents.insert(
            connection, name=name, owner=caller.name, draft=draft.model_dump(mode="json"), **sharing
        )
        checks.require_no_cycle(self._bench, agents.load(connection))
        audit.record(connection, caller, "agent.create", name, **sharing)
        return self._shown(connection, agent_id).with_warnings(slips)

    def _renamed_and_shared(
        self,
        stored: agent_rules.Agents,
        row: AgentRow,
        name: str | None,
        access: Access | None,
        groups: Sequence[str] | None,
    ) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        if name is not None and (name != row.name or row.name_clash):
            checks.require_free_name(stored, name)
            columns |= {"name": name, "name_clash": False}
        sharing = checked_sharing(access, groups, row)
        if sharing != {"access": row.access, "groups": row.groups}:
            columns |= sharing
        if columns:
            agent_rules.owned(stored, self._bench.caller, row.id)
            if _is_default(row):
                raise ConflictError("'default' keeps its name, and is always open. Copy it instead.")
        return columns

    def _summary(self, row: AgentRow) -> AgentSummary:
        can_edit = agent_rules.may_edit(self._bench.caller, row)
        return AgentSummary(
            **dict(row),
            **dict(checks.specs_of(row)[0 if can_edit else -1]),
            can_edit=can_edit,
            can_share=can_edit and rules.owns(self._bench.caller, row),
        )

    def _shown(self, connection: sa.Connection, agent: str) -> Agent:
        stored = agents.load(connection)
        row = agent_rules.visible(stored, self._bench.caller, agent)
        summary = self._summary(row)
        if not summary.can_edit:
            return Agent(**dict(summary))
        found = checks.problems(self._bench, connection, stored, row, self._bench.registry.offers(connection))
        draft_alone, *published = checks.specs_of(row)
        draft = with_names(self._bench, stored, draft_alone)
        return Agent(
            **dict(summary),
            draft=draft,
            revision=digest(row.draft),
            has_unpublished_changes=draft_alone not in published,
            problems=[*found],
        )


def with_names(bench: Workbench, stored: agent_rules.Agents, spec: AgentSpec) -> AgentSpec:
    return spec.calling([checks.name_shown(bench, stored, id_) for id_ in spec.collaborators])


def _is_default(row: AgentRow) -> bool:
    return row.name == DEFAULT_AGENT and not row.name_clash
