"""MCP servers and REST APIs. mcp-server-time and mcp-server-everything are the protocol's reference servers."""

import json
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import tool_name
from tests.support.asking import codes
from tests.support.documents import as_user
from tests.support.fake_models import call, say
from tests.support.outside import SIGNED_IN, TOKEN, free_port, rooms_app
from tests.support.programs import require_program
from tests.support.serving import serving
from tests.support.waiting import wait_until

TIME = {"command": sys.executable, "args": ["-m", "mcp_server_time"]}


def approvals(desk, group):
    return {
        tool.name: tool.has_side_effects
        for each in desk.tools.list().items
        if each.name == group
        for tool in each.tools
    }


def children_running(word):
    return [
        each
        for each in psutil.Process().children(recursive=True)
        if each.status() != "zombie" and word in " ".join(each.cmdline())
    ]


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_an_mcp_server_by_url_with_headers(desk, monkeypatch, transport):
    monkeypatch.setenv("no_proxy", "*")
    with serving(rooms_app(transport)) as base:
        url = f"{base}/{'sse' if transport == 'sse' else 'mcp'}"
        with pytest.raises(InvalidInputError, match=r"did not list its tools.*HTTP 401"):
            desk.tool_servers.add_mcp("rooms", url=url)
        desk.credentials.set("rooms", value=TOKEN)
        desk.tool_servers.add_mcp("rooms", url=url, headers={"Authorization": "Bearer credential:rooms"})
        assert list(approvals(desk, "rooms").values()) == [True, True]
        assert desk.tools.test("rooms__free_rooms", {"floor": 3}).result.data == {"result": "Room 301 is free."}
        assert "floor" in desk.tools.test("rooms__free_rooms", {"floor": "three"}).result.error
        assert desk.tools.test(tool_name("rooms", "訂會議室"), {"room": "301"}).result.success
        desk.tool_servers.update("rooms", read_only=["rooms__free_rooms"])
        assert list(approvals(desk, "rooms").values()) == [False, True]
    dead = desk.tools.test(tool_name("rooms", "訂會議室"), {"room": "301"}).result
    assert dead.error == "Nothing was done: the tool's server cannot be reached."
    assert "did not reach it" in desk.tool_servers.get("rooms").error
    [group] = (each for each in desk.tools.refresh().items if each.name == "rooms")
    assert group.problem and len(group.tools) == 2


def test_a_servers_error_follows_its_last_call(desk, tickets):
    url = tickets.state.url
    desk.tool_servers.add_openapi("it", url=url, document_url=f"{url}/openapi.json", headers=SIGNED_IN)
    errors = []
    for tool, arguments in [("open", {"title": "crash"}), ("get", {"number": "7"}), ("get", {"number": "8"})]:
        desk.tools.test(f"it__{tool}_ticket", arguments)
        errors.append(desk.tool_servers.get("it").error)
    assert errors == ["Its last call failed (HTTP 500).", None, None]


def test_a_command_must_be_allowed_and_a_dead_one_is_started_again(make_desk, monkeypatch):
    config = json.dumps({"mcpServers": {"time": TIME | {"autoApprove": []}, "off": {"command": "x", "disabled": True}}})
    with pytest.raises(InvalidInputError, match="SOPDESK_MCP_COMMANDS"):
        make_desk().tool_servers.add_mcp_json(config)
    with make_desk(mcp_commands=[sys.executable]) as desk:
        assert [server.name for server in desk.tool_servers.add_mcp_json(config).items] == ["time"]
        for stop in (psutil.Process.kill, psutil.Process.suspend):
            assert "Asia/Taipei" in str(
                desk.tools.test("time__get_current_time", {"timezone": "Asia/Taipei"}).result.data
            )
            assert not desk.tools.test("time__get_current_time", {"timezone": "Nowhere"}).result.success
            [process] = children_running("mcp_server_time")
            stop(process)
        monkeypatch.setattr("sopdesk.tools.remote.mcp.PROBE_SECONDS", 0.1)  # the suspended one will never answer
        assert desk.tools.test("time__get_current_time", {"timezone": "UTC"}).result.success
    wait_until(lambda: children_running("mcp_server_time") == [])
    assert "SOPDESK_MCP_COMMANDS" in make_desk().tools.test("time__get_current_time", {"timezone": "UTC"}).result.error


def test_a_command_gets_a_minimal_environment(make_desk, monkeypatch):
    program = require_program("mcp-server-everything")
    monkeypatch.setenv("PAYROLL_PASSWORD", "not-for-tools")
    desk = make_desk(mcp_commands=[program])
    desk.tool_servers.add_mcp("all", command=program, env={"REGION": "taipei", "API_KEY": TOKEN})
    environment = json.loads(desk.tools.test("all__get-env").result.data)
    assert (environment["REGION"], environment["API_KEY"], "PAYROLL_PASSWORD" in environment) == (
        "taipei",
        "***",
        False,
    )
    assert "5" in desk.tools.test("all__get-sum", {"a": 2, "b": 3}).result.data
    assert "image" in desk.tools.test("all__get-tiny-image").result.data


