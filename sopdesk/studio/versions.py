"""Publishing, comparing and rolling back an agent's versions."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.access import agent_rules, audit
from sopdesk.agent.assembly import Version, pin, spec_of
from sopdesk.agent.spec import AgentSpec
from sopdesk.cautions import caution
from sopdesk.errors import ConflictError, InvalidInputError
from sopdesk.llm.models import load_models
from sopdesk.store import agents
from sopdesk.store.agents import AgentRow
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.studio import checks
from sopdesk.studio.editing import with_names
from sopdesk.studio.published import endpoint_of
from sopdesk.studio.views import AgentVersion, Difference, Endpoint, Node, VersionWithEndpoint, differences
from sopdesk.studio.workbench import Workbench

_LONGEST_NOTE = 2000


@dataclass(frozen=True)
class Versioning:
    _bench: Workbench

    def publish(self, agent: str, note: str = "", *, a2a: bool | None = None, site: str | None = None) -> AgentVersion:
        """The draft becomes a new version, which users reach from their next question.

        `a2a` opens or closes its A2A endpoint. While that is open, the reply has its addresses under `site`.
        With `a2a`, a draft that was rolled back is not published again.
        """
        if len(note) > _LONGEST_NOTE:
            raise InvalidInputError(f"A note may have at most {_LONGEST_NOTE} characters.")
        caller = self._bench.caller
        with self._bench.database.writing() as connection:
            row = agent_rules.editable(agents.load(connection), caller, agent)
            if row.name_clash:
                raise ConflictError(f"Another agent is named '{row.name}'. Rename this one first.")
            number, warnings = self._publish(connection, row, note, is_for_endpoint=a2a is not None)
            has_endpoint = row.a2a if a2a is None else a2a
            if has_endpoint != row.a2a:
                self._set_endpoint(connection, row.id, has_endpoint)
            version = self._versions(connection, row.id)[number].with_warnings(warnings)
        if not has_endpoint:
            return version
        return VersionWithEndpoint(**dict(version), **dict(endpoint_of(row.id, site or self._bench.settings.site)))

    def open_endpoint(self, agent: str, *, site: str | None = None) -> Endpoint:
        """For the version that users reach. The draft is left alone."""
        with self._bench.database.writing() as connection:
            row = agent_rules.owned(agents.load(connection), self._bench.caller, agent)
            if row.published is None or row.name_clash:
                raise ConflictError(f"The agent '{row.name}' is not published. Publish it first.")
            self._set_endpoint(connection, row.id, True)
        return endpoint_of(row.id, site or self._bench.settings.site)

    def close_endpoint(self, agent: str) -> None:
        """With no new version. Opened again, it has the same id."""
        with self._bench.database.writing() as connection:
            self._set_endpoint(connection, agent, False)

    def versions(self, agent: str, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[AgentVersion]:
        """Newest first."""
        with self._bench.database.reading() as connection:
            return page_of(list(self._versions(connection, agent).values()), cursor, limit)

    def rollback(self, agent: str, version: int | None = None) -> AgentVersion:
        """Users reach that version again, or the one that the present replaced. The draft and later versions stay."""
        with self._bench.database.writing() as connection:
            stored = agents.load(connection)
            row = agent_rules.editable(stored, self._bench.caller, agent)
            if version is None and row.published_version:
                version = agents.versions(connection, row.id)[row.published_version]["replaced"]
            if version is None:
                raise ConflictError(f"'{row.name}' has no earlier version.")
            spec = spec_of(connection, row, version)
            if set(spec.collaborators) - stored.keys() or checks.models_of(spec) - load_models(connection).keys():
                raise ConflictError(
                    f"Version {version} uses an agent or a model that has been deleted. Edit the draft."
                )
            agents.update(connection, row.id, published_version=version)
            checks.require_no_cycle(self._bench, agents.load(connection))
            audit.record(connection, self._bench.caller, "agent.rollback", row.name, version=version)
            return self._versions(connection, row.id)[version]

    def compare(self, agent: str, before: Version = None, after: Version = "draft") -> Page[Difference]:
        """Each is a number, "draft", or None for the published version."""
        with self._bench.database.reading() as connection:
            stored = agents.load(connection)
            row = agent_rules.editable(stored, self._bench.caller, agent)
            specs = [with_names(self._bench, stored, spec_of(connection, row, each)) for each in (before, after)]
        return Page(items=list(differences(_comparable(specs[0]), _comparable(specs[1]))))

    def graph(self, agent: str, version: Version = None) -> Node:
        """The tree of agents and tools, as published. One that is not published yet shows its draft."""
        caller = self._bench.caller
        with self._bench.database.reading() as connection:
            stored = agents.load(connection)
            row = agent_rules.editable(stored, caller, agent)
            team = {
                each.id: each for each in pin(connection, caller, row.id, version or row.published_version or "draft")
            }
        shown: set[str] = set()

        def node(id_: str) -> Node:
            if id_ not in team:
                return Node(name=checks.name_shown(self._bench, stored, id_, "(hidden)"), version=None)
            member = team[id_]
            if id_ in shown or not agent_rules.may_edit(caller, stored[id_]):
                return Node(name=member.name, version=member.version, is_repeat=id_ in shown)
            shown.add(id_)
            tools, below = [tool.name for tool in member.spec.tools], list(map(node, member.spec.collaborators))
            outside = member.spec.outside_collaborators
            return Node(
                name=member.name,
                version=member.version,
                tools=tools,
                collaborators=below,
                outside_collaborators=outside,
            )

        return node(row.id)

    def _publish(
        self, connection: sa.Connection, row: AgentRow, note: str, is_for_endpoint: bool
    ) -> tuple[int, list[str]]:
        """The version that users now reach, and warnings."""
        live, (draft, *published) = row.published_version or 0, checks.specs_of(row)
        later = {n: each["spec"] for n, each in agents.versions(connection, row.id).items() if n > live}
        taken_back = next((n for n, spec in later.items() if AgentSpec.model_validate(spec) == draft), None)
        warnings = []
        if taken_back and draft not in published:
            if is_for_endpoint:
                return live, [f"The draft is version {taken_back}, which was rolled back, so version {live} stays."]
            warnings = caution(f"The draft is version {taken_back}, which was rolled back. Users will reach it again.")
        elif later and draft not in published:
            warnings = caution(f"Version {max(later)} was rolled back, but the draft may still have its changes.")
        number = agents.publish(connection, row.id, row.draft, note, self._bench.caller.shown_name)
        audit.record(connection, self._bench.caller, "agent.publish", row.name, version=number)
        return number, warnings

    def _set_endpoint(self, connection: sa.Connection, agent: str, is_open: bool) -> None:
        """For its owner, as sharing is: the card shows its name and description to anyone."""
        row = agent_rules.owned(agents.load(connection), self._bench.caller, agent)
        agents.update(connection, row.id, a2a=is_open)
        audit.record(connection, self._bench.caller, "agent.a2a", row.name, open=is_open)

    def _versions(self, connection: sa.Connection, agent: str) -> dict[int, AgentVersion]:
        stored = agents.load(connection)
        row = agent_rules.editable(stored, self._bench.caller, agent)
        return {
            number: AgentVersion(
                **{**version, "spec": with_names(self._bench, stored, AgentSpec.model_validate(version["spec"]))},
                version=number,
                is_published=number == row.published_version,
            )
            for number, version in agents.versions(connection, row.id).items()
        }


def _comparable(spec: AgentSpec) -> dict[str, Any]:
    return spec.model_dump(mode="json") | {"tools": {tool.name: tool.settings for tool in spec.tools}}
