"""Published agents over A2A, with the official client and with plain HTTP."""

import asyncio
import json
import shutil

import httpx
import pytest
from a2a import types as a2a
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_data_parts
from a2a.utils.errors import TaskNotFoundError

from tests.support.asking import ANSWER, QUESTION, SEARCH, add_tools, cite, tool
from tests.support.commands import run_process
from tests.support.fake_models import Reply, call, say
from tests.support.http import ADMIN_KEY, bearer, client, served, server_process, user
from tests.support.peers import CARD
from tests.support.stores import as_environment, on_every_store
from tests.support.waiting import FOR_EVER, PATIENCE, wait_until


@pytest.fixture
def desk(model_desk):
    return model_desk(admin_key=ADMIN_KEY)


def endpoint(desk, agent="default"):
    return f"/nb/a2a/{desk.agents.publish(agent, a2a=True).endpoint_id}"


def send(http, base, text=QUESTION, headers=None, at_once=False, **message):
    body = {"message": {"role": "user", "content": text, **message}, "configuration": {"returnImmediately": at_once}}
    reply = http.post(f"{base}/message:send", json=body, headers=headers)
    return reply.json()["task"] if reply.is_success else reply


def rpc(http, base, method, headers=None, **params):
    return http.post(
        f"{base}/v1", json={"jsonrpc": "2.0", "id": 7, "method": method, "params": params}, headers=headers
    )


def state(task):
    return task["status"]["state"].removeprefix("TASK_STATE_")


def data(task):
    return task["artifacts"][0]["parts"][1]["data"]


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
@pytest.mark.parametrize("streaming", [False, True])
def test_the_official_client_gets_a_cited_answer(desk, fake, binding, streaming):
    fake.play(SEARCH, cite("您有 99 天。[{n}]"), ANSWER)

    async def ask(url):
        async with httpx.AsyncClient(headers=bearer(ADMIN_KEY), timeout=PATIENCE, trust_env=False) as http:
            config = ClientConfig(streaming=streaming, httpx_client=http, supported_protocol_bindings=[binding])
            agent = await create_client(url, config)
            message = a2a.Message(message_id="m1", role=a2a.Role.ROLE_USER, parts=[a2a.Part(text=QUESTION)])
            events = [each async for each in agent.send_message(a2a.SendMessageRequest(message=message))]
            with pytest.raises(TaskNotFoundError):
                await agent.get_task(a2a.GetTaskRequest(id="absent"))
            return events, await agent.get_task(a2a.GetTaskRequest(id=events[0].task.id))

    with served(desk) as http:
        events, task = asyncio.run(ask(f"{http.base_url}{endpoint(desk)}"))
    kinds = [each.WhichOneof("payload") for each in events]
    assert kinds == (["task", "status_update", "artifact_update", "status_update"] if streaming else ["task"])
    assert (events[2].artifact_update.artifact if streaming else events[0].task.artifacts[0]) == task.artifacts[0]
    assert task.status.state == a2a.TaskState.TASK_STATE_COMPLETED
    assert task.history[0].message_id == "m1"
    assert "您有 10 天特休。[1]" in task.artifacts[0].parts[0].text
    assert "99 天" not in "".join(part.text for each in events for part in each.artifact_update.artifact.parts)
    [citation] = get_data_parts(task.artifacts[0].parts)[0]["citations"]
    assert (citation["document"], citation["quote"]) == ("leave.md", "三、二年以上三年未滿者，十日。")
    assert desk.runs.get(task.id).door == "a2a"


