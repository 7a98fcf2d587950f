"""The loop against a real llama.cpp server: `make test-llama`. It tests the wire formats, not the tiny model's wit."""

import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from sopdesk import Upload
from sopdesk.settings import load_settings
from tests.llama.smollm import convert
from tests.support.asking import TRAVEL, events_of, shown_text
from tests.support.programs import require_program
from tests.support.waiting import PATIENCE, wait_until

QUESTION = "What does a hotel cost?"


@pytest.fixture(scope="module")
def llama_url():
    program, weights = require_program("llama-server"), load_settings().cache / "smollm2-135m-instruct.gguf"
    if not weights.exists():
        weights.parent.mkdir(parents=True, exist_ok=True)
        convert(weights)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -t 1 -c 4096 -np 1 --jinja --offline --no-webui --temp 0".split()
    template, url = Path(__file__).with_name("few_shot.jinja"), f"http://127.0.0.1:{port}"
    server = subprocess.Popen([program, "-m", weights, "--chat-template-file", template, *options])

    def is_ready():
        assert server.poll() is None, "llama-server stopped"
        try:
            return httpx.get(f"{url}/health", timeout=PATIENCE).is_success
        except httpx.TransportError:
            return False

    try:
        wait_until(is_ready)
        yield url
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(params=["openai-compatible", "anthropic"])
def llama_desk(request, make_desk, llama_url):
    def make(**settings):
        model = {"model": f"{request.param}:smol", "model_url": f"{llama_url}/v1", "model_key": "unused"}
        desk = make_desk(**model, **{"max_output_tokens": 100, "context_tokens": 4096, **settings})
        desk.ingest(Upload("travel.md", TRAVEL.encode()))
        return desk

    return make


def test_it_searches_and_answers_from_the_result(llama_desk):
    events = events_of(llama_desk().ask_stream(QUESTION))
    answer = events[-1]
    assert (answer.steps[0].tool, answer.steps[0].result.success) == ("search_docs", True)
    assert answer.status == "answered" and "3,500" in answer.answer
    assert shown_text(events) == answer.answer and answer.usage.input_tokens > 0


def test_the_step_limit(llama_desk):
    answer = llama_desk(max_steps=1).ask(QUESTION)
    assert (answer.status, answer.stop_reason, len(answer.steps)) == ("stopped", "max_steps", 1)
    assert answer.answer and "<tool_call>" not in answer.answer


def test_a_real_context_overflow(llama_desk):
    answer = llama_desk(context_tokens=100_000).ask("龘" * 3900)
    assert (answer.status, answer.stop_reason) == ("stopped", "context_full")


def test_the_doctor(llama_desk):
    check = llama_desk().doctor().checks[-1]
    assert check.ok, check.message
