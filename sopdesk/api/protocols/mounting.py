"""The routes of MCP and A2A. Their SDKs load on first use, since they cost seconds and memory."""

from importlib import import_module

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from sopdesk.studio.published import A2A_PATH
from sopdesk.threads import promptly


class _Lazy:
    def __init__(self, path: str, methods: list[str], module: str) -> None:
        self.route, self._module = Route(path, self, methods=methods), module

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self.route  # for the log and the metrics
        module = await promptly(lambda: import_module(self._module))
        await module.serve_request(scope, receive, send)


def add_protocols(app: FastAPI) -> None:
    app.router.routes += [
        _Lazy("/mcp", ["POST"], "sopdesk.api.protocols.mcp_server").route,
        _Lazy("/mcp/", ["POST"], "sopdesk.api.protocols.mcp_server").route,
        _Lazy(A2A_PATH + "/{endpoint_id}/{operation:path}", ["GET", "POST"], "sopdesk.api.protocols.a2a.routes").route,
    ]
