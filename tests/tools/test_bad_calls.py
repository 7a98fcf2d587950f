import asyncio

import httpx
import pytest

from sopdesk.errors import EncoderUnavailableError, ToolError
from tests.support.asking import add_tools, codes, every_provider, tool
from tests.support.fake_models import Reply, call, say
from tests.support.waiting import FOR_EVER, PATIENCE

BAD_CALLS = [
    ("get_salary", {}, "The tools are: search_docs, calculator, count"),
    ("count", '{"x": ', "not valid JSON"),
    ("count", '{"x": NaN}', "not valid JSON"),
    ("count", "[1]", "must be a JSON object"),
    ("count", {"x": "one"}, "x: 'one' is not of type 'integer'"),
    ("search_docs", {}, "'query' is a required property"),
    ("search_docs", {"query": "a", "as_of": "soon"}, "as_of"),
    ("calculator", {"expression": "9**9**9"}, ""),
]


@every_provider
def test_a_bad_call_is_not_executed_and_may_be_tried_again(model_desk, fake, provider):
    executed = []

    async def count(x):
        executed.append(x)
        return x

    desk = model_desk(provider)
    add_tools(desk, tool("count", count))
    fake.play(Reply(calls=tuple(bad[:2] for bad in BAD_CALLS)), call("count", x=7), say("It is 7."))
    answer = desk.ask("Count")

    assert (answer.status, answer.warnings, executed) == ("answered", [], [7])
    for result, (_, _, message) in zip(fake.requests[1].results, BAD_CALLS, strict=True):
        assert result["success"] is False and message in result["error"]


UNAVAILABLE = httpx.HTTPStatusError("secret", request=None, response=httpx.Response(503))


@pytest.mark.parametrize(
    ("outcome", "told"),
    [
        (RuntimeError("secret"), "The tool failed (RuntimeError)."),
        (UNAVAILABLE, "The tool failed (HTTP 503)."),
        (ToolError("The line is busy."), "The line is busy."),
        (None, "The tool timed out."),
    ],
)
def test_a_failure_comes_back_structured_and_warns_the_user(model_desk, fake, outcome, told):
    async def fail():
        await asyncio.sleep(0 if outcome else FOR_EVER)
        raise outcome

    desk = model_desk(tool_timeout=PATIENCE if outcome else 0.05)
    add_tools(desk, tool("fail", fail))
    fake.play(call("fail"), say("It failed."))
    assert codes(desk.ask("Try")) == ["tool_failed"]
    assert fake.requests[-1].results[0].items() >= {"success": False, "error": told}.items()


def test_an_empty_result_says_so(model_desk, fake):
    async def nothing(x):
        return [None, "", [], {}][x]

    desk = model_desk()
    add_tools(desk, tool("nothing", nothing))
    fake.play(Reply(calls=tuple(("nothing", {"x": x}) for x in range(4))), say("Nothing."))
    desk.ask("Try")
    assert [result["data"] for result in fake.requests[-1].results] == [{"note": "The tool returned nothing."}] * 4


def test_a_fault_in_the_set_up_ends_the_run(model_desk, fake):
    async def broken():
        raise EncoderUnavailableError("Cannot download the embedder.")

    desk = model_desk()
    add_tools(desk, tool("broken", broken))
    fake.play(call("broken"))
    with pytest.raises(EncoderUnavailableError):
        desk.ask("Try")
    assert [(run.status, run.stop_reason) for run in desk.runs.list().items] == [("failed", "error")]


def test_read_only_calls_run_together(model_desk, fake):
    barrier = asyncio.Barrier(3)
    desk = model_desk()
    add_tools(desk, tool("meet", lambda x: barrier.wait()))
    fake.play(Reply(calls=tuple(("meet", {"x": x}) for x in range(3))), say("Met."))
    assert [step.result.success for step in desk.ask("Meet").steps] == [True] * 3
