"""Who gets a verified answer, for which question, and for how long."""

from datetime import timedelta

import pytest

from sopdesk.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from tests.helpdesk.conftest import HANDBOOK, MARRIAGE, passage_id, upload, verify
from tests.support.documents import as_user
from tests.support.fake_models import say
from tests.support.stores import on_every_store

SERVICE = "How many days of annual leave do full-time staff get after three years?"


def status(desk):
    return [each.status for each in desk.verified_answers.list().items]


def test_the_same_question_gets_it_and_one_that_looks_alike_does_not(ann, hr):
    marriage, service = verify(hr), verify(hr, SERVICE, "Fourteen.", "3 to 5 years")
    answer = ann.ask(MARRIAGE)
    assert answer.answer == f"Verified by HR on {marriage.verified_on}:\n\nEight days, all paid. [1]"
    assert answer.is_sure and answer.citations[0].quote == "Full-time staff get 8 days of paid marriage leave."
    assert ann.runs.get(answer.run_id).verified == answer.verified
    same = {
        "How long is my marriage leave?": marriage,
        "我可以請幾天婚假？": marriage,
        "After 3 years, how many annual leave days do full-time staff get?": service,
    }
    assert {question: getattr(ann.ask(question).verified, "id", None) for question in same} == {
        q: v.id for q, v in same.items()
    }
    near = [
        MARRIAGE.replace("marriage", "sick"),
        "我可以請幾天病假？",
        "How do I apply for marriage leave?",
        SERVICE.replace("three", "five"),
        SERVICE.replace("after", "with under"),
        SERVICE.replace("full", "part"),
    ]
    assert [question for question in near if ann.ask(question).verified] == []


def test_no_model_is_asked_and_an_agent_keeps_to_its_knowledge_bases(open_company, fake):
    verify(desk := open_company(**fake.settings("openai-compatible")))
    desk.knowledge_bases.create("it")
    desk.agents.create("front", tools=[], collaborators=["default"])
    desk.agents.create("tech", tools=[{"name": "search_docs", "settings": {"knowledge_bases": ["it"]}}])
    fake.play(say("[not_found]"))
    assert desk.ask(MARRIAGE).verified and desk.ask(MARRIAGE, agent="front", agent_version="draft").verified
    assert not fake.requests
    assert not desk.ask(MARRIAGE, agent="tech", agent_version="draft").verified
    assert not desk.ask(MARRIAGE, knowledge_bases="it").verified


def test_with_no_entailer_only_the_very_words_get_it(open_company, monkeypatch):
    verify(desk := open_company())
    monkeypatch.setattr(type(desk._encoders), "entailer", None)
    assert desk.ask(MARRIAGE.upper()).verified and not desk.ask("How long is my marriage leave?").verified


def test_it_is_only_for_those_who_may_read_all_its_passages(desk, ann, hr):
    general = verify(desk)
    upload(desk, "# Board\n\nDirectors get a further week.", "board.md", groups="board")
    ids = [passage_id(desk, words) for words in ("marriage leave", "further week")]
    secret = desk.verified_answers.create(MARRIAGE, "Eight days and a week.", ids)
    assert as_user(desk, "dora", groups=["board"]).ask(MARRIAGE).verified.id == secret.id
    assert ann.ask(MARRIAGE).verified.id == general.id and general.id in secret.warnings[0]
    with pytest.raises(NotFoundError):
        hr.verified_answers.create("Who gets more?", "Directors.", ids[1:])
    assert [each.id for each in hr.verified_answers.list().items] == [general.id]
    desk.documents.delete("board.md")
    assert b"week" not in hr.verified_answers.export() and b"week" in desk.verified_answers.export()
    with pytest.raises(ForbiddenError):
        ann.verified_answers.list()


@on_every_store
def test_it_lapses_with_its_text_and_is_confirmed(desk, ann, hr):
    stored = verify(hr)
    upload(desk, HANDBOOK.replace("8 days", "18 days"))
    [lapsed] = hr.verified_answers.list(status="needs_review").items
    [passage] = lapsed.passages
    assert (passage.state, " 8 days" in passage.text, "18 days" in passage.now.text) == ("changed", True, True)
    assert not ann.ask(MARRIAGE).verified
    assert hr.verified_answers.update(stored.id, answer="Eighteen days.").status == "needs_review"
    assert hr.verified_answers.confirm(stored.id).status == "current"
    assert "Eighteen days." in ann.ask(MARRIAGE).answer


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ("30 days", "40 days", True),
        ("## 1. Marriage", "## 1. Scope\n\nThis is for everyone.\n\n## 2. Marriage", True),
        ("# Staff handbook", "# Staff handbook 2027", True),
        ("paid marriage leave.\n", "paid marriage leave.\n\nThis does not apply during probation.\n", False),
        ("Full-time staff", "After a year, Full-time staff", False),
        ("1. Marriage leave", "1. Marriage leave of managers", False),
    ],
)
def test_which_edits_it_survives(desk, old, new, holds):
    verify(desk)
    upload(desk, HANDBOOK.replace(old, new))
    assert (status(desk), bool(desk.ask(MARRIAGE).verified)) == (["current" if holds else "needs_review"], holds)


def test_in_a_long_table_it_rests_on_its_rows_and_their_header(desk):
    table = "# Rates\n\n| Site | Meals |\n| --- | --- |\n" + "".join(f"| Site S{n:03} | {n} |\n" for n in range(400))
    upload(desk, table, "rates.md")
    verify(desk, "What is the meal rate at S200?", "200.", "S200")
    for old, new, expected in (("| 399 |", "| 9 |", "current"), ("Meals", "Hotels", "needs_review")):
        upload(desk, table.replace(old, new), "rates.md")
        assert status(desk) == [expected]


