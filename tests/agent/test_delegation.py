import pytest

from sopdesk import Upload
from sopdesk.errors import ConflictError
from tests.support.asking import ANSWER, QUESTION, SEARCH, cite, codes, every_provider, tool
from tests.support.documents import as_user
from tests.support.fake_models import Reply, call, say
from tests.support.waiting import FOR_EVER

ASK = call("ask_leave", question=QUESTION)


def relay(asked):
    return say(asked.results[-1]["data"]["answer"])


def team(desk, front=None, **leave):
    desk.agents.create("leave", **{"description": "Annual leave, sick leave and days off.", "access": "open", **leave})
    desk.agents.publish("leave")
    desk.agents.create("front", **{"tools": [], "collaborators": ["leave"], "access": "open", **(front or {})})
    desk.agents.publish("front")
    return desk


@pytest.mark.parametrize("summary", [True, False])
def test_citations_survive_with_or_without_a_summary(model_desk, fake, summary):
    desk = team(model_desk(), {"tools": ["search_docs"]}, provide_run_summary=summary)
    fake.play(call("search_docs", query="hotel"), ASK, SEARCH, ANSWER, relay, say("是的，十日。[1]"))
    answer = desk.ask(QUESTION, agent="front")
    assert (answer.answer, answer.citations[0].document, answer.warnings) == ("您有 10 天特休。[1]", "leave.md", [])
    steps = [{"tool": "search_docs", "arguments": {"query": "特別休假"}, "success": True}]
    assert answer.steps[1].result.data.get("summary") == (steps if summary else None)
    assert (
        desk.ask("確定嗎？", agent="front", conversation_id=answer.conversation_id).citations[0].document == "leave.md"
    )


def test_a_collaborators_wrong_figure_is_not_taken_as_fact(model_desk, fake):
    wrong = cite("您有 14 天特休。[{n}]")
    fake.play(ASK, SEARCH, wrong, lambda asked: say("您有 99 天特休。"), relay)
    answer = team(model_desk()).ask(QUESTION, agent="front")
    assert "unsupported_figure" in codes(answer)
    assert "automatic check" in fake.requests[-1].prompts[-1]  # the front desk was told to mend it too


def test_the_callers_rights_carry_down(model_desk, fake):
    desk = team(model_desk())
    desk.documents.set_groups("leave.md", ["hr"])
    ann = as_user(desk, "ann")
    fake.play(ASK, SEARCH, say("[not_found] No."))
    assert "十日" not in ann.ask(QUESTION, agent="front").model_dump_json()
    desk.agents.update("leave", access="private")
    fake.play(say("Hello."))
    ann.ask("Hi", agent="front")
    assert "leave" not in str(fake.requests[-1].tools) and desk.agents.get("front").problems


@every_provider
def test_an_approval_below_pauses_the_run_and_nothing_is_done_twice(model_desk, fake, provider):
    paid = []

    async def pay(x):
        paid.append(x)
        return {"paid": x}

    def opened():
        desk = model_desk(provider)
        desk.tools.register(tool("pay", pay, has_side_effects=True))
        return desk

    desk = team(opened(), tools=["search_docs", "pay"])
    both = Reply(calls=(("ask_leave", {"question": "Hi"}), *ASK.calls))
    fake.play(both, say("Hello."), call("pay", x=1), call("pay", x=2), SEARCH, ANSWER, relay)
    waiting = desk.ask(QUESTION, agent="front")
    desk.agents.update("leave", tools=[])
    desk.agents.publish("leave")  # the run keeps the version that it began with
    for number, approve in ((1, True), (2, False)):
        [pending] = waiting.pending_approvals
        assert (waiting.status, pending.tool, pending.arguments) == ("needs_approval", "pay", {"x": number})
        waiting = opened().decide(waiting.run_id, pending.id, approve=approve)
    assert (waiting.status, waiting.citations[0].document, paid) == ("answered", "leave.md", [1])
    assert (waiting.usage.requests, len(fake.requests), waiting.steps[1].agent_version) == (7, 7, 1)


def test_a_run_that_waits_ends_with_the_right_to_its_agents(model_desk, fake):
    desk = team(model_desk(), tools=["write_file"])
    ann = as_user(desk, "ann")
    fake.play(ASK, call("write_file", path="a.txt", content="x"))
    waiting = ann.ask("Note it", agent="front")
    desk.agents.update("leave", access="private")
    with pytest.raises(ConflictError, match="no longer"):
        ann.decide(waiting.run_id, waiting.pending_approvals[0].id, approve=True)


def test_collaborators_spend_their_callers_tokens_and_time(model_desk, fake):
    desk = team(model_desk(), {"limits": {"max_run_tokens": 300}})
    sums = iter(range(100))
    fake.play(ASK, lambda asked: call("calculator", expression=f"1+{next(sums)}") if asked.may_call else say("Stop."))
    answer = desk.ask("Go", agent="front")
    assert (answer.stop_reason, answer.steps[0].result.data["status"]) == ("max_run_tokens", "stopped")
    assert len(answer.steps[0].steps) <= 2

    desk.agents.update("front", limits={"max_run_tokens": None, "max_run_seconds": 1})
    fake.play(ASK, Reply("Late.", delay=FOR_EVER))
    assert desk.ask("Go", agent="front", agent_version="draft").stop_reason == "max_run_seconds"


def test_a_collaborator_whose_model_fails_is_a_failed_tool(model_desk, fake):
    fake.play(ASK, Reply(status=400), say("It failed."))
    answer = team(model_desk()).ask(QUESTION, agent="front")
    assert (answer.steps[0].result.error, codes(answer)) == (
        "The agent gave no answer (model_failed).",
        ["tool_failed"],
    )


def test_with_no_model_a_front_desk_still_passes_questions_on(make_handbook_desk):
    desk = team(make_handbook_desk())
    desk.ingest(Upload("vpn.md", b"# VPN\n\nReset your VPN password at the help desk."), knowledge_base="it")
    search = {"name": "search_docs", "settings": {"knowledge_bases": ["it"]}}
    desk.agents.create("it", description="Computers, networks and passwords.", tools=[search])
    desk.agents.publish("it")
    desk.agents.update("front", collaborators=["it", "leave"])
    desk.agents.publish("front")
    leave, vpn = (desk.ask(question, agent="front") for question in (QUESTION, "How do I reset my VPN password?"))
    assert ("十日" in leave.citations[0].quote, leave.steps[-1].agent, vpn.citations[0].document) == (
        True,
        "leave",
        "vpn.md",
    )
