import pytest

from sopdesk.cli import main
from tests.conftest import HANDBOOK
from tests.support.commands import in_this_process
from tests.support.documents import groups, write
from tests.support.web import running_site


@pytest.fixture
def sopdesk(tmp_path, encoders, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return in_this_process(main, tmp_path / "home", encoders, monkeypatch, capsys)


def error_of(finished):
    assert (finished.code, finished.out) == (1, "")
    assert "Traceback" not in finished.err
    return finished.err


def test_ingest_shows_progress_names_the_bad_file_and_takes_the_rest(sopdesk, tmp_path):
    write(tmp_path / "docs", {"bad.pdf": b"%PDF-1.7\n", "good.txt": "Leave is paid."})
    done = sopdesk("ingest", "docs", "--kb", "hr")
    assert (done.code, done.out) == (1, "Knowledge base 'hr': 1 added, 1 failed.\n")
    assert all(said in done.err for said in ("[2/2] good.txt", "Failed bad.pdf: ", "'hr' is private"))
    (tmp_path / "docs/bad.pdf").unlink()
    again = sopdesk("ingest", "docs", "--kb", "hr", "--json")
    assert (again.code, again.json["counts"]["unchanged"]) == (0, 1)


def test_documents_their_groups_and_their_history(sopdesk, desk, tmp_path):
    write(tmp_path / "docs", {"leave.txt": "Leave is 7 days.", "old.txt": "Old."})
    sopdesk("ingest", "docs", "--group", "hr", "--source", "share")
    write(tmp_path / "docs", {"leave.txt": "Leave is 10 days."}).joinpath("old.txt").unlink()
    assert "Removed old.txt" in sopdesk("ingest", "docs", "--prune", "--effective-from", "2024-01-01").err
    listed = sopdesk("doc", "list").out.splitlines()[1].split()[1:]
    assert listed == ["default", "leave.txt", "2", "-", "hr", "share", "-"]
    assert sopdesk("doc", "show", "leave.txt").out == "Leave is 10 days.\n"
    history = sopdesk("doc", "history", "leave.txt", "--json").json["items"]
    assert [edition["effective_until"] for edition in history] == ["2024-01-01", None]
    [then] = sopdesk("search", "leave", "--no-rerank", "--as-of", "2023-01-01", "--json").json["passages"]
    assert then["text"] == "Leave is 7 days."
    sopdesk("ingest", "docs", "--no-groups")
    assert groups(desk) == {"leave.txt": []}
    assert sopdesk("doc", "delete", "leave.txt").code == 0
    assert "sopdesk doc list" in error_of(sopdesk("doc", "show", "leave.txt"))


def test_knowledge_bases(sopdesk):
    assert sopdesk("kb", "create", "hr", "--group", "hr", "--json").json["access"] == "group-read"
    assert sopdesk("kb", "edit", "hr", "--access", "open", "--json").json["groups"] == []
    assert "granite" in sopdesk("kb", "reindex", "hr").out
    assert "open" in sopdesk("kb", "show", "hr").out
    assert sopdesk("kb", "delete", "hr").code == 0
    assert [base["name"] for base in sopdesk("kb", "list", "--json").json["items"]] == ["default"]


def test_keys(sopdesk, desk):
    [key] = sopdesk("key", "create", "ann", "--role", "editor", "--group", "hr").out.splitlines()
    assert desk.with_key(key).caller.groups == ("hr",)
    assert "role editor; groups: hr" in sopdesk("key", "create", "ann").err
    assert sopdesk("user", "edit", "ann", "--no-groups").out == "ann has the role editor; groups: none.\n"
    assert key not in sopdesk("key", "list").out
    for listed in sopdesk("key", "list", "--json").json["items"]:
        assert sopdesk("key", "revoke", listed["id"]).code == 0
    assert desk.keys.list().items == []


def test_glossary(sopdesk):
    sopdesk("glossary", "set", "年假", "特別休假", "特休")
    assert sopdesk("glossary", "list", "--json").json["items"] == [{"term": "年假", "means": ["特別休假", "特休"]}]
    assert sopdesk("glossary", "remove", "年假").code == 0
    assert "no term" in error_of(sopdesk("glossary", "remove", "年假"))


def test_parse_prints_markdown_and_stores_nothing(sopdesk, tmp_path):
    assert sopdesk("parse", HANDBOOK / "請假辦法.docx").out.startswith("# 請假辦法\n")
    assert "missing.pdf" in error_of(sopdesk("parse", "missing.pdf"))
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    "line",
    [
        "nonsense",
        "ingest",
        "ingest a --effective-from tomorrow",
        "ingest a --group hr --no-groups",
        "search a --mode fuzzy",
        "key create ann --role boss",
    ],
)
def test_wrong_usage_exits_with_2(sopdesk, line):
    done = sopdesk(*line.split())
    assert (done.code, done.out) == (2, "")


