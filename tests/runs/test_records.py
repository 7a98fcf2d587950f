import csv
import io

import pytest

from sopdesk.errors import ConflictError, ForbiddenError, NotFoundError
from sopdesk.runs.gaps import as_csv
from tests.support.asking import ANSWER, QUESTION, SEARCH, add_tools, codes, tool
from tests.support.fake_models import call, say
from tests.support.stores import on_every_store
from tests.support.waiting import wait_until


def sql(desk, statement):
    with desk._database.writing() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


@on_every_store
def test_a_run_is_stored_whole(model_desk, fake):
    fake.play(SEARCH, ANSWER)
    answer = model_desk().ask(QUESTION)
    run = model_desk().runs.get(answer.run_id)
    assert dict(run).items() >= dict(answer).items()
    assert (run.question, [turn.input_tokens for turn in run.turns]) == (QUESTION, [100, 100])
    assert run.duration_ms >= run.steps[0].duration_ms > 0


@on_every_store
def test_only_admins_read_other_peoples_runs_and_never_see_whose(model_desk):
    admin = model_desk()
    amy = admin.with_key(admin.keys.create("amy-chen").key)
    editor = admin.with_key(admin.keys.create("ed", role="editor").key)
    run_id = amy.ask("Hi").run_id

    assert [run.run_id for run in amy.runs.list().items] == [run_id] and editor.runs.list().items == []
    assert "amy-chen" not in admin.runs.get(run_id).model_dump_json() + admin.runs.list().model_dump_json()
    for refused in (lambda: editor.runs.get(run_id), lambda: admin.runs.rate(run_id, "up")):
        with pytest.raises(NotFoundError):
            refused()
    with pytest.raises(ForbiddenError):
        amy.gaps()


def test_old_runs_are_hidden_and_then_deleted(model_desk):
    desk = model_desk(run_retention_days=7)
    old = desk.ask("Old")
    sql(desk, "UPDATE runs SET created_at = datetime('now', '-8 days')")
    assert desk.runs.list().items == []
    with pytest.raises(NotFoundError):
        desk.ask("And?", conversation_id=old.conversation_id)
    desk.ask("New")
    assert sql(desk, "SELECT question FROM runs") == [("New",)]
    assert sql(desk, "SELECT count(*) FROM conversations UNION ALL SELECT count(*) FROM run_traces") == [(1,), (1,)]


@on_every_store
def test_deleting_a_document_removes_its_text_from_traces(model_desk, fake):
    desk = model_desk()
    add_tools(desk, tool("pay", pytest.fail, has_side_effects=True))
    fake.play(SEARCH, ANSWER, SEARCH, ANSWER, SEARCH, call("pay"), say("Hello."))
    first = desk.ask(QUESTION)
    desk.ask("確定嗎？", conversation_id=first.conversation_id)
    waiting, greeting = desk.ask(QUESTION), desk.ask("Hi")
    desk.documents.delete("leave.md")

    assert sql(desk, "SELECT run_id FROM run_traces") == [(greeting.run_id,)]
    run = desk.runs.get(first.run_id)
    assert (run.status, run.answer, run.steps, codes(run)) == ("answered", "", [], ["trace_removed"])
    with pytest.raises(ConflictError, match="deleted"):
        desk.decide(waiting.run_id, waiting.pending_approvals[0].id, approve=True)


def test_a_document_deleted_during_a_run_leaves_no_trace(model_desk, fake):
    desk = model_desk()
    fake.play(SEARCH, lambda asked: desk.documents.delete("leave.md") and ANSWER(asked))
    assert codes(desk.runs.get(desk.ask(QUESTION).run_id)) == ["trace_removed"]


@on_every_store
def test_the_gap_report_groups_by_meaning(model_desk, fake):
    desk = model_desk()
    assert desk.gaps() == []
    fake.play(say("[not_found] Ask HR."))
    pets = ["可以帶狗來上班嗎？", "可以帶狗來上班嗎？", "能不能带狗上班", "Can I bring my dog to work?"]
    for question in ["公司有停車位嗎？", *pets, "=1+1"]:
        desk.ask(question)
    fake.play(say("Yes."))
    desk.runs.rate(desk.ask("公司有沒有停車位").run_id, "down", "@wrong")
    desk.runs.rate(desk.ask("Hello").run_id, "up")

    dogs, parking, _ = gaps = desk.gaps()
    assert (dogs.question, dogs.count, set(dogs.other_wordings)) == (pets[0], 4, set(pets[2:]))
    assert (parking.count, parking.unanswered, parking.rated_down, parking.comments) == (2, 2, 1, ["@wrong"])
    rows = list(csv.DictReader(io.StringIO(as_csv(gaps).decode("utf-8-sig"))))
    assert (rows[0]["question"], rows[1]["comments"], rows[2]["question"]) == (pets[0], "'@wrong", "'=1+1")


def test_the_gap_report_embeds_each_question_once_even_across_a_restart(model_desk, encoders, monkeypatch):
    desk = model_desk(model="quoting")
    for question in ("Is parking free?", "Is the parking free?", "Who painted the ceiling?"):
        desk.ask(question)
    with desk.working():
        wait_until(lambda: len(sql(desk, "SELECT run_id FROM question_vectors")) == 3)
    embedded, embed = [], encoders.embedder.embed_queries
    monkeypatch.setattr(encoders.embedder, "embed_queries", lambda texts: embedded.extend(texts) or embed(texts))
    assert [gap.count for gap in model_desk().gaps()] == [2, 1]
    assert not [text for text in embedded if "parking" in text or "ceiling" in text]
