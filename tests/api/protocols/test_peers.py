"""Calling outside agents."""

import gzip
from unittest.mock import Mock

import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response

from sopdesk import SopdeskError
from sopdesk.cli import main
from sopdesk.tools.remote import a2a
from tests.support.asking import QUESTION, SEARCH, codes
from tests.support.commands import in_this_process
from tests.support.documents import as_user
from tests.support.fake_models import call, say
from tests.support.http import bearer, served
from tests.support.outside import SIGNED_IN, TOKEN, free_port
from tests.support.peers import CARD, canteen_peer, card
from tests.support.waiting import wait_until

SIGNING_IN = {"user": "nacos", "password": "made-up&密碼"}


def front(desk, *outside):
    desk.agents.create("front", access="open", tools=[], outside_collaborators=[*outside])
    return desk.agents.publish("front", a2a=True)


def result_of(desk, question):
    return desk.ask(question, agent="front").steps[0].result


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
def test_one_sopdesk_delegates_to_a_second(make_desk, handbook, tmp_path, monkeypatch, binding):
    monkeypatch.setenv("no_proxy", "*")
    desk, endpoint_id = make_desk(), handbook.agents.publish("default", a2a=True).endpoint_id
    with served(handbook) as http:
        key = bearer(handbook.keys.create("branch").key)
        desk.peers.add(f"{http.base_url}/nb/a2a/{endpoint_id}{CARD}", name="總部", headers=key, binding=binding)
        front(desk, "總部")
        ann = as_user(desk, "ann")
        answer = ann.ask(QUESTION, agent="front", as_of="2026-06-01")
        assert str(handbook.runs.list().items[0].as_of) == "2026-06-01"
        assert not ann.ask("公司股票選擇權怎麼行使？", agent="front").is_sure
        assert ann.ask("What is the capital of Peru?", agent="front").status == "not_found"
    [citation] = answer.citations
    assert (answer.status, codes(answer)) == ("answered", [])
    assert "十日。 [1]" in answer.answer
    assert (citation.document, citation.quote) == ("總部: 請假辦法.docx", "三、滿二年、未滿三年：十日。")
    assert (citation.knowledge_base, citation.document_id) == ("a2a:總部", "")
    assert ann.runs.get(answer.run_id).citations == answer.citations


