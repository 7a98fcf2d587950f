import json
import logging
import subprocess
import sys

import pytest

from sopdesk.cli import main
from tests.support.asking import ANSWER, QUESTION, SEARCH, add_tools, tool
from tests.support.fake_models import Reply, call, say


@pytest.fixture
def paid():
    return []


@pytest.fixture
def sopdesk(model_desk, paid, monkeypatch, capsys):
    """sopdesk(*arguments): the exit code and stdout."""

    async def pay(x):
        paid.append(x)

    def open_desk():
        add_tools(desk := model_desk(), tool("pay", pay, has_side_effects=True))
        return desk

    monkeypatch.setattr(logging.getLogger("sopdesk"), "handlers", [])  # the command line adds its own
    for module in ("ask", "run", "gap", "doctor"):
        monkeypatch.setattr(f"sopdesk.cli.{module}.open_desk", open_desk)

    def run(*arguments, terminal=False):
        monkeypatch.setattr("sys.argv", ["sopdesk", *arguments])
        for stream in (sys.stdin, sys.stdout):
            monkeypatch.setattr(stream, "isatty", lambda: terminal)
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    return run


def test_a_terminal_and_a_pipe_get_only_the_checked_answer(sopdesk, fake):
    for terminal in (True, False):
        fake.play(SEARCH, say("您有 99 天。"), ANSWER)
        code, output = sopdesk("ask", QUESTION, terminal=terminal)
        assert code == 0 and "您有 10 天特休。[1]\n\n[1] leave.md" in output
        assert "99 天" not in output


def test_approving_from_a_script(sopdesk, fake, paid):
    fake.play(call("pay", x=5), say("Paid."))
    output = sopdesk("ask", "Pay")[1]
    assert '"x": 5' in output and paid == []
    command = next(line for line in output.splitlines() if "run approve" in line).partition("sopdesk ")[2]
    assert (sopdesk(*command.split()), paid) == ((0, "Paid.\n"), [5])


def test_approving_at_a_terminal(sopdesk, fake, paid, monkeypatch):
    fake.play(call("pay", x=5), say("Paid."))
    monkeypatch.setattr("typer.confirm", lambda text, **_: '"x": 5' in text)
    assert "Paid." in sopdesk("ask", "Pay", terminal=True)[1] and paid == [5]


def test_reading_and_rating_runs(sopdesk, fake, tmp_path):
    fake.play(SEARCH, ANSWER)
    run_id = json.loads(sopdesk("ask", QUESTION, "--json")[1])["run_id"]
    assert run_id in sopdesk("run", "list", "--status", "answered")[1]
    assert sopdesk("run", "rate", run_id, "down", "--comment", "太少")[0] == 0
    shown = sopdesk("run", "show", run_id)[1]
    assert all(part in shown for part in ("tool search_docs", "100 tokens in", "您有 10 天", "Rated down. 太少"))
    assert QUESTION in sopdesk("gaps", "--csv", str(tmp_path / "gaps.csv"))[1]
    assert "太少" in (tmp_path / "gaps.csv").read_text("utf-8-sig")


def test_failures_exit_with_1(sopdesk, fake):
    fake.play(Reply(status=500))
    assert [sopdesk(*arguments)[0] for arguments in (["ask", "Hi"], ["doctor"], ["run", "show", "x"])] == [1, 1, 1]
    fake.play(say("No", ending="refusal"))
    assert sopdesk("ask", "Hi")[0] == 1
    fake.play(SEARCH, say("Found."))
    assert sopdesk("doctor")[0] == 0


def test_search_imports_nothing_of_the_loop(tmp_path):
    script = (
        "import sys, sopdesk.cli, sopdesk; sopdesk.Desk(sys.argv[1]).search('leave');"
        "print({'pydantic_ai', 'prometheus_client', 'jsonschema', 'fastapi', 'torch'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "set()"
