"""/v1/tools, /v1/tool-servers and /v1/named-models."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from sopdesk.answering.answers import Step
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.llm.models import ModelSpec, NamedModel
from sopdesk.store.paging import DEFAULT_LIMIT, Page
from sopdesk.studio.tools import ToolGroup
from sopdesk.tools.remote.servers import Server

router = APIRouter(tags=["tools and models"])


class Trial(Body):
    arguments: dict[str, Any] = Field({})
    settings: dict[str, Any] = Field({})
    attachments: list[str] = Field([])


class Where(Body):
    url: str | None = None
    headers: dict[str, str] | None = None
    groups: list[str] | None = None


class Launch(Where):
    transport: Literal["http", "sse"] | None = None
    command: str | None = None
    args: list[str] | None = None
    env: dict[str, str] | None = None
    port: int | None = None


class NewMcpServer(Launch):
    name: str
    replace: bool = False


class McpServers(Body):
    servers: dict[str, Any] = Field(alias="mcpServers")
    groups: list[str] = Field([])
    replace: bool = False


class NewApi(Where):
    name: str
    document: dict[str, Any] | str | None = Field(None, description="An OpenAPI 3 document, or its JSON or YAML text.")
    document_url: str | None = None
    replace: bool = False


class ServerChanges(Launch):
    document_url: str | None = None
    enabled: bool | None = None
    read_only: list[str] | None = None
    offered: list[str] | None = Field(None, description="The tools of a REST API that MCP clients get.")


@router.get("/tools")
def list_tools(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[ToolGroup]:
    return desk.tools.list(limit=limit, cursor=cursor)


@router.post("/tools/refresh")
def refresh_tools(desk: CallersDesk) -> Page[ToolGroup]:
    return desk.tools.refresh()


@router.post("/tools/{tool}/test")
async def test_tool(tool: str, trial: Trial, desk: CallersDesk) -> Step:
    """It is called for real, with your own rights and without asking for approval."""
    return await desk.tools.atest(tool, **dict(trial))


@router.get("/tool-servers")
def list_servers(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[Server]:
    return desk.tool_servers.list(limit=limit, cursor=cursor)


@router.post("/tool-servers/mcp", status_code=201)
def add_mcp_servers(new: NewMcpServer | McpServers, desk: CallersDesk) -> Page[Server]:
    """One server, or the usual {"mcpServers": {...}}."""
    if isinstance(new, McpServers):
        return desk.tool_servers.add_mcp_json({"mcpServers": new.servers}, groups=new.groups, replace=new.replace)
    return Page(items=[desk.tool_servers.add_mcp(**new.model_dump(exclude_none=True))])


@router.post("/tool-servers/openapi", status_code=201)
def add_api(new: NewApi, desk: CallersDesk) -> Server:
    return desk.tool_servers.add_openapi(**{name: value for name, value in new if value is not None})


@router.get("/tool-servers/{server}")
def show_server(server: str, desk: CallersDesk) -> Server:
    return desk.tool_servers.get(server)


@router.patch("/tool-servers/{server}")
def change_server(server: str, changes: ServerChanges, desk: CallersDesk) -> Server:
    return desk.tool_servers.update(server, **changes.model_dump(exclude_none=True))


@router.delete("/tool-servers/{server}", status_code=204, response_class=Response)
def remove_server(server: str, desk: CallersDesk) -> None:
    desk.tool_servers.delete(server)


@router.get("/named-models")
def list_models(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[NamedModel]:
    return desk.models.list(limit=limit, cursor=cursor)


@router.put("/named-models/{model}")
def set_model(model: str, spec: ModelSpec, desk: CallersDesk) -> NamedModel:
    return desk.models.set(model, **dict(spec))


@router.delete("/named-models/{model}", status_code=204, response_class=Response)
def remove_model(model: str, desk: CallersDesk) -> None:
    desk.models.delete(model)
