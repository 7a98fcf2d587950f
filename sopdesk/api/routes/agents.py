"""/v1/agents: building, publishing, exporting and importing agents."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi import Body as InBody
from pydantic import Field

from sopdesk.agent.assembly import Version
from sopdesk.agent.spec import AgentSpec
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk, site_of
from sopdesk.store.knowledge_bases import Access
from sopdesk.store.paging import DEFAULT_LIMIT, Page
from sopdesk.studio.bundles import Bundle
from sopdesk.studio.generating import Generated
from sopdesk.studio.importing import ImportReport, OnClash
from sopdesk.studio.views import Agent, AgentSummary, AgentVersion, Difference, Endpoint, Node, VersionWithEndpoint

router = APIRouter(prefix="/agents", tags=["agents"])


class AgentChanges(AgentSpec, frozen=True):
    """What is left out stays. Null for `model`, `max_steps` or a limit goes back to the settings."""

    name: str | None = None
    access: Access | None = None
    groups: list[str] | None = None
    revision: str | None = None


class NewAgent(AgentSpec, frozen=True):
    name: str
    access: Access = "private"
    groups: list[str] = Field(default=[])


class NewName(Body):
    name: str


class Publication(Body):
    note: str = ""
    a2a: bool | None = Field(None, description="Open or close its A2A endpoint.")


class Rollback(Body):
    version: int | None = None


class Brief(Body):
    description: str
    model: str | None = None


@router.get("")
def list_agents(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[AgentSummary]:
    return desk.agents.list(limit=limit, cursor=cursor)


@router.post("", status_code=201)
def create_agent(new: NewAgent, desk: CallersDesk) -> Agent:
    return desk.agents.create(**new.model_dump(exclude_unset=True))


@router.post("/generate")
def generate_agent(brief: Brief, desk: CallersDesk) -> Generated:
    """Nothing is saved. Edit the reply, and send it to POST /v1/agents."""
    desk.spend("questions")
    return desk.agents.generate(brief.description, model=brief.model)


@router.post("/import", status_code=201)
def import_agents(
    file: Annotated[dict[str, Any] | bytes, InBody()], desk: CallersDesk, on_clash: OnClash = "refuse"
) -> ImportReport:
    """The body is an export of sopdesk or Nexent: JSON, or Nexent's ZIP as application/zip."""
    return desk.agents.import_file(file, on_clash=on_clash)


@router.get("/{agent}")
def show_agent(agent: str, desk: CallersDesk) -> Agent:
    return desk.agents.get(agent)


@router.patch("/{agent}")
def edit_agent(agent: str, changes: AgentChanges, desk: CallersDesk) -> Agent:
    return desk.agents.update(agent, **changes.model_dump(exclude_unset=True))


@router.delete("/{agent}", status_code=204, response_class=Response)
def delete_agent(agent: str, desk: CallersDesk) -> None:
    desk.agents.delete(agent)


@router.post("/{agent}/copy", status_code=201)
def copy_agent(agent: str, new: NewName, desk: CallersDesk) -> Agent:
    return desk.agents.copy(agent, new.name)


@router.post("/{agent}/publish")
def publish_agent(
    agent: str, desk: CallersDesk, request: Request, publication: Publication | None = None
) -> VersionWithEndpoint | AgentVersion:
    return desk.agents.publish(agent, **dict(publication or ()), site=site_of(request, desk))


@router.get("/{agent}/a2a")
def show_endpoint(agent: str, desk: CallersDesk, request: Request) -> Endpoint:
    return desk.agents.endpoint(agent, site=site_of(request, desk))


@router.put("/{agent}/a2a")
def open_endpoint(agent: str, desk: CallersDesk, request: Request) -> Endpoint:
    """For the version that users reach. The draft is left alone."""
    return desk.agents.open_endpoint(agent, site=site_of(request, desk))


@router.delete("/{agent}/a2a", status_code=204, response_class=Response)
def close_endpoint(agent: str, desk: CallersDesk) -> None:
    desk.agents.close_endpoint(agent)


@router.get("/{agent}/versions")
def list_versions(
    agent: str, desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[AgentVersion]:
    return desk.agents.versions(agent, limit=limit, cursor=cursor)


@router.get("/{agent}/compare")
def compare_versions(
    agent: str, desk: CallersDesk, before: Version = None, after: Version = "draft"
) -> Page[Difference]:
    """By default, the published version against the draft."""
    return desk.agents.compare(agent, before, after)


@router.post("/{agent}/rollback")
def roll_back(agent: str, desk: CallersDesk, rollback: Rollback | None = None) -> AgentVersion:
    return desk.agents.rollback(agent, rollback.version if rollback else None)


@router.get("/{agent}/graph")
def show_graph(agent: str, desk: CallersDesk, version: Version = None) -> Node:
    return desk.agents.graph(agent, version)


@router.get("/{agent}/export")
def export_agent(agent: str, desk: CallersDesk, version: Version = None) -> Bundle:
    return desk.agents.export(agent, version)
