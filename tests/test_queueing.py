"""Under a rush: first come, first served, from a bounded queue."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from sopdesk.queueing import Line
from tests.support.asking import QUESTION
from tests.support.http import ADMIN_KEY, problem, served
from tests.support.waiting import wait_until


@contextmanager
def held_up(desk):
    """The desk's line, with every core taken."""
    line = desk._searcher.line
    for _ in range(cores := desk._encoders.threads):
        asyncio.run(line.enter(0, is_new=False))
    try:
        yield line
    finally:
        for _ in range(cores):
            line.leave()


def test_a_question_that_has_begun_goes_before_later_ones():
    line, order = Line(1), []

    async def ask(name):
        ticket = line.ticket()
        for step in ("prepare", "search"):
            async with ticket.turn():
                order.append((step, name))
                await asyncio.sleep(0)

    async def rush():
        await asyncio.gather(*map(ask, range(20)))

    asyncio.run(rush())
    assert [name for step, name in order if step == "search"] == [*range(20)]
    assert order.index(("search", 0)) < order.index(("prepare", 2))


def test_a_turn_that_is_given_up_passes_on():
    async def scene():
        line = Line(1)
        await line.enter(0, is_new=True)
        waiting = [asyncio.create_task(line.enter(number, is_new=True)) for number in (1, 2, 3)]
        await asyncio.sleep(0)
        waiting[1].cancel()
        line.leave()
        waiting[0].cancel()  # just as it is called
        await waiting[2]
        return len(line)

    assert asyncio.run(scene()) == 0


def test_past_the_bound_the_reply_is_503_and_nothing_is_stored(model_desk):
    desk = model_desk(model="quoting", max_waiting=2, admin_key=ADMIN_KEY)
    with served(desk) as http, ThreadPoolExecutor() as threads:
        with held_up(desk) as line:
            waiting = [threads.submit(http.post, "/v1/ask", json={"question": QUESTION}) for _ in range(2)]
            wait_until(lambda: len(line) == 2)
            for path, body in {
                "/v1/ask": {"question": QUESTION, "stream": True},
                "/v1/search": {"query": QUESTION},
                "/v1/chat/completions": {"model": "default", "messages": [{"role": "user", "content": QUESTION}]},
            }.items():
                reply = http.post(path, json=body)
                assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5"), path
            assert "Try again" in problem(http.post("/v1/ask", json={"question": QUESTION}), 503)
            assert http.get("/healthz").status_code == http.get("/v1/runs").status_code == 200
        assert [each.result().json()["status"] for each in waiting] == ["answered"] * 2
    assert (len(desk.runs.list().items), desk.gaps()) == (2, [])


@pytest.mark.parametrize("path", ["/v1/ask", "/v1/search", "/console/ask"])
def test_work_whose_client_has_left_is_dropped(model_desk, path):
    desk = model_desk(model="quoting", admin_key=ADMIN_KEY)
    body = json.dumps({"query" if "search" in path else "question": "Hotel?"})
    with served(desk) as http, held_up(desk) as line:
        with socket.create_connection((http.base_url.host, http.base_url.port)) as client:
            head = f"POST {path} HTTP/1.1\r\nHost: {http.base_url.netloc.decode()}\r\nAuthorization: Bearer {ADMIN_KEY}"
            client.sendall(
                f"{head}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            wait_until(lambda: len(line) == 1)
        wait_until(lambda: len(line) == 0)
    assert desk.runs.list().items == []


def test_waiting_does_not_count_against_a_tools_time_or_the_runs(model_desk, monkeypatch):
    desk, now = model_desk(model="quoting"), SimpleNamespace(seconds=0.0)
    monkeypatch.setattr("sopdesk.queueing.time", SimpleNamespace(monotonic=lambda: now.seconds))
    enter = desk._searcher.line.enter

    async def after_a_day(*place):
        now.seconds += 86_400
        await enter(*place)

    monkeypatch.setattr(desk._searcher.line, "enter", after_a_day)
    answer = desk.ask(QUESTION)
    assert answer.status == "answered" and desk.runs.get(answer.run_id).duration_ms >= 86_400_000
