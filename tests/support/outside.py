"""Real servers for outside tools, on loopback: an MCP server from the official SDK, and a FastAPI app."""

import socket
from typing import Annotated

import pytest
from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.responses import RedirectResponse
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel
from starlette.responses import PlainTextResponse

from tests.support.serving import serving

TOKEN = "made-up-token-1234"
SIGNED_IN = {"Authorization": f"Bearer {TOKEN}"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def rooms_server():
    server = MCPServer("rooms", log_level="CRITICAL")

    @server.tool()
    def free_rooms(floor: int) -> str:
        """The meeting rooms that are free on a floor."""
        return f"Room {floor}01 is free."

    @server.tool(name="訂會議室")
    def book(room: str) -> str:
        """Book a room."""
        return f"Booked {room}."

    return server


def rooms_app(transport="http"):
    server = rooms_server()
    inner = server.sse_app() if transport == "sse" else server.streamable_http_app()

    async def guarded(scope, receive, send):
        if scope["type"] == "http" and dict(scope["headers"]).get(b"authorization") != f"Bearer {TOKEN}".encode():
            return await PlainTextResponse("No", 401)(scope, receive, send)
        return await inner(scope, receive, send)

    return guarded


class Ticket(BaseModel):
    title: str
    urgent: bool = False


def tickets_app():
    def signed_in(authorization: Annotated[str, Header(include_in_schema=False)] = ""):
        if authorization != f"Bearer {TOKEN}":
            raise HTTPException(401, f"Unknown: {authorization}")

    app = FastAPI(dependencies=[Depends(signed_in)])
    app.state.opened = []

    @app.get("/tickets/{number}")
    def get_ticket(number: str):
        """One ticket."""
        if number == "moved":
            return RedirectResponse("/tickets/7")
        if number != "7":
            raise HTTPException(404, f"No ticket {number}")
        return {"title": "New laptop", "days_left": 3}

    @app.post("/tickets")
    def open_ticket(ticket: Ticket):
        app.state.opened.append(ticket.title)
        if ticket.title == "crash":
            raise HTTPException(500)
        return {"number": len(app.state.opened)}

    return app


@pytest.fixture
def rooms(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with serving(rooms_app()) as url:
        yield f"{url}/mcp"


@pytest.fixture
def tickets(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    app = tickets_app()
    with serving(app) as app.state.url:
        yield app
