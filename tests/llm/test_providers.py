import json
import socket

import pytest
from starlette.responses import JSONResponse

from sopdesk.answering.phrases import phrases_for
from sopdesk.errors import ConfigurationError, ModelError
from tests.support.asking import ANSWER, QUESTION, SEARCH, codes, events_of, every_provider, shown_text
from tests.support.fake_models import Reply, call, say
from tests.support.serving import serving
from tests.support.waiting import FOR_EVER

TWO_SUMS = (("calculator", {"expression": "1 + 1"}), ("calculator", {"expression": "2 + 2"}))


@every_provider
def test_passing_faults_are_retried(model_desk, fake, provider):
    halves = [say("Half an ans", ending=ending) for ending in ("cut", "eof")]
    fake.play(Reply(status=429), Reply(status=503), *halves, say(""), say("Whole."))
    desk = model_desk(provider, model_retries=5)
    events = events_of(desk.ask_stream("Hi"))

    assert shown_text(events) == events[-1].answer == "Whole."
    assert [turn.error for turn in desk.runs.get(events[-1].run_id).turns] == ["unavailable"] * 5 + [None]


@every_provider
def test_a_lasting_fault_fails_the_run(model_desk, fake, provider):
    fake.play(Reply("Overloaded", status=500))
    desk = model_desk(provider)
    with pytest.raises(ModelError, match="Overloaded") as raised:
        desk.ask("Hi")
    run = desk.runs.get(raised.value.run_id)
    assert (run.status, run.stop_reason, len(fake.requests)) == ("failed", "model_failed", 3)