def test_the_card_is_public_cacheable_and_renewed_on_publish(desk):
    desk.agents.create("hr", description="Leave")
    with served(desk) as http, client(http.base_url, None) as anyone:
        published = http.post("/v1/agents/hr/publish", json={"a2a": True}).json()
        assert http.get("/v1/agents/hr/a2a").json().items() <= published.items()
        first = anyone.get(published["card_url"])
        assert first.headers["cache-control"] == "public, max-age=3600"
        urls = [each["url"] for each in first.json()["supportedInterfaces"]]
        assert urls == [published["jsonrpc_url"], published["rest_url"]]
        assert anyone.get(published["card_url"], headers={"If-None-Match": first.headers["etag"]}).status_code == 304

        desk.agents.update("hr", name="people", description="Pay")
        assert anyone.get(published["card_url"]).json()["description"] == "Leave"
        assert desk.agents.publish("people").endpoint_id == published["endpoint_id"]
        assert [anyone.get(published["card_url"]).json()[name] for name in ("description", "version")] == ["Pay", "2"]

        forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "hr.example", "X-Forwarded-Prefix": "/desk"}
        proxied = anyone.get(published["card_url"], headers=forwarded)
        assert proxied.json()["supportedInterfaces"][1]["url"].startswith("https://hr.example/desk/nb/a2a/")
        assert (
            http.get("/v1/agents/people/a2a", headers=forwarded)
            .json()["card_url"]
            .startswith("https://hr.example/desk")
        )
        assert set(forwarded) <= set(proxied.headers["vary"].split(", "))

        assert anyone.post(f"{published['rest_url']}/message:send").json()["error"]["status"] == "UNAUTHENTICATED"
        assert anyone.post(published["jsonrpc_url"]).json()["jsonrpc"] == "2.0"
        http.delete("/v1/agents/people/a2a")
        assert anyone.get(published["card_url"]).status_code == send(http, published["rest_url"]).status_code == 404


def test_the_public_url_wins_over_any_header(make_desk):
    desk = make_desk(public_url="https://hr.example/desk")
    with served(desk, None) as http:
        card = http.get(endpoint(desk) + CARD, headers={"X-Forwarded-Host": "other.example"}).json()
    assert card["supportedInterfaces"][1]["url"] == desk.agents.endpoint("default").rest_url
    assert desk.agents.endpoint("default").rest_url.startswith("https://hr.example/desk/nb/a2a/")


def test_the_short_form_and_version_0_3_need_no_header(desk, fake):
    fake.play(lambda asked: ANSWER(asked) if asked.results else SEARCH)
    base, short = endpoint(desk), {"role": "user", "content": QUESTION}
    with served(desk) as http:
        task = rpc(http, base, "SendMessage", message=short).json()["result"]["task"]
        assert data(task)["citations"][0]["n"] == 1
        assert rpc(http, base, "GetTask", taskId=task["id"]).json()["result"] == task
        assert http.get(f"{base}/tasks/{task['id']}").json() == task
        assert "TASK_STATE_COMPLETED" in http.post(f"{base}/message:stream", json={"message": short}).text
        assert "TASK_STATE_COMPLETED" in rpc(http, base, "SendStreamingMessage", message=short).text
        get = {"jsonrpc": "2.0", "id": 1, "method": "GetTask", "params": {"id": task["id"]}}
        assert http.post(f"{base}/v1/", json=get).json()["result"] == task
        assert http.post(f"{base}/v1", json=get, headers={"A2A-Version": "9.0"}).json()["error"]["code"] == -32009

        old = {"role": "user", "messageId": "m", "kind": "message", "parts": [{"kind": "text", "text": QUESTION}]}
        assert rpc(http, base, "message/send", message=old).json()["result"]["status"]["state"] == "completed"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ({"role": "user", "content": " "}, -32602),
        ({"role": "user", "content": "x" * 4001}, -32602),
        ({"role": "user", "content": 5}, -32602),
        ({"role": "user", "content": "\ud800"}, -32602),
        ({"role": "user", "content": "Hi", "metadata": {"as_of": "soon"}}, -32602),
        ({"role": "user", "content": "Hi", "taskId": "absent"}, -32001),
        ({"role": "user", "parts": [{"url": "http://files.example/a.pdf"}]}, -32005),
        ({"role": "ROLE_AGENT", "messageId": "m", "parts": [{"text": "Hi"}]}, -32602),
        ("Hi", -32602),
    ],
)
def test_a_bad_message_gets_the_protocols_error(make_desk, message, code):
    desk = make_desk(admin_key=ADMIN_KEY)
    base, rpc_call = (
        endpoint(desk),
        {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}},
    )
    with served(desk) as http:
        assert http.post(f"{base}/v1", content=json.dumps(rpc_call)).json()["error"]["code"] == code
        assert http.post(f"{base}/message:stream", content=json.dumps({"message": message})).status_code in (400, 404)
        assert http.post(f"{base}/v1", content=b"{").json()["error"]["code"] == -32700
    assert desk.runs.list().items == []


