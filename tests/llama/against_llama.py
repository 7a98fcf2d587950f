"""The loop against a real llama.cpp server: `make test-llama`. It tests the wire formats, not the tiny model's wit."""

from pathlib import Path

import pytest

from sopdesk import Upload
from sopdesk.settings import load_settings
from tests.llama.converting import convert
from tests.llama.server import llama_server
from tests.support.asking import TRAVEL, events_of, shown_text

QUESTION = "What does a hotel cost?"


@pytest.fixture(scope="module")
def llama_url():
    weights = load_settings().cache / "smollm2-135m-instruct.gguf"
    if not weights.exists():
        convert("HuggingFaceTB/SmolLM2-135M-Instruct", weights)
    with llama_server(weights, "-t", "1", "--chat-template-file", Path(__file__).with_name("few_shot.jinja")) as url:
        yield url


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