@every_provider
def test_an_unreachable_model_names_the_settings(model_desk, provider):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        desk = model_desk(provider, model_url=f"http://user:hunter2@127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(ModelError, match="SOPDESK_MODEL_URL") as raised:
            desk.ask("Hi")
    assert raised.value.run_id and "hunter2" not in str(raised.value)


def test_a_wrong_key_is_neither_retried_nor_echoed(model_desk):
    with pytest.raises(ModelError, match=r"Incorrect API key: \*\*\*") as raised:
        (desk := model_desk(model_key="wrong-secret")).ask("Hi")
    assert len(desk.runs.get(raised.value.run_id).turns) == 1


def test_a_silent_model_times_out(model_desk, fake):
    fake.play(say("Late.", delay=FOR_EVER))
    with pytest.raises(ModelError) as raised:
        (desk := model_desk(model_timeout=0.2)).ask("Hi")
    assert [turn.error for turn in desk.runs.get(raised.value.run_id).turns] == ["timeout"]


@pytest.mark.parametrize(
    ("first", "second"), [("anthropic", "openai"), ("openai", "openai-compatible"), ("openai-compatible", "anthropic")]
)
def test_the_fallback_takes_over_in_mid_run(model_desk, fake, first, second):
    desk = model_desk(first, model_retries=0, **fake.settings(second, "fallback_model"))
    fake.play(SEARCH, Reply(status=503), call("calculator", expression="1"), ANSWER)
    answer = desk.ask(QUESTION)
    assert (answer.status, answer.model, codes(answer)) == (
        "answered",
        desk.settings.fallback_model,
        ["fallback_model"],
    )


@pytest.mark.parametrize("before", [[], [SEARCH, call("made_up"), say("99 天")]], ids=["at once", "in mid-run"])
def test_the_quoting_model_can_be_the_fallback(model_desk, fake, before):
    fake.play(*before, Reply(status=503))
    answer = model_desk(fallback_model="quoting").ask(QUESTION)
    assert (answer.model, answer.citations[0].quote) == ("quoting", "三、二年以上三年未滿者，十日。")


@every_provider
def test_a_refusal_runs_no_call(model_desk, fake, provider):
    fake.play(Reply("I was going to", TWO_SUMS, ending="refusal"))
    answer = model_desk(provider).ask("Hi")
    assert (answer.status, answer.stop_reason, answer.steps) == ("failed", "refusal", [])
    assert answer.answer == phrases_for("Hi").refused


@every_provider
def test_truncated_output_stops_the_run_and_runs_no_call(model_desk, fake, provider):
    fake.play(Reply("The rule is", TWO_SUMS, ending="length"))
    answer = model_desk(provider).ask("Hi")
    assert (answer.status, answer.stop_reason, answer.steps) == ("stopped", "max_output_tokens", [])
    assert answer.answer == "The rule is"


@pytest.mark.parametrize(
    ("provider", "message"),
    [
        ("anthropic", "prompt is too long: 210000 tokens > 200000 maximum"),
        ("openai", "Your input exceeds the context window of this model."),
        ("openai-compatible", "the request exceeds the available context size"),
    ],
)
def test_context_overflow_gets_a_last_turn_on_a_shorter_history(model_desk, fake, provider, message):
    fake.play(SEARCH, Reply(message, status=400), say("十日。[1]"))
    answer = model_desk(provider).ask(QUESTION)
    assert (answer.status, answer.stop_reason, answer.answer) == ("stopped", "context_full", "十日。[1]")
    assert fake.requests[-1].results == [] and "十日" in fake.requests[-1].prompts[0]


@pytest.mark.parametrize("provider", ["openai-compatible", "ollama:ollama-model"])
@pytest.mark.parametrize("quirk", ["index_0", "no_index", "same_id", "finish_stop"])
def test_compatible_servers_quirks(model_desk, fake, provider, quirk):
    fake.play(Reply(calls=TWO_SUMS, quirk=quirk), say("Done."))
    answer = model_desk(provider).ask("Add")
    assert [step.result.data["result"] for step in answer.steps] == ["2", "4"]


@pytest.mark.parametrize(
    "reply", [say('<tool_call>{"name": "search_docs"}</tool_call>'), Reply("m does not support tools", status=400)]
)
def test_a_server_without_tool_calling_gets_advice(model_desk, fake, reply):
    fake.play(reply)
    with pytest.raises(ModelError, match=r"--enable-auto-tool-choice.*--jinja.*SOPDESK_RETRIEVE_FIRST"):
        model_desk().ask("Hi")


def test_a_server_that_ignores_stream(model_desk):
    adding = {"function": {"name": "calculator", "arguments": '{"expression": "1 + 1"}'}}
    bodies = [{"choices": [{"message": message}]} for message in ({"tool_calls": [adding]}, {"content": "It is 2."})]
    bodies.append({"error": {"message": "No model is loaded"}})

    async def server(scope, receive, send):
        if scope["type"] == "http":
            await JSONResponse(bodies.pop(0))(scope, receive, send)

    with serving(server) as url:
        desk = model_desk(model_url=url, model_retries=0)
        answer = desk.ask("Add")
        assert (answer.answer, answer.steps[0].result.data["result"]) == ("It is 2.", "2")
        with pytest.raises(ModelError, match="No model is loaded"):
            desk.ask("Add")


def test_reasoning_with_only_a_closing_tag_is_not_the_answer(model_desk, fake):
    fake.play(say("Perhaps 99 days.</think>\n\nHello."))
    events = events_of(model_desk().ask_stream("Hi"))
    assert (shown_text(events), events[-1].answer, events[-1].warnings) == ("Hello.", "Hello.", [])


def test_prompts_are_cached_and_not_stored(model_desk, fake):
    model_desk("anthropic").ask("Hi")
    model_desk("openai").ask("Hi")
    anthropic, openai = (asked.body for asked in fake.requests)
    assert "cache_control" in json.dumps(anthropic)
    assert openai["store"] is False


@pytest.mark.parametrize("name", ["gpt", "nobody:model", "openai-compatible:x", "anthropic:no-key"])
def test_a_bad_model_setting_is_explained(make_desk, name):
    with pytest.raises(ConfigurationError, match="SOPDESK_MODEL"):
        make_desk(model=name).ask("Hi")


@every_provider
def test_the_doctor_makes_a_real_tool_call_with_no_real_document(model_desk, fake, provider):
    fake.play(SEARCH, say("Found."))
    desk = model_desk(provider)
    assert desk.doctor().ok
    assert [passage["document"] for passage in fake.requests[-1].results[0]["data"]["passages"]] == ["test.md"]
    assert desk.runs.list().items == []


def test_the_doctor_tries_each_model_alone(model_desk, fake):
    fake.play(Reply("Down", status=400), say("I cannot search."))
    checks = model_desk(**fake.settings("anthropic", "fallback_model")).doctor().checks[-2:]
    assert [(check.name, check.ok) for check in checks] == [("model", False), ("fallback_model", False)]
    assert "Down" in checks[0].message and "no valid tool call" in checks[1].message