def test_it_survives_a_reindex_an_undo_and_a_backup(desk, make_desk, tmp_path):
    stored = verify(desk)
    upload(desk, HANDBOOK.replace("8 days", "9 days"))
    desk.documents.undo("handbook.md")
    make_desk(chunk_tokens=32, chunk_overlap=4).knowledge_bases.reindex("default")
    desk.upkeep.backup(tmp_path / "backup")
    (restored := make_desk(tmp_path / "other")).upkeep.restore(tmp_path / "backup")
    assert restored.ask(MARRIAGE).verified.id == stored.id


def test_it_survives_a_change_of_embedder(desk, make_desk):
    verify(desk)
    other = make_desk(embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    other.knowledge_bases.reindex("default")
    assert other.ask(MARRIAGE).verified


def test_expiry_and_deletion(desk, ann):
    stored, today = verify(desk), desk.settings.today()
    run_id = ann.ask(MARRIAGE).run_id
    upload(desk, HANDBOOK.replace("8 days", "9 days"), "new.md", effective_from=today, supersedes="handbook.md")
    [passage] = desk.verified_answers.get(stored.id).passages
    assert (passage.state, passage.now.document) == ("expired", "new.md") and not ann.ask(MARRIAGE).verified
    desk.documents.delete("handbook.md")
    [passage] = desk.verified_answers.get(stored.id).passages
    assert (passage.state, passage.text, ann.runs.get(run_id).answer) == ("deleted", "", "")
    with pytest.raises(ConflictError, match="Choose other passages"):
        desk.verified_answers.confirm(stored.id)
    assert desk.verified_answers.update(stored.id, passage_ids=[passage_id(desk, "9 days")]).status == "current"


def test_erasing_an_edition_erases_the_old_text(desk):
    stored = verify(desk)
    upload(desk, HANDBOOK.replace("8 days", "9 days"))
    assert "8 days" in desk.verified_answers.get(stored.id).passages[0].text
    desk.documents.delete("handbook.md", edition=1)
    assert desk.verified_answers.get(stored.id).passages[0].text == ""


@on_every_store
def test_hr_sees_what_an_edition_will_change_and_prepares_for_it(desk, ann, hr):
    present, soon = verify(hr), desk.settings.today() + timedelta(30)
    verify(hr, "Who decides on harassment?", "The committee.", "grievance")
    sick = "How many days of sick leave are there?"
    for question in (sick, sick, "How many days of annual leave after 2 years?"):
        ann.ask(question)
    assert hr.upcoming().on is None
    upload(desk, HANDBOOK.replace("8 days", "9 days").replace("30 days", "40 days"), effective_from=soon)

    upcoming = hr.upcoming()
    assert (upcoming.on, upcoming.documents, upcoming.questions_tried) == (soon, ["handbook.md"], 2)
    assert [(each.id, "9 days" in each.passages[0].now.text) for each in upcoming.lapsing] == [(present.id, True)]
    assert [(c.question, c.count, "30" in c.today.text, "40" in c.then.text) for c in upcoming.changed] == [
        (sick, 2, True, True)
    ]

    assert not ann.ask(MARRIAGE, as_of=soon).verified
    coming = verify(hr, answer="Nine days.", as_of=soon)
    assert (coming.status, coming.holds_from, coming.warnings) == ("current", soon, [])
    assert [ann.ask(MARRIAGE, as_of=day).verified.id for day in (None, soon)] == [present.id, coming.id]
    with pytest.raises(InvalidInputError, match="never in force on the same day"):
        hr.verified_answers.create("Q?", "A.", [passage_id(hr, "8 days"), passage_id(hr, "9 days", as_of=soon)])


@pytest.mark.parametrize(
    ("questions", "answer", "ids", "error"),
    [
        ([" "], "A.", None, "1 to 20 questions"),
        (["Q?"], "", None, "answer is empty"),
        (["Q?"], "A.", [], "1 to 10 passages"),
        (["Q?"], "A.", ["1:0-99999"], "no passage"),
        (["Q?"], "A.", ["what"], "no passage"),
    ],
)
def test_bad_input(desk, questions, answer, ids, error):
    with pytest.raises((InvalidInputError, NotFoundError), match=error):
        desk.verified_answers.create(questions, answer, [passage_id(desk, "8 days")] if ids is None else ids)


def test_the_later_answer_wins_from_its_own_day(desk):
    soon = desk.settings.today() + timedelta(30)
    verify(desk)
    later = verify(desk, MARRIAGE.lower().rstrip("?"), "Eight.")
    upload(desk, HANDBOOK.replace("30 days", "40 days"), effective_from=soon)
    coming = verify(desk, answer="Still eight.", as_of=soon)
    assert [desk.ask(MARRIAGE, as_of=day).verified.id for day in (None, soon)] == [later.id, coming.id]


def test_a_follow_up_that_names_no_subject_does_not_get_it(desk):
    verify(desk, ["How many days do I get?", MARRIAGE])
    asking = {"conversation_id": desk.ask("Tell me about sick leave").conversation_id}
    assert not desk.ask("How many days do I get?", **asking).verified and desk.ask(MARRIAGE, **asking).verified


def test_a_sign_in_a_heading_counts(desk):
    upload(desk, text := HANDBOOK.replace("1. Marriage leave", "Marriage, service ≥ 3 years"))
    verify(desk)
    upload(desk, text.replace("≥", "≤"))
    assert status(desk) == ["needs_review"]
