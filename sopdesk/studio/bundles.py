"""The file that carries agents between data folders, and writing one."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from sopdesk.access import agent_rules
from sopdesk.agent.assembly import Version, spec_of
from sopdesk.agent.spec import NAME, AgentSpec
from sopdesk.errors import ConflictError, ForbiddenError
from sopdesk.store import agents
from sopdesk.studio.workbench import Workbench
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import ServerKind, document_of, load_servers, prefix_of

MOST_AGENTS = 100


class BundledAgent(AgentSpec, frozen=True):
    """Its collaborators are the names of other agents in the same file."""

    name: str = Field(pattern=f"^{NAME}$")


class BundledServer(BaseModel, frozen=True, extra="forbid"):
    name: str
    kind: ServerKind
    address: Address
    groups: list[str] = []
    read_only: list[str] = []
    document: dict[str, Any] | None = None


class Bundle(BaseModel, frozen=True, extra="forbid"):
    format: Literal["sopdesk-agents"]
    format_version: Literal[1]
    agents: list[BundledAgent] = Field(min_length=1, max_length=MOST_AGENTS)  # the exported one first
    servers: list[BundledServer] = Field([], max_length=100)


def uses(spec: AgentSpec, server: str) -> bool:
    return server in spec.outside_collaborators or any(tool.name.startswith(prefix_of(server)) for tool in spec.tools)


def export(bench: Workbench, agent: str, version: Version) -> Bundle:
    with bench.database.reading() as connection:
        stored = agents.load(connection)
        root = agent_rules.editable(stored, bench.caller, agent)
        specs = {root.id: spec_of(connection, root, version or root.published_version or "draft")}
        waiting = list(specs[root.id].collaborators)
        for id_ in waiting:  # it grows meanwhile
            if id_ not in stored or stored[id_].name_clash:
                raise ConflictError(f"A collaborator of '{root.name}' has been deleted, or has yet to be renamed.")
            if not agent_rules.may_edit(bench.caller, stored[id_]):
                raise ForbiddenError(
                    f"You may not open every collaborator of '{root.name}'. Ask an admin to export it."
                )
            if id_ not in specs:
                specs[id_] = spec_of(connection, stored[id_], None)
                waiting += specs[id_].collaborators
        servers = [
            BundledServer(
                **server.model_dump(include=set(BundledServer.model_fields)), document=document_of(connection, name)
            )
            for name, server in load_servers(connection).items()
            if bench.caller.is_admin and any(uses(spec, name) for spec in specs.values())
        ]
    bundled = [
        BundledAgent(name=stored[id_].name, **dict(spec.calling([stored[other].name for other in spec.collaborators])))
        for id_, spec in specs.items()
    ]
    return Bundle(format="sopdesk-agents", format_version=1, agents=bundled, servers=servers)