@pytest.mark.parametrize("command", ["search", "ask"])
def test_bad_questions_get_a_clear_message(sopdesk, command):
    assert "is empty" in error_of(sopdesk(command, " "))
    assert "Shorten it" in error_of(sopdesk(command, "a" * 5000))
    assert "no knowledge base named 'typo'" in error_of(sopdesk(command, "leave", "--kb", "typo"))
    on_nothing = sopdesk(command, "How long is leave?")
    assert "sopdesk ingest" in on_nothing.out + on_nothing.err


def test_a_model_that_is_not_there_gets_a_clear_message(sopdesk, monkeypatch):
    with running_site() as site:
        site.RequestHandlerClass = lambda *_: None  # it hangs up on everyone
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("SOPDESK_MODEL", "openai-compatible:any")
        monkeypatch.setenv("SOPDESK_MODEL_URL", site.url)
        assert site.url in error_of(sopdesk("ask", "How long is leave?"))


def test_a_traceback_needs_debug(sopdesk):
    with pytest.raises(Exception, match="no knowledge base"):
        sopdesk("kb", "show", "typo", "--debug")


def test_the_environment_wins_over_dotenv_which_wins_over_the_settings_file(sopdesk, tmp_path, monkeypatch):
    def homes_after_a_command():
        assert sopdesk("kb", "list").code == 0
        return {file.parent.name for file in tmp_path.glob("*/sopdesk.db")}

    monkeypatch.delenv("SOPDESK_HOME")
    write(tmp_path, {"sopdesk.toml": 'home = "toml"'})
    assert homes_after_a_command() == {"toml"}
    write(tmp_path, {".env": "SOPDESK_HOME=dotenv"})
    assert homes_after_a_command() == {"toml", "dotenv"}
    monkeypatch.setenv("SOPDESK_HOME", "environment")
    assert homes_after_a_command() == {"toml", "dotenv", "environment"}
    monkeypatch.setenv("SOPDESK_ADMIN_KEY", "too-short")
    message = error_of(sopdesk("kb", "list"))
    assert "SOPDESK_ADMIN_KEY" in message
    assert "too-short" not in message


def test_whom_a_document_is_for_conflicts_and_the_profile(sopdesk, tmp_path):
    files = {"a.txt": "Marriage leave is 8 days.", "sh/b.txt": "Marriage leave is 10 days.", "drafts/c.txt": "Draft."}
    write(tmp_path / "docs", files)
    assert sopdesk("ingest", "docs", "--exclude", "drafts", "--json").json["counts"]["added"] == 2
    [conflict] = sopdesk("conflict", "list", "--json").json["items"]
    assert "a.txt (prevails)" in sopdesk("conflict", "resolve", conflict["id"], "--prevails", "a.txt").out
    assert sopdesk("doc", "edit", "sh", "--folder", "--applies-to", "shanghai").out == "sh applies to: shanghai.\n"
    assert "No conflicts" in sopdesk("conflict", "list").err
    assert "sh/b.txt · for shanghai" in sopdesk("ask", "How long is marriage leave in Shanghai?").out
    assert sopdesk("doc", "edit", "sh/b.txt", "--applies-to-everyone", "--json").json["applies_to"] == []
    assert sopdesk("profile", "--hired-on", "2020-03-01").out == "Hired on 2020-03-01.\n"
    assert sopdesk("profile", "--delete", "--json").json == {"hired_on": None}