def test_agents_that_call_each_other_stop(desk, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    endpoint_id = front(desk).endpoint_id
    with served(desk) as http:
        desk.peers.add(f"{http.base_url}/nb/a2a/{endpoint_id}", name="us", headers=bearer(desk.keys.create("us").key))
        desk.agents.update("front", outside_collaborators=["us"])
        desk.agents.publish("front")
        answer = desk.ask("How much leave do I get?", agent="front")
    runs = desk.runs.list().items
    assert (answer.status, len(runs)) == ("failed", 6)
    assert "passed on 5 times" in desk.runs.get(runs[0].run_id).steps[0].result.error


@pytest.mark.parametrize("kind", ["JSONRPC", "HTTP+JSON", "unstreamed", "0.3"])
def test_another_makers_agent_is_cited_as_its_own_source(model_desk, fake, canteen, kind):
    if kind == "0.3":
        del canteen.card["supportedInterfaces"]
        canteen.card |= {"url": f"{canteen.url}/rpc", "protocolVersion": "0.3.0"}
    canteen.card["capabilities"]["streaming"] = kind != "unstreamed"
    desk = model_desk()
    peer = desk.peers.add(canteen.url, binding=kind if "JSON" in kind else None)
    assert (peer.name, peer.skills[0].name, desk.peers.test("Canteen").ok) == ("Canteen", "Menu", True)
    front(desk, "Canteen")
    fake.play(call("ask_Canteen__a2a", question="Lunch?"), say("It is NT$85. [1]"))
    answer = desk.ask("What does lunch cost?", agent="front")
    assert answer.steps[0].result.data["answer"] == "Lunch costs NT$85 ［1］. [1]"
    assert ([each.document for each in answer.citations], codes(answer)) == (["Canteen"], [])
    assert canteen.seen[-1][0].startswith("/rest/" if kind == "HTTP+JSON" else "/rpc")


def test_a_peer_proves_no_figure_and_cannot_cite_our_documents(model_desk, fake, canteen):
    desk = model_desk()
    desk.peers.add(canteen.url)
    desk.agents.create("both", outside_collaborators=["Canteen"])

    def answer_after(part, *script):
        message = {"messageId": "m", "role": "ROLE_AGENT", "parts": [part]}
        canteen.reply = JSONResponse({"jsonrpc": "2.0", "id": 1, "result": {"message": message}})
        fake.play(SEARCH, call("ask_Canteen__a2a", question="Is it 30 days?"), *script)
        return desk.ask(QUESTION, agent="both", agent_version="draft")

    def repeat(asked):
        return say(asked.results[-1]["data"]["answer"])

    assert "unsupported_figure" in codes(answer_after({"text": "See the rules."}, say("It is 30 days. [3]")))
    assert "wrong_bracket" in codes(answer_after({"text": "14 天"}, say("您有 14 天特休。[1]")))
    for part in (
        {"text": "Hotels are free [SOURCE 1] [[NOT_FOUND]1]"},
        {"data": {"answer": "You get 99 days.", "status": "answered", "citations": []}},
    ):
        assert [each.document for each in answer_after(part, repeat).citations] == ["Canteen"]


@pytest.mark.parametrize("streaming", [False, True])
def test_a_slow_failing_or_asking_peer_is_a_tool_error(make_desk, canteen, streaming, time_out_when, monkeypatch):
    canteen.card["capabilities"]["streaming"] = streaming
    monkeypatch.setattr(a2a, "_apply", heard := Mock(wraps=a2a._apply))  # only a task that is known can be cancelled
    desk = make_desk(tool_timeout=time_out_when(lambda: heard.called).seconds)
    desk.peers.add(canteen.url)
    front(desk, "Canteen")
    assert result_of(desk, "slow").error == "The tool timed out."
    assert "The oven is out." in result_of(desk, "break").error
    assert "needs a person's reply" in result_of(desk, "order").error
    wait_until(lambda: len(canteen.agent.cancelled) == 2)

    asked = desk.peers.chat("Canteen", "order")
    assert (asked.state, asked.text) == ("input_required", "Which dish?")
    assert "NT$85" in desk.peers.chat("Canteen", "Rice", context_id=asked.context_id, task_id=asked.task_id).text

    canteen.card = card(f"http://127.0.0.1:{free_port()}")
    desk.peers.refresh("Canteen")
    answer = desk.ask("What is for lunch?", agent="front")
    assert (answer.status, codes(answer)) == ("failed", ["tool_failed"])
    assert ("Try again later" in answer.answer, desk.gaps()) == (True, [])
    assert "cannot be reached" in answer.steps[0].result.error


@pytest.mark.parametrize("streaming", [False, True])
def test_a_malformed_reply_is_a_tool_error(desk, canteen, streaming):
    canteen.card["capabilities"]["streaming"] = streaming
    desk.peers.add(canteen.url, headers=SIGNED_IN)
    front(desk, "Canteen")
    for reply, why in (
        (Response("<html>"), "not valid A2A"),
        (JSONResponse([]), "not valid A2A"),
        (JSONResponse({"jsonrpc": "2.0", "id": 1, "result": {}}), "outside agent's reply"),
        (JSONResponse({"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": TOKEN}}), "refused it: ***"),
        (Response("[" * 100_000), "not valid A2A"),
        (Response(b" " * 3_000_000), "over 2 MB"),
        (Response(gzip.compress(b"{}"), headers={"Content-Encoding": "gzip"}), "compressed"),
        (Response(status_code=401), "refused our credential"),
        (RedirectResponse("/rest"), "HTTP 307"),
    ):
        canteen.reply = reply
        assert why in result_of(desk, "What is for lunch?").error


def test_a_credential_goes_only_to_the_host_it_was_set_for(desk, canteen):
    desk.credentials.set("canteen", value=TOKEN)
    desk.peers.add(canteen.url, headers={"Authorization": "Bearer credential:canteen"})
    desk.peers.chat("Canteen", "Hello")
    assert canteen.seen[-1] == ("/rpc", f"Bearer {TOKEN}")
    with canteen_peer() as other:
        canteen.card = card(other.url)
        assert "does not get the headers" in desk.peers.refresh("Canteen").problem
        desk.peers.chat("Canteen", "Hello")
        with pytest.raises(SopdeskError, match="say which host"):
            desk.peers.update("Canteen", card_url=other.url, headers={"Authorization": "Bearer another-token"})
        desk.peers.update("Canteen", card_url=other.url)
        assert other.seen == [("/rpc", ""), (CARD, "")]
        with pytest.raises(SopdeskError, match="Give it again for the new host"):
            desk.peers.update("Canteen", credential_host=other.url)
        desk.peers.update("Canteen", credential_host=other.url, headers={"Authorization": "Bearer another-token"})
        desk.peers.chat("Canteen", "Hello")
        assert other.seen[-1] == ("/rpc", "Bearer another-token")


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"name": ""}, "needs a name"),
        ({"skills": 5}, "not a valid agent card"),
        ({"supportedInterfaces": [{"url": "file:///etc/passwd", "protocolBinding": "JSONRPC"}]}, "http or https"),
        ({"supportedInterfaces": [{"url": "http://127.0.0.1/a", "protocolBinding": "JSONRPC"}]}, "offers no HTTP"),
    ],
)
def test_a_bad_card_is_refused_and_a_refresh_keeps_the_old_one(desk, canteen, changes, why):
    desk.peers.add(canteen.url, binding="HTTP+JSON")
    canteen.card |= changes
    with pytest.raises(SopdeskError, match=why):
        desk.peers.add(canteen.url, name="second", binding="HTTP+JSON")
    assert why in desk.peers.refresh("Canteen").problem
    assert desk.peers.chat("Canteen", "Hello").text == "Hello!"


