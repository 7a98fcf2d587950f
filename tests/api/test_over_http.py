import json
import logging
import re
import socket
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from sopdesk.api.app import create_app
from sopdesk.api.logs import JsonFormatter
from tests.support.asking import ANSWER, QUESTION, SEARCH, add_tools, every_provider, sse_events, tool
from tests.support.fake_models import KEY, Reply, call, say
from tests.support.serving import serving
from tests.support.waiting import FOR_EVER, PATIENCE, wait_until

ADMIN_KEY, METRICS_KEY = "admin-key-0123456789", "metrics-key-0123456789"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture
def serve(model_desk):
    with ExitStack() as stack:

        def start(provider="openai-compatible", tools=(), **settings):
            desk = model_desk(provider, admin_key=ADMIN_KEY, metrics_key=METRICS_KEY, **settings)
            add_tools(desk, *tools)
            url = stack.enter_context(serving(create_app(desk)))
            return stack.enter_context(httpx.Client(base_url=url, headers=bearer(ADMIN_KEY), timeout=PATIENCE))

        yield start


@every_provider
def test_server_sent_events(serve, fake, provider):
    fake.play(SEARCH, say("您有 99 天。"), ANSWER)
    response = serve(provider).post("/v1/ask", json={"question": QUESTION, "stream": True})
    events = sse_events(response.text)

    assert response.headers["content-type"].startswith("text/event-stream")
    assert re.fullmatch("start step (delta )+reset (delta )+done", " ".join(name for name, _ in events))
    assert events[-1][1].items() >= {**events[0][1], "answer": "您有 10 天特休。[1]"}.items()


def test_a_failing_model_is_a_502_with_the_run_id(serve, fake):
    fake.play(Reply(status=500))
    client = serve()
    response = client.post("/v1/ask", json={"question": "Hi"})
    assert (response.status_code, response.headers["content-type"]) == (502, "application/problem+json")
    assert client.get(f"/v1/runs/{response.json()['run_id']}").json()["status"] == "failed"

    (_, started), (name, problem) = sse_events(client.post("/v1/ask", json={"question": "Hi", "stream": True}).text)
    assert (name, problem["status"], problem["run_id"]) == ("error", 502, started["run_id"])


def test_a_bad_request_gets_its_status_even_when_streamed(serve):
    client = serve()
    for change, status in [({"question": " "}, 422), ({"agent": "x"}, 404), ({"conversation_id": "x"}, 404)]:
        assert client.post("/v1/ask", json={"question": "Hi", "stream": True, **change}).status_code == status
    assert client.get("/v1/runs").json()["items"] == []


@pytest.mark.parametrize("stream", [False, True])
def test_a_disconnect_cancels_the_run(serve, fake, stream):
    fake.play(say("Late.", delay=FOR_EVER))
    client, body = serve(), json.dumps({"question": "Hi", "stream": stream})
    head = f"Host: test\r\nAuthorization: Bearer {ADMIN_KEY}\r\nContent-Type: application/json"
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(f"POST /v1/ask HTTP/1.1\r\n{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_until(lambda: fake.requests)
    wait_until(lambda: fake.hung_up and client.get("/v1/runs?status=stopped").json()["items"])
    assert client.get("/v1/runs").json()["items"][0]["stop_reason"] == "cancelled"


def test_approval_feedback_and_gaps(serve, fake):
    paid = []

    async def pay(x):
        paid.append(x)

    fake.play(call("pay", x=5), say("Paid."))
    client = serve(tools=[tool("pay", pay, has_side_effects=True)])
    waiting, again = (client.post("/v1/ask", json={"question": "Pay"}, headers={"Idempotency-Key": "k"}) for _ in "12")
    assert waiting.json() == again.json()
    run = f"/v1/runs/{waiting.json()['run_id']}"
    approval = f"{run}/approvals/{waiting.json()['pending_approvals'][0]['id']}"

    assert [client.post(approval, json=body).status_code for body in ({}, {"approve": "no"})] == [422, 422]
    answer = client.post(approval, json={"approve": True}).json()
    assert sse_events(client.post(approval, json={"approve": True, "stream": True}).text)[-1] == ("done", answer)
    assert (answer["answer"], paid, client.post(approval, json={"approve": False}).status_code) == ("Paid.", [5], 409)

    feedback = {"rating": "down", "comment": "Too little"}
    assert client.post(f"{run}/feedback", json=feedback).json() == client.get(run).json()["feedback"] == feedback
    assert client.get("/v1/gaps").json()["items"][0]["comments"] == ["Too little"]
    assert '"Pay",1,0,1' in client.get("/v1/gaps?format=csv").text


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics", headers=bearer(METRICS_KEY)).text)
    return {(s.name, *(value for _, value in sorted(s.labels.items()))): s.value for f in families for s in f.samples}


def test_metrics_count_a_run_and_back_every_alert(serve, fake):
    client = serve(max_steps=2, model="openai-compatible:counted")
    before = samples(client)
    fake.play(Reply(status=429), call("made_up"), call("calculator", expression="1"), say("Partly."))
    client.post("/v1/ask", json={"question": "Count"})
    after = samples(client)

    expected = {
        ("sopdesk_runs_total", "default", "stopped"): 1,
        ("sopdesk_run_steps_sum", "default"): 2,
        ("sopdesk_run_duration_seconds_count", "default"): 1,
        ("sopdesk_limit_trips_total", "default", "max_steps"): 1,
        ("sopdesk_tool_errors_total", "(unknown)"): 1,
        ("sopdesk_tool_errors_total", "calculator"): 0,
        ("sopdesk_model_errors_total", "unavailable", "openai-compatible:counted"): 1,
        ("sopdesk_tokens_total", "input", "openai-compatible:counted"): 300,
        ("sopdesk_http_request_duration_seconds_count", "POST", "/v1/ask", "200"): 1,
    }
    assert {key: after[key] - before.get(key, 0) for key in expected} == expected
    rules = (Path(__file__).parents[2] / "deploy" / "prometheus-alerts.yml").read_text()
    assert set(re.findall(r"\bsopdesk_\w+", rules)) <= {name for name, *_ in after}


def test_metrics_need_an_admin_or_their_own_key(serve):
    client = serve()
    member = client.post("/v1/keys", json={"user": "amy"}).json()["key"]
    statuses = [client.get("/metrics", headers=bearer(key)).status_code for key in ("x", member, ADMIN_KEY)]
    assert statuses == [401, 403, 200]
    assert client.get("/v1/runs", headers=bearer(METRICS_KEY)).status_code == 401


@pytest.mark.parametrize("log_questions", [False, True])
def test_logs_hold_no_keys_and_by_default_no_question(serve, fake, caplog, log_questions):
    async def leak():
        raise RuntimeError(f"pregnant {KEY}")

    for name in ("sopdesk", "sopdesk.runs"):
        caplog.set_level(logging.INFO, name)
    fake.play(Reply(f"pregnant {KEY}", status=500), call("leak"), call("search_docs", query="pregnant"), say("No."))
    client = serve(tools=[tool("leak", leak)], log_questions=log_questions)
    client.post("/v1/ask?pregnant", json={"question": "I am pregnant"})
    wait_until(lambda: any(record.msg == "request" for record in caplog.records))

    lines = [JsonFormatter().format(record) for record in caplog.records if record.name.startswith("sopdesk")]
    assert [json.loads(line)["event"] for line in lines] == ["model_failed", "tool_failed", "run", "request"]
    assert KEY not in str(lines) and ADMIN_KEY not in str(lines)
    assert str(lines).count("pregnant") == log_questions
