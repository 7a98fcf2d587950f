"""sopdesk as an MCP server, with the official client."""

import asyncio
import os
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from sopdesk import SopdeskError, Upload
from sopdesk.cli import main
from tests.support.asking import ANSWER, QUESTION, SEARCH
from tests.support.commands import COMMAND, in_this_process
from tests.support.http import bearer, served
from tests.support.outside import SIGNED_IN
from tests.support.waiting import PATIENCE


@asynccontextmanager
async def connected(url, key, **options):
    async with (
        httpx2.AsyncClient(headers=bearer(key), timeout=PATIENCE, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_member_gets_a_cited_answer_and_only_what_they_may_read(model_desk, fake, mode, clock):
    desk = model_desk(questions_per_minute=2)
    desk.documents.set_groups("travel.md", ["board"])
    desk.agents.create("board")
    desk.agents.publish("board")
    fake.play(SEARCH, ANSWER)

    async def use(url):
        async with connected(url, desk.keys.create("ann").key, mode=mode) as client:
            assert await names(client) == ["search_docs", "calculator", "ask_default"]
            found = await client.call_tool("search_docs", {"query": "hotel"})
            assert {passage["document"] for passage in found.structured_content["passages"]} == {"leave.md"}
            assert (await client.call_tool("calculator", {"expression": "6*7"})).structured_content["result"] == "42"

            answer = await client.call_tool("ask_default", {"question": QUESTION})
            assert "[1] leave.md" in answer.content[0].text
            assert "十日" in answer.structured_content["citations"][0]["quote"]
            follow_up = {"question": "確定？", "conversation_id": answer.structured_content["conversation_id"]}
            fake.play(SEARCH, ANSWER)
            await client.call_tool("ask_default", follow_up)
            assert fake.requests[0].prompts == [QUESTION, "確定？"]

            for name, arguments, why in (
                ("ask_default", follow_up, "2 questions a minute"),
                ("ask_default", {}, "question"),
                ("calculator", {"expression": "1/0"}, "zero"),
            ):
                refused = await client.call_tool(name, arguments)
                assert refused.is_error and why in refused.content[0].text
            with pytest.raises(MCPError, match="no tool named 'ask_board'"):
                await client.call_tool("ask_board", {"question": "Hi"})

    with served(desk, None) as http:
        asyncio.run(use(f"{http.base_url}/mcp"))
    assert [run.door for run in desk.runs.list().items] == ["mcp", "mcp"]


def test_it_needs_a_key_and_takes_any_host_but_no_foreign_page(desk):
    ping, key = {"jsonrpc": "2.0", "id": 1, "method": "ping"}, desk.keys.create("ann").key
    with served(desk, None) as http:
        refused = http.post("/mcp", json=ping)
        assert (refused.status_code, refused.json()["jsonrpc"]) == (401, "2.0")
        for path in ("/mcp", "/mcp/"):
            assert http.post(path, json=ping, headers=bearer(key) | {"Host": "hr.example"}).json()["result"] == {}
        assert http.post("/mcp", json=ping, headers=bearer(key) | {"Origin": "http://a.example"}).status_code == 403


def test_only_the_api_tools_that_an_admin_offers_reach_those_who_may_use_them(desk, tickets):
    desk.tool_servers.add_openapi(
        "it", url=tickets.state.url, document=tickets.openapi(), headers=SIGNED_IN, groups=["it"]
    )
    with pytest.raises(SopdeskError, match="offered: 'it' has no tool 'absent'"):
        desk.tool_servers.update("it", offered=["absent"])
    desk.tool_servers.update("it", offered=["it__open_ticket"])
    desk.tool_servers.update("it", read_only=[])

    async def use(url):
        async with connected(url, desk.keys.create("bob").key) as client:
            assert not [name for name in await names(client) if name.startswith("it__")]
        async with connected(url, desk.keys.create("ann", groups=["it"]).key) as client:
            [offered] = [tool for tool in (await client.list_tools()).tools if tool.name.startswith("it__")]
            assert (offered.name, offered.annotations.read_only_hint) == ("it__open_ticket", False)
            assert (await client.call_tool(offered.name, {"title": "Mouse"})).structured_content == {"number": 1}
            with pytest.raises(MCPError):
                await client.call_tool("it__get_ticket", {"number": "7"})

    with served(desk, None) as http:
        asyncio.run(use(f"{http.base_url}/mcp"))
    assert [(each.actor, each.target) for each in desk.audit_log.list(action="tool.call").items] == [
        ("ann", "it__open_ticket")
    ]


def test_over_stdio_it_acts_as_the_keys_user(make_handbook_desk):
    desk = make_handbook_desk()
    desk.ingest(Upload("plan.txt", b"The Zanzibar plan."), groups="board")
    key = desk.keys.create("ann")
    environment = os.environ | {"SOPDESK_HOME": str(desk.settings.home), "SOPDESK_MCP_KEY": key.key}

    async def use():
        async with Client(
            StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment)
        ) as client:
            answer = await client.call_tool("ask_default", {"question": QUESTION})
            assert "十日" in answer.structured_content["citations"][0]["quote"]
            assert "plan.txt" not in (await client.call_tool("search_docs", {"query": "Zanzibar"})).content[0].text
            desk.keys.revoke(key.id)
            assert (await client.call_tool("calculator", {"expression": "1+1"})).is_error

    asyncio.run(use())


def test_an_empty_key_does_not_make_an_admin(encoders, tmp_path, monkeypatch, capsys):
    run = in_this_process(main, tmp_path, encoders, monkeypatch, capsys)
    monkeypatch.chdir(tmp_path)
    for value, why in (("", "is empty"), ("wrong", "unknown or was revoked")):
        (tmp_path / ".env").write_text(f"SOPDESK_MCP_KEY={value}")
        assert why in run("mcp").err
    (tmp_path / ".env").unlink()
    monkeypatch.setenv("SOPDESK_MCP_KEY", "")
    assert "is empty" in run("mcp").err