def test_a_command_with_a_port_is_reached_over_http(make_desk, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    port = free_port()
    start = f"from tests.support.outside import *; rooms_server().run('streamable-http', host='127.0.0.1', port={port})"
    with make_desk(mcp_commands=[sys.executable]) as desk:
        with pytest.raises(InvalidInputError, match="No module named"):
            desk.tool_servers.add_mcp("rooms", command=sys.executable, args=["-m", "no_such_server"], port=port)
        root = {"PYTHONPATH": str(Path(__file__).parents[3])}
        desk.tool_servers.add_mcp("rooms", command=sys.executable, args=["-c", start], env=root, port=port)
        assert desk.tools.test("rooms__free_rooms", {"floor": 2}).result.success
    assert children_running("rooms_server") == []


def test_names_never_collide_and_suit_every_provider():
    pairs = [
        ("a", "b__c"),
        ("a__b", "c"),
        ("a_", "_c"),
        ("a", "__c"),
        ("人資", "查"),
        ("人事", "查"),
        ("s", "a.b"),
        ("s", "a_b"),
    ]
    names = [tool_name(*pair) for pair in [*pairs, ("x" * 60, "y" * 200), ("x" * 60, "y" * 201)]]
    assert len(set(names)) == len(names)
    assert all(name.isascii() and len(name) <= 64 and name.replace("_", "").isalnum() for name in names)


def test_a_rest_api_from_yaml_or_a_url(model_desk, fake, tickets):
    desk, url = model_desk(), tickets.state.url
    desk.tool_servers.add_openapi(
        "it", url=url, headers=SIGNED_IN, document=yaml.safe_dump(tickets.openapi()).encode("utf-16")
    )
    desk.tool_servers.add_openapi(
        "stale", url=url, headers={"Authorization": "Bearer outdated-token"}, document_url=f"{url}/openapi.json"
    )
    assert approvals(desk, "it") == {"it__get_ticket": False, "it__open_ticket": True}

    def error(name, **arguments):
        return desk.tools.test(name, arguments).result.error

    assert "HTTP 404" in error("it__get_ticket", number="8") and "HTTP 307" in error("it__get_ticket", number="moved")
    assert error("it__get_ticket", number="../openapi.json") and error("it__get_ticket", number="..")
    assert error("stale__get_ticket", number="7").endswith("Bearer ***'}")
    assert "urgent" in error("it__open_ticket", title="A", urgent="very") and tickets.state.opened == []

    desk.agents.create("it", tools=["it__open_ticket"])
    for title, warnings in (("New mouse", []), ("crash", ["outcome_unknown"])):
        fake.play(call("it__open_ticket", title=title), say("Done."))
        waiting = desk.ask("Open it", agent="it", agent_version="draft")
        assert title not in tickets.state.opened
        assert codes(desk.decide(waiting.run_id, waiting.pending_approvals[0].id, approve=True)) == warnings
    assert tickets.state.opened == ["New mouse", "crash"]
    with pytest.raises(ConflictError, match="used by: it"):
        desk.tool_servers.delete("it")
    desk.tool_servers.update("it", enabled=False)
    assert codes(desk.ask("Hi", agent="it", agent_version="draft")) == ["tool_unavailable"]
    shown = desk.tool_servers.list().model_dump_json() + desk.audit_log.list().model_dump_json()
    assert TOKEN not in shown and not [
        file for file in desk.settings.home.glob("*.db*") if TOKEN.encode() in file.read_bytes()
    ]


def test_a_server_can_be_kept_for_some_groups(model_desk, fake, tickets):
    desk = model_desk()
    desk.tool_servers.add_openapi("it", url=tickets.state.url, document=tickets.openapi(), groups=["it"])
    desk.tool_servers.add_openapi("it", url=tickets.state.url, document=tickets.openapi(), replace=True)
    desk.agents.create("it", tools=["it__get_ticket"], access="open")
    desk.agents.publish("it")
    editor = as_user(desk, "ed", "editor")
    for asker in (editor, as_user(desk, "ann", groups=["it"])):
        assert asker.ask("Hi", agent="it").warnings == []
    assert ([asked.tools for asked in fake.requests], approvals(editor, "it")) == ([[], ["it__get_ticket"]], {})
    with pytest.raises(NotFoundError):
        editor.tools.test("it__get_ticket", {"number": "7"})


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ('{"openapi": ', "not valid JSON"),
        ("swagger: '2.0'", "OpenAPI 3"),
        ("openapi: 3.0.0\npaths: 7", "not valid OpenAPI|no operation"),
        ("openapi: 3.0.0\npaths: {/a: {$ref: 'other.yaml'}}", "Bundle"),
        (
            "a: &a [x, x]\n"
            + "".join(
                f"{b}: &{b} [*{a}, *{a}, *{a}, *{a}, *{a}]\n" for a, b in zip("abcdefghij", "bcdefghijk", strict=True)
            ),
            "values",
        ),
        ("[" * 5000, "JSON"),
    ],
    ids=range(6),
)
def test_a_bad_document_is_refused(desk, document, cause):
    with pytest.raises(InvalidInputError, match=cause):
        desk.tool_servers.add_openapi("it", url="http://it.example", document=document)
    assert desk.tool_servers.list().items == []


def test_secrets_in_urls_and_arguments_are_known_by_their_look():
    args = [
        "run",
        "-e",
        "PW=s3cret",
        "--api-key",
        "s3cret",
        "--token=s3cret",
        '{"apiKey":"s3cret"}',
        "--header=X: s3cret",
        "Server=db;Password=s3cret",
        "postgres://u:s3cret@db/hr",
        "-i",
        "mcp/time",
    ]
    addresses = [
        Address(command="docker", args=args),
        Address(url="https://u:s3cret@mcp.example/s3cret0123456789abcdefghijklmnop/sse?key=s3cret"),
    ]
    shown = [address.without_secrets() for address in addresses]
    assert "s3cret" not in str(shown) and shown[0].args[-2:] == ["-i", "mcp/time"]
    assert [list(address.blanks()) for address in shown] == [["args"], ["url"]]
    address = Address(url="https://it.example/api?key=in-the-url", headers={"Cookie": "in-a-header"})
    assert address.scrubbed(["it.example got in-the-url, in-a-header"]) == ["it.example got ***, ***"]