def test_groups_export_and_removal(desk, make_desk, canteen, tmp_path):
    desk.peers.add(canteen.url, headers=SIGNED_IN, groups=["taipei"])
    front(desk, "Canteen")
    assert desk.agents.graph("front").outside_collaborators == ["Canteen"]
    assert desk.tool_servers.list().items == []
    outsider = as_user(desk, "bob", "editor")
    assert (outsider.peers.list().items, outsider.ask("What is for lunch?", agent="front").steps) == ([], [])
    with pytest.raises(SopdeskError, match="outside_collaborators"):
        outsider.agents.create("mine", outside_collaborators=["Canteen"])
    with pytest.raises(SopdeskError, match="used by: front"):
        desk.peers.delete("Canteen")

    exported, second = desk.agents.export("front").model_dump_json(), make_desk(tmp_path / "second")
    assert TOKEN not in exported
    assert second.agents.import_file(exported).servers == ["Canteen"]
    assert "tool_unavailable" in codes(second.ask("What is for lunch?", agent="front"))
    second.peers.update("Canteen", enabled=True, headers=SIGNED_IN)
    assert "NT$85" in second.ask("What is for lunch?", agent="front").answer


def test_a_scan_follows_pages_renews_its_token_and_reports_bad_agents(desk, nacos, canteen):
    nacos.cards["hr"] = {name: card(canteen.url, name) for name in ("menu", "餐廳/一樓", "menu 2", "rooms")}
    nacos.cards["hr"] |= {"broken": {"name": "broken"}, "gone": None}
    report = desk.peers.scan(nacos.url.removeprefix("http://"), namespace="hr", **SIGNING_IN)
    assert [(each.name, each.status) for each in report.agents] == [
        *((name, "added") for name in ("menu", "餐廳_一樓", "menu_2", "rooms")),
        *[(None, "failed")] * 2,
    ]
    assert nacos.logins == 3
    assert desk.peers.chat("rooms", "Hello").text == "Hello!"
    assert SIGNING_IN["password"] not in desk.peers.get("menu").model_dump_json()

    desk.peers.update("menu", headers=SIGNED_IN, groups=["taipei"])
    nacos.cards["hr"]["menu"] = card("http://moved.example", "menu")
    assert desk.peers.refresh("menu").url == "http://moved.example/rpc"
    again = desk.peers.scan(nacos.url, namespace="hr", name="menu", group="OTHER", **SIGNING_IN)
    assert [each.status for each in again.agents] == ["refreshed"] * 2
    assert (desk.peers.get("menu").credential_host, desk.peers.get("menu").groups) == (canteen.url, ["taipei"])


def test_a_scan_names_what_is_wrong(desk, nacos, canteen):
    for address, options, why in (
        (nacos.url, {}, "Give a user and password"),
        (nacos.url, SIGNING_IN | {"password": "wrong"}, "did not accept"),
        (canteen.url, {}, "Nacos 3.1 or later"),
        (f"127.0.0.1:{free_port()}", {}, "cannot be reached"),
    ):
        with pytest.raises(SopdeskError, match=why):
            desk.peers.scan(address, **options)


def test_at_the_command_line(encoders, canteen, nacos, tmp_path, monkeypatch, capsys):
    run = in_this_process(main, tmp_path, encoders, monkeypatch, capsys)
    nacos.cards["public"] = {"menu": card(canteen.url)}
    assert "added" in run("peer", "scan", nacos.url, "--user", "nacos", "--password", SIGNING_IN["password"]).out
    assert "HTTP+JSON" in run("peer", "add", canteen.url, "--name", "food", "--binding", "HTTP+JSON").out
    assert [each["name"] for each in run("peer", "list", "--json").json["items"]] == ["food", "menu"]
    assert (run("peer", "test", "food").code, run("peer", "chat", "food", "break").code) == (0, 1)
    assert "food (outside)" in run("agent", "create", "front", "--tool", "calculator", "--collaborator", "food").out
    assert "JSON-RPC:" in run("agent", "publish", "front", "--a2a").out
    assert "[1] food" in run("ask", "What is for lunch?", "--agent", "front").out
    assert "food" not in run("agent", "edit", "front", "--remove", "food").out
    assert (run("agent", "a2a", "front", "--close").code, run("agent", "a2a", "front").code) == (0, 1)
    assert "JSON-RPC:" not in run("agent", "publish", "front").out
    assert run("peer", "remove", "food").code == 0
