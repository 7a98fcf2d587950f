"""HR's own view of the gaps, and how one closes."""

import pytest

from sopdesk.errors import ForbiddenError, NotFoundError
from tests.helpdesk.conftest import HANDBOOK, MARRIAGE, UNCOVERED, upload, verify
from tests.support.documents import as_user
from tests.support.stores import on_every_store
from tests.support.waiting import wait_until

GYM = "# Gym\n\nThere is a gym in the building, on the second floor."


def questions(desk, **options):
    return [gap.question for gap in desk.gaps(**options)]


@on_every_store
def test_an_editor_sees_only_what_they_edit_and_may_read(desk, ann, hr):
    upload(desk, "# IT\n\nThe printer is on the third floor.", "it.md", knowledge_base="it")
    upload(desk, "# Board\n\nThe merger is in June.", "board.md", groups="board")
    for question in ("Where is the printer?", "When is the merger?"):
        desk.runs.rate(desk.ask(question).run_id, "down")
    ann.ask(UNCOVERED)
    assert (questions(hr), hr.insights().total.questions, len(desk.gaps())) == ([UNCOVERED], 1, 3)
    assert "ann" not in hr.gaps()[0].model_dump_json().replace("unanswered", "")
    [hidden] = desk.gaps(knowledge_base="it")
    with pytest.raises(NotFoundError):
        hr.gap_report.mark_done(hidden.id)
    with pytest.raises(ForbiddenError):
        ann.gaps()


@on_every_store
def test_it_closes_when_its_asker_would_be_answered_and_opens_again(desk, ann, hr):
    ann.ask(UNCOVERED)
    upload(desk, GYM, "gym.md", groups="board")
    assert questions(hr) == [UNCOVERED]
    desk.documents.set_groups("gym.md", [])
    assert (questions(hr), questions(hr, status="closed")) == ([], [UNCOVERED])
    desk.documents.expire("gym.md")
    assert questions(hr) == [UNCOVERED]


def test_a_server_closes_it_unasked(desk, ann):
    run_id = ann.ask(UNCOVERED).run_id
    upload(desk, GYM, "gym.md")

    def is_closed():
        with desk._database.reading() as connection:
            return connection.exec_driver_sql(f"SELECT gap_status FROM runs WHERE id = '{run_id}'").scalar()

    with desk.working():
        wait_until(is_closed)
    assert is_closed() == "closed"


def test_a_down_rated_answer_must_have_become_another(desk, ann, hr):
    ann.runs.rate(ann.ask(MARRIAGE).run_id, "down")
    upload(desk, HANDBOOK.replace("30 days", "40 days"))
    [gap] = hr.gaps()
    assert hr.gap_report.retry(gap.id).status == "open"
    stored = verify(hr)
    assert hr.gap_report.retry(gap.id).status == "closed"
    hr.verified_answers.delete(stored.id)
    assert questions(hr) == [MARRIAGE]


def test_done_holds_until_it_is_asked_again(desk, ann, hr):
    ann.ask(UNCOVERED)
    done = hr.gap_report.mark_done(hr.gaps()[0].id)
    upload(desk, HANDBOOK.replace("30 days", "40 days"))
    assert (questions(hr), questions(hr, status="done")) == ([], [UNCOVERED])
    assert hr.gap_report.retry(done.id).status == "open"
    hr.gap_report.mark_done(done.id)
    as_user(desk, "bob").ask(UNCOVERED)
    assert [gap.count for gap in hr.gaps()] == [1]


def test_a_follow_up_is_tried_with_the_question_before_it(desk, ann, hr):
    first = ann.ask("How many days of annual leave after 2 years?")
    ann.runs.rate(ann.ask("And after 4 years?", conversation_id=first.conversation_id).run_id, "down")
    assert hr.gap_report.retry(hr.gaps()[0].id).status == "open"
    upload(desk, HANDBOOK.replace("| 14 |", "| 15 |"))
    assert questions(hr) == []
