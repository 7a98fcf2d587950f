"""A sure answer, an unsure one or none; and what decides between them."""

import csv

import pytest

from sopdesk import Upload
from sopdesk.answering.phrases import phrases_for
from sopdesk.retrieval.spelling import respelled
from sopdesk.runs.gaps import as_csv
from tests.support.asking import codes
from tests.support.fake_models import call, say

MARRIAGE = "婚假有幾天？"


def test_a_plain_question_gets_a_sure_answer(handbook):
    answer = handbook.ask(MARRIAGE)
    assert answer.is_sure and answer.confidence > 0.8
    assert handbook.runs.get(answer.run_id).confidence == answer.confidence == handbook.search(MARRIAGE).confidence


def test_not_found_quotes_nothing(handbook):
    answer = handbook.ask("What is the capital of Peru?")
    assert (answer.status, answer.citations, answer.warnings) == ("not_found", [], []) and answer.confidence < 0.2


@pytest.mark.parametrize("question", [MARRIAGE, "结婚可以休几天？", "How many days can I work remotely?"])
def test_a_cautious_desk_says_that_it_is_unsure_in_the_askers_language(make_handbook_desk, question):
    desk = make_handbook_desk(sure_from=1)
    answer = desk.ask(question)
    assert (answer.status, codes(answer), answer.is_sure) == ("answered", ["unsure"], False) and answer.citations
    assert answer.answer.startswith(phrases_for(question).unsure) and answer.warnings[0].message in answer.answer

    [gap] = desk.gaps()
    assert (gap.question, gap.unanswered, gap.unsure, desk.insights().total.unsure) == (question, 1, 1, 1)
    assert next(csv.DictReader(as_csv([gap]).decode().splitlines()))["unsure"] == "1"


def test_an_agent_has_its_own_caution_and_a_front_desk_passes_the_doubt_on(make_handbook_desk):
    desk = make_handbook_desk()
    desk.agents.create("careful", tools=[{"name": "search_docs", "settings": {"sure_from": 1}}])
    desk.agents.publish("careful")
    for name, others in {"front": ["careful"], "both": ["careful", "default"]}.items():
        desk.agents.create(name, tools=[], collaborators=others)
        desk.agents.publish(name)

    own, relayed, best = (desk.ask(MARRIAGE, agent=name) for name in ("careful", "front", "both"))
    assert codes(own) == codes(relayed) == ["unsure"] and relayed.confidence == own.confidence
    assert best.is_sure and best.citations[0].quote == relayed.citations[0].quote


def test_a_language_model_cannot_hide_a_collaborators_doubt(model_desk, fake):
    desk = model_desk(sure_from=1)
    desk.models.set("plain", "quoting")
    desk.agents.create("careful", model="plain")
    desk.agents.publish("careful")
    desk.agents.create("front", tools=[], collaborators=["careful"])
    desk.agents.publish("front")
    fake.play(call("ask_careful", question="特別休假有幾天？"), say("請見規定。[1]"))
    assert "unsure" in codes(desk.ask("特別休假有幾天？", agent="front"))


def test_a_glossary_term_carries_through_to_the_answer_and_its_confidence(make_handbook_desk):
    desk = make_handbook_desk()
    assert not desk.ask("紅線日有幾天？").is_sure
    desk.glossary.set("紅線日", ["婚假"])
    answer, plain = desk.ask("紅線日有幾天？"), desk.ask(MARRIAGE)
    assert answer.is_sure and answer.citations[0].quote == plain.citations[0].quote


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("riembursement for a monitor", "reimbursement for a monitor"),
        ("my pasword", "my password"),
        ("dress rules", None),
    ],
)
def test_a_slip_is_mended_and_a_real_word_is_not(encoders, typed, meant):
    texts = ["Reimbursement needs a password. Press the drew button, dross aside."]
    assert respelled(typed, texts, encoders.embedder) == (meant or typed)


@pytest.mark.parametrize("settings", [{"rerank": False}, {"mode": "keyword"}, {"mode": "semantic"}, {"top_k": 1}])
def test_an_agent_with_another_kind_of_search_still_knows_how_sure_it_is(make_handbook_desk, settings):
    desk = make_handbook_desk()
    desk.agents.create("other", tools=[{"name": "search_docs", "settings": settings}])
    desk.agents.publish("other")
    answer = desk.ask(MARRIAGE, agent="other")
    assert answer.is_sure and "婚假" in answer.citations[0].quote
    assert not desk.ask("What is the capital of Peru?", agent="other").is_sure


def test_one_short_document_is_enough_for_a_sure_answer(desk):
    desk.ingest(Upload("婚假.txt", "員工婚假八日，工資照給。".encode()))
    assert desk.ask(MARRIAGE).is_sure and not desk.ask("加班費怎麼算？").is_sure
