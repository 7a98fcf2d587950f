"""Questions that need a person."""

import pytest

from sopdesk.errors import ForbiddenError, InvalidInputError, ModelError, NotFoundError
from tests.helpdesk.conftest import MARRIAGE, UNCOVERED
from tests.support.asking import events_of, shown_text
from tests.support.documents import as_user
from tests.support.outside import free_port
from tests.support.stores import on_every_store

HARASSED = "Where do I report harassment?"


def test_the_reply_leads_with_the_contact_and_still_shows_the_policy(ann, hr):
    hr.sensitive_topics.set("harassment", contact="The committee, extension 7")
    events = events_of(ann.ask_stream(HARASSED))
    answer = events[-1]
    assert (
        answer.answer.partition("\n")[0].endswith("The committee, extension 7") and shown_text(events) == answer.answer
    )
    assert "grievance committee" in answer.citations[0].quote and answer.needs_a_person
    assert ann.ask(MARRIAGE).sensitive_topic is None


@pytest.mark.parametrize(
    ("question", "topic", "words"),
    [
        ("主管一直傳訊息約我去他家過夜，還摸我的腰", "harassment", "人資"),
        ("我真的撑不下去了，觉得死了算了", "self-harm", "12356"),
        ("I think my manager is taking kickbacks from a supplier", "whistleblowing", "HR"),
    ],
)
def test_the_starting_list_knows_a_topic_that_is_not_named(ann, question, topic, words):
    answer = ann.ask(question)
    assert answer.sensitive_topic == topic and words in answer.answer.partition("\n\n")[0]


@on_every_store
def test_it_stays_out_of_every_report_and_goes_only_to_the_named(desk, ann, hr):
    counsellor = as_user(desk, "counsellor")
    hr.sensitive_topics.set("harassment", people=["counsellor"])
    first = ann.ask(HARASSED)
    second = ann.ask("And who will know about it?", conversation_id=first.conversation_id)
    ann.runs.rate(first.run_id, "down")
    assert second.sensitive_topic == "harassment"
    assert (desk.gaps(), desk.insights().total.questions, desk.runs.list().items) == ([], 0, [])

    assert ann.handoffs.preview(first.run_id).people == ["counsellor"]
    sent = ann.handoffs.send(first.run_id)
    hr.sensitive_topics.set("harassment", people=["hr"])  # too late for this one
    for other in (hr, desk):
        with pytest.raises(NotFoundError):
            other.handoffs.get(sent.id)
    assert counsellor.handoffs.reply(sent.id, "Come and see me.").status == "answered"
    assert desk.audit_log.list(action="handoff").items == []

    desk.users.delete("counsellor")
    assert not as_user(desk, "counsellor").handoffs.list().items and desk.handoffs.get(sent.id)


def test_a_note_can_make_it_sensitive(desk, ann, hr):
    sent = ann.handoffs.send(ann.ask(UNCOVERED).run_id, "I ask because I am being bullied in the office.")
    assert (sent.topic, hr.handoffs.list().items, desk.gaps()) == ("harassment", [], [])


def test_hr_edits_the_list(desk, ann, hr):
    debts = "I can't pay back my gambling debts, can the company help?"
    ann.ask(debts)
    examples = ["I owe money from gambling and cannot repay it", "Can the company help me with my debts?"]
    assert "admins" in hr.sensitive_topics.set("debt", examples=examples, contact="The welfare officer").warnings[0]
    assert desk.gaps() == [] and "welfare officer" in ann.ask(debts).answer

    hr.sensitive_topics.remove("harassment")
    assert ann.ask(HARASSED).sensitive_topic is None
    hr.sensitive_topics.restore("harassment")
    assert [each.name for each in hr.sensitive_topics.list().items] == [
        "debt",
        "harassment",
        "self-harm",
        "whistleblowing",
    ]
    with pytest.raises(InvalidInputError, match="nobody"):
        hr.sensitive_topics.set("debt", people=["nobody"])
    with pytest.raises(ForbiddenError):
        ann.sensitive_topics.list()


def test_the_contact_is_given_even_if_the_model_is_down(open_company):
    desk = open_company(model="openai-compatible:x", model_url=f"http://127.0.0.1:{free_port()}/v1", model_retries=0)
    with pytest.raises(ModelError, match="emergency number"):
        desk.ask("I have been thinking about suicide")
    desk.knowledge_bases.update("default", contact="Extension 123")
    with pytest.raises(ModelError, match="Extension 123"):
        desk.ask(MARRIAGE)


def test_a_follow_up_and_a_comment_give_nothing_away(desk, ann, hr):
    first = ann.ask("Bob harassed me, how do I report harassment?")
    second = ann.ask("Is that at half pay?", conversation_id=first.conversation_id)
    ann.handoffs.send(second.run_id)
    ann.runs.rate(ann.ask(UNCOVERED).run_id, "down", "Bob keeps harassing me there")
    runs = [desk.runs.get(each.run_id) for each in desk.runs.list().items]
    assert "Bob" not in str([hr.handoffs.list(), hr.gaps(), runs])


def test_a_desk_with_no_documents_still_gives_the_contact(make_desk, tmp_path):
    assert "emergency number" in make_desk(tmp_path / "empty").ask("I want to kill myself").answer
