import json

import pytest

from sopdesk.cli import main
from sopdesk.errors import InvalidInputError
from sopdesk.evaluation.questions import Question, read_questions
from sopdesk.evaluation.scoring import evaluate, holds_evidence
from tests.conftest import HANDBOOK
from tests.support.commands import in_this_process
from tests.support.documents import write


def test_quality_floor_on_the_sample_handbook(handbook):
    questions = read_questions(HANDBOOK.parent / "questions.jsonl")
    scores = evaluate(handbook, questions, ["reranked"]).modes["reranked"].overall
    assert scores.hit_at_1 >= 0.85 and scores.hit_at_5 >= 0.95
    assert scores.declined_answerable <= 0.1 and scores.declined_unanswerable >= 0.3


def test_sure_answers_on_the_sample_handbook_are_right(handbook):
    questions = read_questions(HANDBOOK.parent / "questions.jsonl")
    scores = evaluate(handbook, questions, ["answers"]).modes["answers"].overall
    assert scores.precision >= 0.9 and scores.sure_and_right >= 0.7 and scores.held_back >= 0.8


def test_only_the_start_of_a_passage_counts():
    question = Question(id="1", question="?", evidence=["ten days"])
    assert holds_evidence(question, "TEN, days") and not holds_evidence(question, "x" * 1500 + "ten days")


@pytest.mark.parametrize(
    "saved",
    [
        '{"question": "婚假幾天？", "evidence": ["八日", "工資照給"]}\r\n\r\n'
        '{"question": "停車？", "evidence": []}'.encode("utf-8-sig"),
        json.dumps(
            [{"question": "婚假幾天？", "evidence": ["八日", "工資照給"]}, {"question": "停車？", "evidence": None}],
            indent=1,
        ).encode(),
        'question,evidence\n婚假幾天？,"八日\n工資照給"\n停車？,\n'.encode("cp950"),
        '測試題目;\n\n問題;依據\n婚假幾天？;"八日\n工資照給"\n;\n停車？\n'.encode("utf-16"),
    ],
)
def test_question_files_as_people_save_them(tmp_path, saved):
    questions = read_questions(write(tmp_path, {"q": saved}) / "q")
    assert [(q.question, q.evidence) for q in questions] == [("婚假幾天？", ["八日", "工資照給"]), ("停車？", [])]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ('{"question": "a", "evidence": []}\n{"question": ', "Line 2 is not valid JSON"),
        ('{"question": "a"}', "Line 1, evidence"),
        ('{"question": "a", "evidence": ["。"]}', "every passage"),
        ("question,evidence\nWho, me?,yes\n", "Line 2.*more cells"),
        ("query,answer\na,b\n", "columns question and evidence"),
        ("question,evidence\n", "0 questions"),
    ],
)
def test_a_bad_question_file_names_the_fault(tmp_path, saved, message):
    with pytest.raises(InvalidInputError, match=message):
        read_questions(write(tmp_path, {"q": saved}) / "q")


def test_the_command_scores_lists_misses_and_fails_under(desk, tmp_path, encoders, monkeypatch, capsys):
    desk.ingest(write(tmp_path / "docs", {"leave.md": "# Leave\n\nWedding leave is eight days."}))
    rows = "id,kind,question,evidence,answer\nq1,plain,How long is wedding leave?,eight days,8 days\n"
    rows += "q2,odd,Leave pay?,in full,\n"
    file = write(tmp_path, {"q.csv": rows}) / "q.csv"
    run = in_this_process(main, desk.settings.home, encoders, monkeypatch, capsys)

    passed = run("eval", file, "--answers", "--fail-under", "0.5", "--json")
    modes = passed.json["modes"]
    assert not passed.code and list(modes) == ["keyword", "semantic", "hybrid", "reranked", "answers"]
    assert (modes["reranked"]["overall"]["mrr"], modes["reranked"]["by_kind"]["plain"]["hit_at_1"]) == (0.5, 1)
    assert modes["answers"]["overall"]["figures_agree"] == 1
    assert (desk.runs.list().items, desk.gaps()) == ([], [])

    assert (modes["answers"]["overall"]["shown"], modes["answers"]["by_kind"]["plain"]["precision"]) == (0.5, 1)
    assert "HELD BACK" in run("eval", file).out

    failed = run("eval", file, "--mode", "keyword", "--fail-under", "0.9")
    assert failed.code == 1 and "q2: Leave pay?" in failed.out and "under 0.9" in failed.err
    assert "keyword 0." in run("search", "wedding", "--explain").out
