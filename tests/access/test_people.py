"""What happens when users and their rights change."""

import pytest

from sopdesk import Upload
from sopdesk.errors import ConflictError, NotAuthenticatedError, NotFoundError
from tests.support.asking import ANSWER, QUESTION, SEARCH, add_tools, codes, ingest_policies, tool
from tests.support.documents import as_user, found
from tests.support.fake_models import call, say
from tests.support.stores import on_every_store

pytestmark = on_every_store


def test_a_restricted_user_still_gets_a_full_top_k(desk):
    def clauses(name, words, count):
        return Upload(name, "\n\n".join(f"# {n}\n\n{words} case {n * 7919} of {name}." for n in range(count)).encode())

    desk.ingest(clauses("board.md", "Bonus bonus bonus", 220), groups="board")
    topics = ["sales in spring", "nurses on nights", "long service", "a patent filed", "new staff referred"]
    desk.ingest([Upload(f"{topic}.md", f"A bonus for {topic}.".encode()) for topic in topics])
    ann = as_user(desk, "ann")
    for mode in ("hybrid", "keyword", "semantic"):
        assert {p.document[:-3] for p in ann.search("bonus", mode=mode, rerank=False).passages} == set(topics)


def test_a_narrowed_document_leaves_old_answers_follow_ups_and_approvals(make_desk, fake):
    desk = make_desk(**fake.settings("openai-compatible"))
    ingest_policies(desk)
    add_tools(desk, tool("pay", pytest.fail, has_side_effects=True))
    ann = as_user(desk, "ann")
    fake.play(SEARCH, ANSWER, SEARCH, call("pay"), say("Hello."))
    first, waiting = ann.ask(QUESTION, idempotency_key="k"), ann.ask(QUESTION)
    desk.documents.set_groups("leave.md", ["hr"])

    for run in (ann.runs.get(first.run_id), ann.ask(QUESTION, idempotency_key="k")):
        assert (run.answer, run.citations, run.steps, codes(run)) == ("", [], [], ["trace_withheld"])
    ann.ask("確定嗎？", conversation_id=first.conversation_id)
    assert "10 天" not in str(fake.requests[-1].body)
    with pytest.raises(ConflictError, match="no longer read"):
        ann.decide(waiting.run_id, waiting.pending_approvals[0].id, approve=True)
    desk.documents.set_groups("leave.md", [])
    assert ann.runs.get(first.run_id).answer == first.answer


def test_a_later_user_of_the_same_name_inherits_nothing(desk):
    key = desk.keys.create("ann", role="editor", groups=["hr"]).key
    ann = desk.with_key(key)
    ann.ingest(Upload("notes.txt", b"Private notes."), knowledge_base="notes")
    run_id = ann.ask("Hi").run_id
    desk.users.delete("ann")
    with pytest.raises(NotAuthenticatedError):
        desk.with_key(key)
    namesake = as_user(desk, "ann")
    with pytest.raises(NotFoundError):
        namesake.runs.get(run_id)
    assert (found(namesake, "notes"), found(desk, "notes")) == ([], ["Private notes."])


def test_the_audit_log_has_each_change_that_was_made_and_no_question(desk):
    key = desk.keys.create("ann", role="editor")
    ann = desk.with_key(key.key)
    ann.ingest(Upload("a.txt", b"Leave is paid."), knowledge_base="team")
    ann.ingest(Upload("a.txt", b"Leave is paid."), knowledge_base="team")
    ann.knowledge_bases.update("team", access="group-read", groups=["hr"])
    ann.glossary.set("pto", "leave", "team")
    ann.documents.expire("a.txt", on="2030-01-01")
    ann.ask("Is leave paid?")
    with pytest.raises(NotFoundError):
        ann.documents.delete("a.txt", edition=9)
    ann.documents.set_groups("a.txt", ["hr"])
    desk.keys.revoke(key.key)

    entries = desk.audit_log.list().items[::-1]
    assert [f"{entry.actor} {entry.action} {entry.target}" for entry in entries] == [
        "(operator) user.update ann",
        "(operator) key.create ann",
        "ann kb.create team",
        "ann document.add a.txt",
        "ann kb.update team",
        "ann glossary.set pto",
        "ann document.expire a.txt",
        "ann document.groups a.txt",
        "(operator) key.revoke ann",
    ]
    assert entries[-2].details == {"knowledge_base": "team", "groups": ["hr"]}
    assert key.key not in desk.audit_log.list().model_dump_json()
    assert [len(desk.audit_log.list(action=action).items) for action in ("key", "key.create", "k%")] == [2, 1, 0]


def test_a_follow_up_that_repeats_a_document_goes_with_it(make_desk, fake):
    desk = make_desk(**fake.settings("openai-compatible"))
    desk.ingest(Upload("plan.txt", "特別休假 ends with the Zanzibar plan.".encode()))
    fake.play(SEARCH, say("It is Zanzibar."))
    again = desk.ask("Say it again", conversation_id=desk.ask("The plan?").conversation_id)
    desk.documents.delete("plan.txt")
    assert codes(desk.runs.get(again.run_id)) == ["trace_removed"]
