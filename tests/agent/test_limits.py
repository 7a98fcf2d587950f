import asyncio
import itertools
import json

import pytest

from sopdesk.agent.prompt import LAST_TURN
from sopdesk.answering.answers import ToolResult
from sopdesk.answering.phrases import phrases_for
from sopdesk.tools.fitting import fitted, tokens_in
from tests.support.asking import QUESTION, add_tools, events_of, every_provider, shown_text, tool
from tests.support.fake_models import Reply, call, say
from tests.support.waiting import FOR_EVER


def endless(tool_name="calculator", **fixed):
    numbers = itertools.count()

    def reply(asked):
        return (
            call(tool_name, **(fixed or {"expression": f"{next(numbers)} + 1"})) if asked.may_call else say("Partly.")
        )

    return reply


@every_provider
def test_the_step_limit_gives_one_last_turn_without_tools(model_desk, fake, provider):
    fake.play(endless())
    answer = model_desk(provider).ask("Count")

    assert (answer.status, answer.stop_reason, answer.answer) == ("stopped", "max_steps", "Partly.")
    assert [asked.may_call for asked in fake.requests] == [True] * 8 + [False]
    assert fake.requests[-1].prompts[-1] == LAST_TURN


@pytest.mark.parametrize(
    ("limit", "value", "fixed", "executed"),
    [
        ("max_calls_per_tool", 3, {}, 3),
        ("max_identical_calls", 2, {"expression": "1"}, 2),
        ("max_run_tokens", 300, {}, 3),
    ],
)
def test_other_limits(model_desk, fake, limit, value, fixed, executed):
    fake.play(endless(**fixed))
    answer = model_desk(**{limit: value}).ask("Count")
    assert (answer.status, answer.stop_reason, answer.answer) == ("stopped", limit, "Partly.")
    assert sum(step.result.success for step in answer.steps) == executed


def test_a_limit_holds_within_one_turn(model_desk, fake):
    fake.play(Reply(calls=tuple(("calculator", {"expression": f"{n}"}) for n in range(5))), say("Partly."))
    answer = model_desk(max_calls_per_tool=2).ask("Count")
    assert [step.result.success for step in answer.steps] == [True, True, False, False, False]


@pytest.mark.parametrize(
    "last", [call("calculator", expression="2"), say(""), say("<tool_call>{}"), Reply(status=500)], ids=str
)
def test_a_stopped_run_is_never_silent(model_desk, fake, last):
    fake.play(call("calculator", expression="1"), last)
    events = events_of(model_desk(max_steps=1).ask_stream(QUESTION))
    assert (events[-1].status, len(events[-1].steps)) == ("stopped", 1)
    assert shown_text(events) == events[-1].answer and events[-1].answer.startswith(phrases_for(QUESTION).stopped)
    assert events[-1].citations[0].quote.endswith("十日。")


@pytest.mark.parametrize("slow", [say("Late.", delay=FOR_EVER), call("sleep")], ids=["model", "tool"])
def test_the_time_limit_cuts_off_whatever_is_running(model_desk, fake, slow):
    desk = model_desk(max_run_seconds=1)
    add_tools(desk, tool("sleep", lambda: asyncio.sleep(FOR_EVER)))
    fake.play(lambda asked: slow if asked.may_call else say("Partly."))
    answer = desk.ask("Hello")
    assert (answer.status, answer.stop_reason) == ("stopped", "max_run_seconds")
    assert answer.answer in ("Partly.", phrases_for("Hello").stopped)
    assert not any(step.result.success for step in answer.steps)


def test_large_results_are_cut_and_the_run_stops_when_the_context_is_full(model_desk, fake):
    async def flood(x):
        return {"rows": ["字" * 50] * 10_000}

    numbers = itertools.count()
    fake.play(lambda asked: call("flood", x=next(numbers)) if asked.may_call else say("Partly."))
    desk = model_desk(context_tokens=4000)
    add_tools(desk, tool("flood", flood))
    answer = desk.ask("Go")

    assert answer.stop_reason == "context_full"
    assert all(result["truncated"] for result in fake.requests[-1].results)
    last = fake.requests[-1]
    assert tokens_in([last.system, last.prompts, last.results]) <= 4000


def test_a_long_conversation_keeps_its_newest_exchanges(model_desk, fake):
    desk, conversation = model_desk(context_tokens=2000), None
    desk.agents.create("plain", tools=[])
    desk.agents.publish("plain")
    for letter in "abcde":
        conversation = desk.ask(letter * 600, agent="plain", conversation_id=conversation).conversation_id
    assert [prompt[0] for prompt in fake.requests[-1].prompts] == ["c", "d", "e"]


@pytest.mark.parametrize(
    "data",
    ["字" * 9000, list(range(9000)), {"a": 1, "b": [{"text": "x" * 9000}]}, {str(n): n for n in range(9000)}],
    ids=["text", "list", "nested", "wide"],
)
def test_any_shape_is_cut_to_size(data):
    result = fitted(ToolResult(success=True, data=data), 200)
    assert result.truncated and 50 < tokens_in(result.data) <= 205
    assert json.dumps(result.data)[1:6] in json.dumps(data) or isinstance(result.data, str)
