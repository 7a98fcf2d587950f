"""Trying tools, and connecting MCP servers, REST APIs and outside agents."""

from fastapi import APIRouter, Request, Response

from sopdesk.api.console.pages import page
from sopdesk.api.console.schema_fields import fields_of
from sopdesk.api.gate import CallersDesk
from sopdesk.errors import NotFoundError
from sopdesk.store.paging import MAX_LIMIT
from sopdesk.tools.remote.servers import tool_name

router = APIRouter()


@router.get("/tools")
def tools_page(request: Request, desk: CallersDesk) -> Response:
    return page(request, "tools/list.html", groups=desk.tools.list(limit=MAX_LIMIT).items)


@router.get("/tools/{tool}")
def tool_page(tool: str, request: Request, desk: CallersDesk) -> Response:
    for group in desk.tools.list(limit=MAX_LIMIT).items:
        for found in (each for each in group.tools if each.name == tool):
            return page(request, "tools/tool.html", tool=found, group=group, fields_of=fields_of)
    raise NotFoundError(f"There is no tool named {tool[:80]!r}.")


@router.get("/connections")
def connections_page(request: Request, desk: CallersDesk) -> Response:
    servers = desk.tool_servers.list(limit=MAX_LIMIT).items
    return page(request, "tools/connections.html", servers=servers, peers=desk.peers.list(limit=MAX_LIMIT).items)


@router.get("/connections/servers/{server}")
def server_page(server: str, request: Request, desk: CallersDesk) -> Response:
    return page(request, "tools/server.html", server=desk.tool_servers.get(server), tool_name=tool_name)


@router.get("/connections/peers/{peer}")
def peer_page(peer: str, request: Request, desk: CallersDesk) -> Response:
    return page(request, "tools/peer.html", peer=desk.peers.get(peer))