@on_every_store
def test_no_caller_or_agent_reaches_anothers_task_or_context(desk, fake):
    desk.agents.create("other", access="open")
    desk.agents.create("secret")
    base, other, secret = (endpoint(desk, name) for name in ("default", "other", "secret"))
    with served(desk) as http:
        ann, bob = user(http, "ann"), user(http, "bob")
        task = send(http, base, "First", ann, contextId="chat-1")
        for where, who in ((base, bob), (base, None), (other, ann)):
            assert http.get(f"{where}/tasks/{task['id']}", headers=who).status_code == 404
            assert rpc(http, where, "CancelTask", who, id=task["id"]).json()["error"]["code"] == -32001
            assert http.get(f"{where}/tasks", headers=who).json()["tasks"] == []
            send(http, where, "Hi", who, contextId="chat-1")
            assert fake.requests[-1].prompts == ["Hi"]
        assert send(http, base, "Second", ann, contextId="chat-1")["contextId"] == "chat-1"
        assert ["First", "Second"] in [asked.prompts for asked in fake.requests]

        query = {"pageSize": 1, "contextId": "chat-1", "status": "TASK_STATE_COMPLETED"}
        page = http.get(f"{base}/tasks", params=query, headers=ann).json()
        last = http.get(f"{base}/tasks", params=query | {"pageToken": page["nextPageToken"]}, headers=ann).json()
        assert (page["totalSize"], last["tasks"][0]["id"], last["nextPageToken"]) == (2, task["id"], "")
        assert send(http, secret, "Hi", ann).text == send(http, "/nb/a2a/absent", "Hi", ann).text


def test_a_task_keeps_the_rules_of_a_run(model_desk, fake, clock):
    desk = model_desk(admin_key=ADMIN_KEY, questions_per_minute=2)
    base = endpoint(desk)
    with served(desk) as http:
        ann = user(http, "ann")
        fake.play(SEARCH, ANSWER)
        task = send(http, base, headers=ann, metadata={"as_of": "2024-01-01"})
        assert str(desk.runs.get(task["id"]).as_of) == "2024-01-01"
        desk.documents.set_groups("leave.md", ["board"])
        assert "十日" not in http.get(f"{base}/tasks/{task['id']}", headers=ann).text

        fake.play(say("Down", status=400))
        failed = send(http, base, headers=ann)
        assert state(failed) == "FAILED"
        assert "The model" in failed["status"]["message"]["parts"][0]["text"]
        refused = rpc(http, base, "SendMessage", ann, message={"content": "Hi"})
        assert (refused.status_code, refused.json()["id"], "retry-after" in refused.headers) == (429, 7, True)


def payments_at(desk):
    paid = []

    async def pay(x=0):
        paid.append(x)

    add_tools(desk, tool("pay", pay, has_side_effects=True))
    return paid


def test_an_approval_is_input_required(desk, fake):
    paid = payments_at(desk)
    base = endpoint(desk)
    fake.play(lambda asked: say("Done.") if asked.results else call("pay", x=1))
    with served(desk) as http:
        approved, denied, cancelled = (send(http, base, "Pay") for _ in range(3))
        assert (state(approved), paid) == ("INPUT_REQUIRED", [])
        assert send(http, base, "do not approve", taskId=approved["id"]).status_code == 400
        assert state(send(http, base, "Approve", taskId=approved["id"])) == "COMPLETED"
        assert send(http, base, "approve", taskId=approved["id"]).status_code == 400

        [pending] = denied["status"]["message"]["parts"][1]["data"]["pending_approvals"]
        decision = [{"data": {"approve": False, "id": pending["id"]}}]
        assert state(send(http, base, taskId=denied["id"], parts=decision)) == "COMPLETED"

        assert state(http.post(f"{base}/tasks/{cancelled['id']}:cancel").json()) == "CANCELED"
        [pending] = cancelled["status"]["message"]["parts"][1]["data"]["pending_approvals"]
        late = http.post(f"/v1/runs/{cancelled['id']}/approvals/{pending['id']}", json={"approve": True})
        assert (late.status_code, paid) == (404, [1])


