"""A deletion takes only the deleted text out of past answers."""

import pytest

from sopdesk import Upload
from tests.support.asking import ANSWER, LEAVE, QUESTION, SEARCH, cite, codes
from tests.support.documents import as_user
from tests.support.fake_models import say
from tests.support.stores import on_every_store

NEARBY = Upload("memo.md", "# 特別休假備忘\n\n桑吉巴辦事處的特別休假單請交給櫃檯人員保管。".encode())
either_answerer = pytest.mark.parametrize("model", [{}, {"model": "quoting"}], ids=["written", "quoted"])


def retrieved(run):
    return {passage["document"] for step in run.steps for passage in step.result.data["passages"]}


@either_answerer
def test_deleting_a_future_edition_leaves_the_answer(model_desk, fake, model):
    desk = model_desk(**model)
    desk.ingest(Upload("leave.md", LEAVE.replace("十日", "十二日").encode()), effective_from="2090-01-01")
    fake.play(SEARCH, ANSWER)
    answer = desk.ask(QUESTION)
    desk.documents.delete("leave.md", edition=2)
    run = desk.runs.get(answer.run_id)
    assert (run.answer, run.citations, run.steps) == (answer.answer, answer.citations, answer.steps)

    desk.ingest(Upload("leave.md", b"Leave is gone."), effective_from="2090-01-01")
    desk.documents.delete("leave.md", edition=1)
    assert "十日" not in desk.runs.get(answer.run_id).model_dump_json()


@on_every_store
@either_answerer
@pytest.mark.parametrize("is_deleted", [True, False], ids=["deleted", "narrowed"])
def test_a_document_that_was_only_retrieved_goes_alone(model_desk, fake, model, is_deleted):
    desk = model_desk(**model)
    desk.ingest(NEARBY)
    amy = as_user(desk, "amy")
    fake.play(SEARCH, ANSWER)
    answer = amy.ask(QUESTION)
    assert "memo.md" in retrieved(answer)
    desk.documents.delete("memo.md") if is_deleted else desk.documents.set_groups("memo.md", ["hr"])
    run = amy.runs.get(answer.run_id)
    assert (run.answer, run.citations, codes(run)) == (answer.answer, answer.citations, codes(answer))
    assert "leave.md" in retrieved(run) and not [word for word in ("桑吉巴", "memo") if word in run.model_dump_json()]

    desk.documents.delete("leave.md")
    assert (amy.runs.get(answer.run_id).answer, codes(amy.runs.get(answer.run_id))) == ("", ["trace_removed"])


def test_words_that_a_model_repeated_without_citing_go_too(model_desk, fake):
    desk = model_desk()
    desk.ingest(NEARBY)
    fake.play(SEARCH, cite("您有 10 天特休。[{n}] 如有疑問，桑吉巴辦事處的特別休假單請交給櫃檯。"), say("桑吉巴。"))
    first = desk.ask(QUESTION)
    second = desk.ask("謝謝", conversation_id=first.conversation_id)
    assert "桑吉巴" in first.answer and "桑吉巴" in second.answer
    desk.documents.delete("memo.md")
    assert [desk.runs.get(each.run_id).answer for each in (first, second)] == ["", ""]


def test_a_quoted_answer_loses_only_the_deleted_documents_quote(desk):
    desk.ingest([Upload(f"{town}.txt", f"The {town} office opens at nine.".encode()) for town in ("Alba", "Brno")])
    answer = desk.ask("When does the office open?")
    assert {citation.document for citation in answer.citations} == {"Alba.txt", "Brno.txt"}
    desk.documents.delete("Alba.txt")
    run = desk.runs.get(answer.run_id)
    assert "Brno office" in run.answer and "Alba" not in run.model_dump_json() and "quote_removed" in codes(run)
