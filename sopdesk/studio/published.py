"""How other systems find agents: the list of published ones, and their A2A endpoints."""

from dataclasses import dataclass

from sopdesk.access import agent_rules
from sopdesk.agent.spec import AgentSpec
from sopdesk.errors import NotFoundError
from sopdesk.store import agents
from sopdesk.store.agents import AgentRow
from sopdesk.studio.views import Endpoint, PublishedAgent
from sopdesk.studio.workbench import Workbench

A2A_PATH = "/nb/a2a"
CARD_PATH = "/.well-known/agent-card.json"


@dataclass(frozen=True)
class PublishedAgents:
    _bench: Workbench

    def published(self) -> list[PublishedAgent]:
        """Those that the caller may ask."""
        return [_published(row) for row in self._stored().values() if agent_rules.may_ask(self._bench.caller, row)]

    def endpoint(self, agent: str, *, site: str | None = None) -> Endpoint:
        row = agent_rules.visible(self._stored(), self._bench.caller, agent)
        if not row.a2a:
            raise NotFoundError(f"'{row.name}' has no A2A endpoint. Run: sopdesk agent publish {row.name} --a2a")
        return endpoint_of(row.id, site or self._bench.settings.site)

    def at_endpoint(self, endpoint_id: str) -> PublishedAgent:
        row = self._stored().get(endpoint_id)
        if row is None or not row.a2a or not agent_rules.may_ask(self._bench.caller, row):
            raise NotFoundError("There is no such A2A endpoint, or its agent is not shared with you.")
        return _published(row)

    def _stored(self) -> agent_rules.Agents:
        with self._bench.database.reading() as connection:
            return agents.load(connection)


def endpoint_of(agent_id: str, site: str) -> Endpoint:
    base = f"{site}{A2A_PATH}/{agent_id}"
    return Endpoint(
        endpoint_id=agent_id, card_url=base + CARD_PATH, protocol_version="1.0", rest_url=base, jsonrpc_url=f"{base}/v1"
    )


def _published(row: AgentRow) -> PublishedAgent:
    spec = AgentSpec.model_validate(row.published)
    return PublishedAgent.model_validate({**dict(row), **dict(spec), "version": row.published_version})