def test_no_call_runs_that_nobody_approved(desk, fake):
    paid = payments_at(desk)
    base = endpoint(desk)
    fake.play(SEARCH, call("pay", x=1), Reply(calls=(("pay", {"x": 2}), ("pay", {"x": 3}))), call("pay", x=4))
    with served(desk) as http:
        ann = user(http, "ann")
        task = send(http, base, "Pay", ann)
        waiting = send(http, base, "同意", ann, contextId=task["contextId"], messageId="yes")
        assert send(http, base, "同意", ann, taskId=task["id"], messageId="yes").status_code == 400
        second, third = (each["id"] for each in waiting["status"]["message"]["parts"][1]["data"]["pending_approvals"])
        misspelt = [{"data": {"approve": True, "approval_id": second}}]
        assert (send(http, base, "", ann, taskId=task["id"], parts=misspelt).status_code, paid) == (400, [1])
        send(
            http,
            base,
            "",
            ann,
            taskId=task["id"],
            parts=[{"data": {"approve": False, "id": third}}, {"data": {"approve": True}}],
        )
        desk.documents.set_groups("leave.md", ["board"])
        assert (send(http, base, "approve", ann, taskId=task["id"]).status_code, paid) == (400, [1, 2])


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_working_task_can_be_cancelled(desk, fake, monkeypatch, elsewhere):
    if elsewhere:  # as when another replica takes the request
        monkeypatch.setattr("sopdesk.agent.service.stop_if_here", lambda run_id: None)
        monkeypatch.setattr("sopdesk.store.runs.HEARTBEAT_SECONDS", 0.05)
    fake.play(say("Late.", delay=FOR_EVER))
    base = endpoint(desk)
    with served(desk) as http:
        task = send(http, base, at_once=True)
        assert state(task) == "WORKING"
        with http.stream("GET", f"{base}/tasks/{task['id']}:subscribe") as updates:
            assert state(rpc(http, base, "CancelTask", taskId=task["id"]).json()["result"]) == "CANCELED"
            assert b"TASK_STATE_CANCELED" in updates.read()
        assert rpc(http, base, "CancelTask", id=task["id"]).json()["error"]["code"] == -32002


def test_a_task_outlives_its_client_and_fails_if_the_server_stops(desk, fake):
    base = endpoint(desk)
    with served(desk) as http:
        fake.play(say("Hello.", delay=0.3))
        with http.stream("POST", f"{base}/message:stream", json={"message": {"content": "Hi"}}) as events:
            left = json.loads(next(events.iter_lines()).removeprefix("data: "))["task"]
        wait_until(lambda: state(http.get(f"{base}/tasks/{left['id']}").json()) == "COMPLETED")
        fake.play(say("Late.", delay=FOR_EVER))
        task = send(http, base, at_once=True)
    assert (desk.runs.get(task["id"]).status, desk.runs.get(task["id"]).stop_reason) == ("failed", "interrupted")


def test_tasks_survive_a_kill_and_publishing_needs_no_restart(fake, policies_home, open_desk, tmp_path):
    settings = fake.settings("openai-compatible") | {"admin_key": ADMIN_KEY}
    environment = as_environment(settings | {"home": shutil.copytree(policies_home, tmp_path / "home")})
    with server_process(environment) as server, client(server.url) as http:
        published = run_process("agent", "publish", "default", "--a2a", "--json", **environment).json
        base = f"/nb/a2a/{published['endpoint_id']}"
        urls = [
            published[name].removeprefix("http://127.0.0.1:8000") for name in ("card_url", "rest_url", "jsonrpc_url")
        ]
        assert (urls, published["protocol_version"]) == ([base + CARD, base, f"{base}/v1"], "1.0")
        fake.play(SEARCH, ANSWER, say("Late.", delay=FOR_EVER))
        done, cut_off = send(http, base), send(http, base, at_once=True)
    with open_desk(tmp_path / "home", **settings) as desk, served(desk) as http:
        assert http.get(f"{base}/tasks/{done['id']}").json() == done
        assert state(http.get(f"{base}/tasks/{cut_off['id']}").json()) == "FAILED"
