"""At a terminal a risky change is a question. In a script it goes ahead, with a warning."""

import io
import logging

import pytest

from sopdesk.cli import main
from tests.support.commands import in_this_process
from tests.support.documents import write


@pytest.fixture
def sopdesk(tmp_path, encoders, monkeypatch, capsys):
    """sopdesk(*arguments, typed="y"): with `typed`, at a terminal."""
    monkeypatch.setattr(logging.getLogger("sopdesk"), "handlers", [])  # the command line adds its own
    run = in_this_process(main, tmp_path / "home", encoders, monkeypatch, capsys)

    def typing(*arguments, typed=None):
        keyboard = io.StringIO(f"{typed}\n")
        keyboard.isatty = lambda: typed is not None
        monkeypatch.setattr("sys.stdin", keyboard)
        return run(*arguments)

    return typing


def test_a_second_key_with_other_groups(sopdesk):
    sopdesk("key", "create", "amy", "--group", "hr")
    declined = sopdesk("key", "create", "amy", "--group", "staff", typed="n")
    assert (declined.code, "sopdesk_" in declined.out) == (1, False) and "from member (hr)" in declined.err
    assert sopdesk("user", "list", "--json").json["items"][0]["groups"] == ["hr"]
    assert sopdesk("key", "create", "amy", "--group", "staff", typed="y").code == 0
    for options in ({}, {"typed": "n"}):
        group = f"team{len(options)}"
        done = sopdesk("key", "create", "amy", "--group", group * 2 if options else group, "--yes", **options)
        assert (done.code, done.out.startswith("sopdesk_"), "Warning: amy exists" in done.err) == (0, True, True)


def test_overwrite_undo_and_delete(sopdesk, tmp_path):
    for text in ("Leave is 7 days.", "Leave is the menu."):
        done = sopdesk("ingest", write(tmp_path / "docs", {"leave.txt": text}), "--effective-from", "2024-01-01")
    assert "sopdesk doc undo" in done.err
    assert sopdesk("doc", "undo", "leave.txt").code == 0
    assert "Leave is 7 days." in sopdesk("ask", "How long is leave?").out
    declined = sopdesk("doc", "delete", "leave.txt", typed="n")
    assert "This erases leave.txt for good" in declined.err and "lose their quotes of it: 1" in declined.err
    assert "leave.txt" in sopdesk("doc", "list", "--search", "LEAVE").out
    assert sopdesk("doc", "delete", "leave.txt").err == ""


def test_an_empty_database_file_is_refused_until_it_is_restored(sopdesk, tmp_path):
    sopdesk("key", "create", "amy")
    sopdesk("backup", backup := tmp_path / "backup")
    (database := tmp_path / "home" / "sopdesk.db").write_bytes(b"")
    (tmp_path / "not-a-backup").write_text("Hello")
    for command in (["key", "list"], ["restore", tmp_path / "not-a-backup"], ["serve"]):
        refused = sopdesk(*command)
        assert (refused.code, database.stat().st_size) == (1, 0)
    assert "sopdesk restore" in refused.err
    assert sopdesk("restore", backup).code == 0
    assert "amy" in sopdesk("key", "list").out
