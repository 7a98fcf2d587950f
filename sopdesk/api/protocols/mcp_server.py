"""sopdesk as an MCP server, over Streamable HTTP or stdio."""

import asyncio
import json
import logging
from collections.abc import Callable
from datetime import date
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from fastapi import Request
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import Field
from starlette.types import Receive, Scope, Send

from sopdesk.answering.channels import Channel
from sopdesk.api.bodies import Body
from sopdesk.api.gate import site_of
from sopdesk.api.problems import log_if_unexpected, problem_of
from sopdesk.api.protocols.as_text import as_text
from sopdesk.desk import Desk
from sopdesk.studio.views import PublishedAgent
from sopdesk.tools.base import COLLABORATOR_PREFIX, Tool
from sopdesk.validation import validated

log = logging.getLogger(__name__)

_INSTRUCTIONS = (
    "The company's HR and SOP documents. An ask_ tool gives a checked answer with its sources; pass on its warnings. "
    "search_docs gives the passages themselves."
)


class Ask(Body):
    question: str = Field(description="The employee's question, in their own words and language.")
    conversation_id: str | None = Field(None, description="From an earlier answer, to follow it up.")
    as_of: date | None = Field(None, description="Only to use the rules in force on another day, as YYYY-MM-DD.")


async def serve_request(scope: Scope, receive: Receive, send: Send) -> None:
    """With no session, so any replica can take any request. A key guards it, so any Host will do."""
    request = Request(scope)
    desk: Desk = request.state.desk
    ours = urlsplit(site := site_of(request, desk))
    security = TransportSecuritySettings(validate_host=False, allowed_origins=[f"{ours.scheme}://{ours.netloc}"])
    manager = StreamableHTTPSessionManager(
        _server(lambda: desk, site),
        json_response=True,
        stateless=True,
        security_settings=security,
        json_cancel_on_disconnect=True,
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def serve_stdio(admit: Callable[[], Desk], site: str) -> None:
    server = _server(admit, site)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _server(admit: Callable[[], Desk], site: str) -> Server[Any]:
    def offered() -> tuple[Desk, dict[str, Tool | PublishedAgent]]:
        desk = admit()
        agents = {COLLABORATOR_PREFIX + agent.name: agent for agent in desk.agents.published()}
        return desk, {**desk.offered_tools.by_name(), **agents}

    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        try:
            _, tools = await asyncio.to_thread(offered)
        except Exception as error:
            raise MCPError(types.INTERNAL_ERROR, _explained(error)) from None
        return types.ListToolsResult(tools=[_listed(name, each) for name, each in tools.items()])

    async def call_tool(_context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            desk, tools = await asyncio.to_thread(offered)
            if isinstance(tool := tools.get(call.name), PublishedAgent):
                return await _ask(desk, tool, validated(Ask, call.arguments or {}), site)
            if tool:
                return await _call(desk, tool, call.arguments)
        except Exception as error:
            return _result(_explained(error), is_error=True)
        raise MCPError(types.INVALID_PARAMS, f"There is no tool named {call.name[:80]!r}.")

    return Server(
        "sopdesk",
        version=version("sopdesk"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda _name: None,  # or the SDK would list the tools before each call
    )


def _listed(name: str, offered: Tool | PublishedAgent) -> types.Tool:
    if isinstance(offered, Tool):
        hints = types.ToolAnnotations(read_only_hint=not offered.has_side_effects)
        return types.Tool(
            name=name, description=offered.description, input_schema=offered.parameters, annotations=hints
        )
    description = f"Ask {offered.display_name or offered.name}, and get its answer with sources. {offered.description}"
    return types.Tool(name=name, description=description.strip(), input_schema=Ask.model_json_schema())


async def _ask(desk: Desk, agent: PublishedAgent, asked: Ask, site: str) -> types.CallToolResult:
    await asyncio.to_thread(desk.spend, "questions")
    answer = await desk.through(Channel("mcp")).aask(agent=agent.name, **dict(asked))
    text = f"{as_text(answer, asked.question, site)}\n\nconversation_id: {answer.conversation_id}"
    return _result(text, answer.model_dump(mode="json", exclude={"steps"}), is_error=answer.status == "failed")


async def _call(desk: Desk, tool: Tool, arguments: dict[str, Any] | None) -> types.CallToolResult:
    result = (await desk.offered_tools.call(tool, arguments)).result
    if not result.success:
        return _result(result.error or "The tool failed.", is_error=True)
    data = result.data if isinstance(result.data, dict) else {"result": result.data}
    return _result(json.dumps(data, ensure_ascii=False), data)


def _result(text: str, data: dict[str, Any] | None = None, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=data, is_error=is_error)


def _explained(error: Exception) -> str:
    log_if_unexpected(log, error, "An MCP request failed")
    return problem_of(error).detail
