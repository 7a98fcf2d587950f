"""The whole loop at the command line."""

from datetime import timedelta

from sopdesk.cli import main
from tests.helpdesk.conftest import HANDBOOK, MARRIAGE, UNCOVERED, upload
from tests.support.commands import in_this_process


def test_from_a_gap_to_a_reviewed_answer(desk, encoders, monkeypatch, capsys, tmp_path):
    run = in_this_process(main, desk.settings.home, encoders, monkeypatch, capsys)
    run("kb", "edit", "default", "--contact", "分機 123")
    asked = run("ask", UNCOVERED)
    assert "分機 123" in asked.out
    sent = run(*asked.err.rpartition("To ask a person: sopdesk ")[2].split(), "--note", "Please", "--json").json
    assert "0 h" in run("handoff", "list").out and "Please" in run("handoff", "show", sent["id"]).out
    assert "answered" in run("handoff", "reply", sent["id"], "No gym.").out
    assert "No gym." in run("run", "show", sent["run_id"]).out
    [gap] = run("gaps", "--json").json["items"]
    assert "Still open" in run("gaps", "retry", gap["id"]).out and "Done" in run("gaps", "done", gap["id"]).out

    passage = run("search", MARRIAGE).out.partition("(passage ")[2].partition(")")[0]
    stored = run("verified", "add", "--question", MARRIAGE, "--answer", "Eight.", "--passage", passage, "--json").json
    assert "Verified by HR" in run("ask", MARRIAGE).out
    upload(desk, HANDBOOK.replace("8 days", "10 days"), effective_from=desk.settings.today() + timedelta(9))
    assert "Now: Full-time staff get 10 days" in run("upcoming").out
    upload(desk, HANDBOOK.replace("8 days", "9 days"), effective_from=desk.settings.today())
    assert "needs_review" in run("verified", "list").out and "Was: " in run("verified", "show", stored["id"]).out
    assert "current" in run("verified", "confirm", stored["id"]).out
    run("verified", "export", tmp_path / "answers.xlsx")
    run("verified", "delete", stored["id"])
    assert "1 added" in run("verified", "import", tmp_path / "answers.xlsx").out

    run("key", "create", "counsellor")
    assert "counsellor" in run("topic", "set", "debt", "--example", "debts", "--person", "counsellor").out
    assert "debt" in run("topic", "list").out and run("topic", "remove", "absent").code == 1
