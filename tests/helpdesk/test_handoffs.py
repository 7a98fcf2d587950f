"""From an employee's question to a person, and back."""

from datetime import UTC, datetime, timedelta

import pytest

from sopdesk.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, TooLargeError
from sopdesk.store import tables
from tests.helpdesk.conftest import MARRIAGE, UNCOVERED, upload
from tests.support.asking import events_of, shown_text
from tests.support.documents import as_user
from tests.support.http import served, user
from tests.support.stores import on_every_store


@on_every_store
def test_a_question_reaches_hr_and_the_reply_reaches_its_conversation(desk, ann, hr):
    asked = ann.ask(MARRIAGE)
    preview = ann.handoffs.preview(asked.run_id)
    assert (preview.goes_to, preview.asked_by, hr.handoffs.list().items) == ("editors", "ann", [])

    sent = ann.handoffs.send(asked.run_id, "It is in May.")
    [waiting] = hr.handoffs.list().items
    assert (waiting.question, waiting.note, waiting.status, waiting.run_id) == (MARRIAGE, "It is in May.", "open", None)
    assert waiting.passages == preview.passages and "8 days" in waiting.passages[0].text
    assert hr.handoffs.take(sent.id).taken_by == "hr" and hr.handoffs.waiting() == 1

    for text in ("Eight days.", "Eight days.", "Working days, that is."):
        hr.handoffs.reply(sent.id, text)
    [run] = ann.conversations.get(asked.conversation_id).runs
    assert [each.text for each in run.handoff.replies] == ["Eight days.", "Working days, that is."]
    assert (run.handoff.status, hr.handoffs.waiting(), desk.runs.get(asked.run_id).handoff) == ("answered", 0, None)

    assert hr.handoffs.close(sent.id).status == "closed"
    with pytest.raises(ConflictError, match="closed"):
        hr.handoffs.reply(sent.id, "More.")
    verified = hr.verified_answers.create(waiting.question, waiting.answer[:10], [waiting.passages[0].passage_id])
    assert ann.ask(MARRIAGE).verified.id == verified.id


def test_only_the_asker_and_the_editors_of_its_knowledge_base_see_it(desk, ann, hr):
    desk.knowledge_bases.create("it", access="group-edit", groups=["it"])
    upload(desk, "# IT\n\nThe printer is on the third floor.", "it.md", knowledge_base="it")
    bob, tech = as_user(desk, "bob", groups=["it"]), as_user(desk, "tech", "editor", ["it"])
    run_id = bob.ask("Where is the printer?").run_id
    sent = bob.handoffs.send(run_id)
    assert sent.knowledge_base == "it" and tech.handoffs.get(sent.id).may_answer
    for other in (ann, hr):
        assert other.handoffs.list().items == []
        for attempt in (other.handoffs.get, other.handoffs.take, other.handoffs.close):
            with pytest.raises(NotFoundError):
                attempt(sent.id)
        with pytest.raises(NotFoundError):
            other.handoffs.send(run_id)
    with pytest.raises(ForbiddenError):
        bob.handoffs.reply(sent.id, "I answer myself.")


def test_hr_is_shown_no_passage_that_is_closed_to_them(desk, hr):
    upload(desk, "# Board\n\nDirectors get 20 days of marriage leave.", "board.md", groups="board")
    director = as_user(desk, "dora", groups=["board"])
    sent = director.handoffs.send(director.ask("How much marriage leave do directors get?").run_id)
    assert "20 days" in sent.model_dump_json() and "20 days" not in hr.handoffs.get(sent.id).model_dump_json()
    desk.documents.delete("board.md")
    assert "20 days" not in desk.handoffs.get(sent.id).model_dump_json()


def test_a_follow_up_is_sent_with_the_question_before_it(ann):
    first = ann.ask("How many days of annual leave after 2 years?")
    sent = ann.handoffs.send(ann.ask("And after 4 years?", conversation_id=first.conversation_id).run_id)
    assert "annual leave" in sent.follows


def test_sending_twice_makes_one_and_loses_no_note(ann):
    run_id = ann.ask(UNCOVERED).run_id
    assert ann.handoffs.send(run_id, "Please").id == ann.handoffs.send(run_id, "Please").id
    with pytest.raises(ConflictError, match="sent already"):
        ann.handoffs.send(run_id, "Something else")
    with pytest.raises(TooLargeError):
        ann.handoffs.send(run_id, "x" * 4001)


def test_an_open_one_outlives_its_run_and_shows_its_wait(desk, ann, hr):
    old, ended = (ann.handoffs.send(ann.ask(each).run_id) for each in (UNCOVERED, MARRIAGE))
    hr.handoffs.close(ended.id)
    long_ago = datetime.now(UTC) - timedelta(days=100)
    with desk._database.writing() as connection:
        for table in (tables.runs, tables.handoffs):
            connection.execute(table.update().values(created_at=long_ago))
        connection.execute(tables.handoffs.update().filter_by(id=ended.id).values(ended_at=long_ago))
    new = ann.handoffs.send(ann.ask(UNCOVERED).run_id)
    inbox = hr.handoffs.list().items
    assert [each.id for each in inbox] == [old.id, new.id] and inbox[0].waited_seconds // 86_400 == 100
    with pytest.raises(InvalidInputError, match="empty"):
        hr.handoffs.reply(old.id, " \n")
    desk.users.delete("ann")
    assert hr.handoffs.list().items == []


def test_the_contact_is_shown_wherever_the_desk_cannot_answer(desk, ann, hr):
    hr.knowledge_bases.update("default", contact="HR desk, extension 123 [1]")
    events = events_of(ann.ask_stream(UNCOVERED))
    assert shown_text(events) == events[-1].answer and events[-1].needs_a_person
    assert events[-1].answer.endswith("Whom to ask: HR desk, extension 123 ［1］")
    assert "123" not in ann.ask(MARRIAGE).answer
    with pytest.raises(ForbiddenError):
        hr.knowledge_bases.update("default", contact="Me", description="Mine")
    assert "123" in desk.knowledge_bases.get("default").contact


def test_over_http_and_in_a_chat_client(desk):
    with served(desk, desk.keys.create("root", role="admin").key) as http:
        ann, bob, hr = user(http, "ann"), user(http, "bob"), user(http, "hr", role="editor")
        chat = {"model": "default", "messages": [{"role": "user", "content": UNCOVERED}]}
        reply = http.post("/v1/chat/completions", json=chat, headers=ann).json()
        assert "To send this to a person" in reply["choices"][0]["message"]["content"]
        sent = http.post(f"/v1/runs/{reply['sopdesk']['run_id']}/handoff", headers=ann).json()
        assert (sent["status"], sent["question"], sent["reply"]) == ("open", UNCOVERED, None)
        assert http.get(f"/v1/handoffs/{sent['id']}", headers=bob).status_code == 404
        http.post(f"/v1/handoffs/{sent['id']}/reply", json={"text": "No."}, headers=hr).raise_for_status()
        assert http.get("/v1/handoffs", headers=ann).json()["items"][0]["reply"] == "No."
