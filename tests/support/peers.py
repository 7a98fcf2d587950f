"""Outside agents on loopback: one from the official SDK, one that misbehaves to order, and a fake Nacos."""

import asyncio
from contextlib import contextmanager

import pytest
from a2a import types as a2a
from a2a.helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from tests.support.serving import serving
from tests.support.waiting import FOR_EVER

CARD = "/.well-known/agent-card.json"


def card(url, name="Canteen", streaming=True):
    return {
        "name": name,
        "description": "Knows the canteen.",
        "version": "1",
        "capabilities": {"streaming": streaming},
        "skills": [{"id": "menu", "name": "Menu", "description": "What is for lunch.", "tags": ["food"]}],
        "supportedInterfaces": [
            {"url": f"{url}/rpc", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"},
            {"url": f"{url}/rest", "protocolBinding": "HTTP+JSON", "protocolVersion": "1.0"},
        ],
    }


class Canteen(AgentExecutor):
    def __init__(self):
        self.cancelled = []

    async def execute(self, context, queue):
        said = context.get_user_input()
        if said == "Hello":
            return await queue.enqueue_event(new_text_message("Hello!", context_id=context.context_id))
        if not context.current_task:
            await queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(queue, context.task_id, context.context_id)
        await task.start_work()
        if said == "slow":
            await asyncio.sleep(FOR_EVER)
        elif said == "order":
            return await task.requires_input(task.new_agent_message([a2a.Part(text="Which dish?")]))
        elif said == "break":
            return await task.failed(task.new_agent_message([a2a.Part(text="The oven is out.")]))
        await task.add_artifact([a2a.Part(text="Lunch costs ")], "a")
        await task.add_artifact([a2a.Part(text="NT$85 [1].")], "a", append=True)
        return await task.complete()

    async def cancel(self, context, queue):
        self.cancelled.append(context.task_id)
        await TaskUpdater(queue, context.task_id, context.context_id).cancel()


@contextmanager
def canteen_peer():
    """`card` and `reply` may be changed. `seen` has each request's path and Authorization header."""
    app = FastAPI()
    peer = app.state
    peer.agent, peer.seen, peer.reply = Canteen(), [], None
    own = a2a.AgentCard(name="Canteen", capabilities=a2a.AgentCapabilities(streaming=True))
    handler = DefaultRequestHandler(peer.agent, InMemoryTaskStore(), own)
    app.get(CARD)(lambda: peer.card)
    app.router.routes += create_jsonrpc_routes(handler, "/rpc", enable_v0_3_compat=True)
    app.router.routes += create_rest_routes(handler, path_prefix="/rest")[:-1]

    async def watched(scope, receive, send):
        if scope["type"] == "http":
            peer.seen.append((scope["path"], dict(scope["headers"]).get(b"authorization", b"").decode()))
            if peer.reply and scope["path"] != CARD:
                return await peer.reply(scope, receive, send)
        return await app(scope, receive, send)

    with serving(watched) as peer.url:
        peer.card = card(peer.url)
        yield peer


@pytest.fixture
def canteen(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with canteen_peer() as peer:
        yield peer


@pytest.fixture
def nacos(monkeypatch):
    """A fake of Nacos 3.1's admin routes, with two agents to a page. A token is good for three requests."""
    monkeypatch.setenv("no_proxy", "*")
    app = FastAPI()
    registry = app.state
    registry.cards, registry.logins, tokens = {}, 0, {}

    @app.post("/nacos/v3/auth/user/login")
    async def login(request: Request):
        if dict(await request.form()) != {"username": "nacos", "password": "made-up&密碼"}:
            return JSONResponse("unknown user!", 403)
        registry.logins += 1
        tokens[f"Bearer t{registry.logins}"] = 3
        return {"accessToken": f"t{registry.logins}", "tokenTtl": 18000}

    @app.get("/nacos/v3/admin/ai/a2a{listing:path}")
    def read(request: Request, listing: str, namespaceId: str = "public", agentName: str = "", pageNo: int = 1):
        token = request.headers.get("authorization")
        tokens[token] = tokens.get(token, 0) - 1
        if tokens[token] < 0:
            return JSONResponse({"code": 10001, "message": "access denied"}, 403)
        cards = registry.cards.get(namespaceId, {})
        if not listing:
            if cards.get(agentName) is None:
                return JSONResponse({"code": 50100, "message": "Agent not found"}, 404)
            return {"code": 0, "message": "success", "data": cards[agentName]}
        assert request.query_params["search"] in ("blur", "accurate")
        items = [{"name": name} for name in cards if agentName in name]
        page = {"totalCount": len(items), "pageNumber": pageNo, "pagesAvailable": (len(items) + 1) // 2}
        return {"code": 0, "message": "success", "data": page | {"pageItems": items[pageNo * 2 - 2 : pageNo * 2]}}

    with serving(app) as registry.url:
        yield registry
