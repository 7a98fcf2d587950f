"""Hands a request under /nb/a2a/{endpoint_id} to the SDK."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from a2a.server.routes import create_jsonrpc_routes, create_rest_routes
from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.routing import BaseRoute, Route, Router
from starlette.types import Message, Receive, Scope, Send

from sopdesk.api.background import GRACE_SECONDS
from sopdesk.api.problems import problem_of
from sopdesk.api.protocols.a2a.card import card_reply
from sopdesk.api.protocols.a2a.handler import Handler
from sopdesk.api.protocols.a2a.short_form import in_full, is_of_version_03
from sopdesk.desk import Desk
from sopdesk.errors import SopdeskError
from sopdesk.studio.published import CARD_PATH

_SENDING = ("SendMessage", "SendStreamingMessage", "message/send", "message/stream", "/message:send", "/message:stream")


async def serve_request(scope: Scope, receive: Receive, send: Send) -> None:
    request = Request(scope, receive)
    endpoint_id, path = request.path_params["endpoint_id"], "/" + request.path_params["operation"].rstrip("/")
    if scope["path"].endswith(f"/{endpoint_id}{CARD_PATH}") and path == CARD_PATH:
        if request.method not in ("GET", "HEAD"):
            raise HTTPException(405, "A card is read with GET.")
        operator: Desk = request.app.state.desk
        agent = await asyncio.to_thread(lambda: operator.agents.at_endpoint(endpoint_id))
        return await (await card_reply(request, operator, agent))(scope, receive, send)

    desk: Desk = request.state.desk
    raw, is_rpc = await request.body(), path == "/v1"
    if body := _object_in(raw):
        raw = json.dumps(in_full(body, is_rpc)).encode()
    try:  # here, since the SDK has no error that becomes a 404 or a 429
        agent = await asyncio.to_thread(lambda: desk.agents.at_endpoint(endpoint_id))
        if (body.get("method") if is_rpc else path) in _SENDING:
            await asyncio.to_thread(desk.spend, "questions")
    except SopdeskError as error:
        request_id = body.get("id") if isinstance(body.get("id"), int | str) and str(body["id"]).isprintable() else None
        return await problem_of(error).response(scope["path"], request_id=request_id)(scope, receive, send)

    handler = Handler(desk, agent, request.app.state.background)
    if is_rpc:
        routes: Sequence[BaseRoute] = create_jsonrpc_routes(
            handler, "/v1", enable_v0_3_compat=True, shutdown_grace_period=GRACE_SECONDS + 1
        )
    else:
        routes = create_rest_routes(handler, shutdown_grace_period=GRACE_SECONDS + 1)
    inner = {**scope, "path": path, "root_path": "", "path_params": {}, "headers": list(scope["headers"])}
    if not (is_rpc and is_of_version_03(body)):
        MutableHeaders(scope=inner).setdefault(
            "A2A-Version", request.query_params.get("A2A-Version", "1.0")[:20].encode("ascii", "replace").decode()
        )
    router = Router([each for each in routes if isinstance(each, Route)], redirect_slashes=False)  # without tenants
    return await router(inner, _replaying(raw, receive), send)


def _object_in(raw: bytes) -> dict[str, Any]:
    """The SDK says what is wrong with anything else."""
    try:
        body = json.loads(raw, parse_constant=str)
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
