"""Building, trying and publishing agents."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from sopdesk.access import rules
from sopdesk.agent.spec import AgentSpec
from sopdesk.api.console.listing import all_of, listing
from sopdesk.api.console.pages import page
from sopdesk.api.console.schema_fields import fields_of
from sopdesk.api.gate import CallersDesk, site_of
from sopdesk.desk import Desk
from sopdesk.errors import ForbiddenError
from sopdesk.llm.choice import QUOTING
from sopdesk.store.paging import MAX_LIMIT
from sopdesk.studio.views import Agent

router = APIRouter(prefix="/agents")


@router.get("")
def agents_page(request: Request, desk: CallersDesk) -> Response:
    rules.require_editor(desk.caller, "build agents")
    agents = listing(request, all_of(desk.agents.list), lambda each: (each.name, each.display_name, each.description))
    return page(request, "agents/list.html", agents=agents)


@router.get("/new")
def new_agent_page(request: Request, desk: CallersDesk) -> Response:
    rules.require_editor(desk.caller, "build agents")
    return _form(request, desk, None, AgentSpec(author=desk.caller.shown_name))


@router.get("/{agent}")
def agent_page(agent: str, request: Request, desk: CallersDesk) -> Response:
    found, draft = _editable(desk, agent)
    return _form(request, desk, found, draft)


@router.get("/{agent}/versions")
def versions_page(
    agent: str,
    request: Request,
    desk: CallersDesk,
    before: int | Literal["draft"] | None = None,
    after: int | Literal["draft"] = "draft",
) -> Response:
    found, _ = _editable(desk, agent)
    before = before or found.published_version
    return page(
        request,
        "agents/versions.html",
        agent=found,
        versions=desk.agents.versions(agent, limit=MAX_LIMIT).items,
        before=before,
        after=after,
        differences=desk.agents.compare(agent, before, after).items if before else [],
    )


@router.get("/{agent}/sharing")
def sharing_page(agent: str, request: Request, desk: CallersDesk) -> Response:
    found, _ = _editable(desk, agent)
    endpoint = desk.agents.endpoint(agent, site=site_of(request, desk)) if found.a2a else None
    tree = None if found.name_clash else desk.agents.graph(agent)
    return page(request, "agents/sharing.html", agent=found, endpoint=endpoint, tree=tree, site=site_of(request, desk))


def _editable(desk: Desk, name: str) -> tuple[Agent, AgentSpec]:
    agent = desk.agents.get(name)
    if agent.draft is None:
        raise ForbiddenError(f"You may ask the agent '{agent.name}', but not open or change it. Ask its owner.")
    return agent, agent.draft


def _form(request: Request, desk: Desk, agent: Agent | None, draft: AgentSpec) -> Response:
    models = desk.models.list(limit=MAX_LIMIT).items
    return page(
        request,
        "agents/form.html",
        agent=agent,
        draft=draft,
        chosen={tool.name: tool.settings for tool in draft.tools},
        tool_groups=desk.tools.list(limit=MAX_LIMIT).items,
        fields_of=fields_of,
        bases=[base.name for base in desk.knowledge_bases.list(limit=MAX_LIMIT).items],
        models=[model.name for model in models],
        has_default_model=desk.settings.model not in (None, QUOTING),
        others=[each for each in desk.agents.published() if agent is None or each.id != agent.id],
        peers=desk.peers.list(limit=MAX_LIMIT).items,
    )
