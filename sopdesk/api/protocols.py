"""The routes of MCP and A2A. Their SDKs load on first use, since they cost seconds and memory."""

import asyncio
from importlib import import_module

from fastapi import FastAPI, Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from sopdesk.api.gate import site_of
from sopdesk.studio.reaching import A2A_PATH


class _Mcp:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await asyncio.to_thread(import_module, "sopdesk.api.mcp_server")
        from sopdesk.api.mcp_server import serve_request

        request = Request(scope)
        await serve_request(request.state.desk, site_of(request, request.state.desk), scope, receive, send)


class _A2a:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await asyncio.to_thread(import_module, "sopdesk.api.a2a.routes")
        from sopdesk.api.a2a.routes import serve_request

        await serve_request(scope, receive, send)


def add_protocols(app: FastAPI) -> None:
    app.router.routes += [
        Route("/mcp", _Mcp(), methods=["POST"]),
        Route("/mcp/", _Mcp(), methods=["POST"]),
        Route(A2A_PATH + "/{endpoint_id}/{operation:path}", _A2a(), methods=["GET", "POST"]),
    ]
