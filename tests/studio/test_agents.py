import json

import pytest

from sopdesk import Upload
from sopdesk.cli import main
from sopdesk.errors import ConflictError, ForbiddenError, InvalidInputError, ModelError, NotFoundError
from tests.support.asking import SEARCH, codes
from tests.support.commands import in_this_process
from tests.support.documents import as_user
from tests.support.fake_models import call, say
from tests.support.fake_models.server import KEY


def test_members_reach_only_what_is_published_and_shared(model_desk, fake):
    desk = model_desk()
    ann, bo, owner = as_user(desk, "ann", groups=["hr"]), as_user(desk, "bo"), as_user(desk, "ed", "editor")
    owner.agents.create("hr", display_name="First", prompt={"role": "One."}, access="group-read", groups=["hr"])
    with pytest.raises(NotFoundError):
        ann.ask("Hi", agent="hr")
    with pytest.raises(ConflictError, match="not published"):
        owner.ask("Hi", agent="hr")
    owner.agents.publish("hr")
    owner.agents.update("hr", display_name="Second", prompt={"role": "Two."})

    assert (
        ann.ask("Hi", agent="hr").agent_version,
        owner.ask("Hi", agent="hr", agent_version="draft").agent_version,
    ) == (1, None)
    assert [asked.system[:4] for asked in fake.requests] == ["One.", "Two."]
    assert (ann.agents.get("hr").display_name, ann.agents.get("hr").draft) == ("First", None)
    for version in ("draft", 1):
        with pytest.raises(ForbiddenError):
            ann.ask("Hi", agent="hr", agent_version=version)
    assert [agent.name for agent in bo.agents.list().items] == ["default"]
    with pytest.raises(ForbiddenError):
        owner.agents.update("default", prompt={"role": "Open to all is not every editor's."})


def test_versions_never_change_and_can_be_compared(desk):
    desk.agents.create("hr", prompt={"role": "One.", "examples": "Kept."})
    desk.agents.publish("hr", "First")
    desk.agents.update("hr", prompt={"role": "Two."}, tools=[{"name": "search_docs", "settings": {"top_k": 3}}])
    changes = [(each.field, each.before, each.after) for each in desk.agents.compare("hr").items]
    assert changes == [
        ("prompt.role", "One.", "Two."),
        ("tools.search_docs.top_k", None, 3),
        ("tools.calculator", {}, None),
    ]
    desk.agents.publish("hr")
    desk.agents.rollback("hr")
    listed = [(each.version, each.is_published, each.spec.prompt.role) for each in desk.agents.versions("hr").items]
    assert listed == [(2, False, "Two."), (1, True, "One.")]
    assert (desk.agents.copy("hr", "copy").draft.prompt.role, desk.agents.publish("hr").version) == ("Two.", 3)
    assert desk.agents.rollback("hr").version == 1  # and not 2, which was withdrawn
    with pytest.raises(NotFoundError, match="no version 9"):
        desk.agents.rollback("hr", 9)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"name": "1st"}, "name"),
        ({"name": "請假"}, "display name"),
        ({"max_steps": 0}, "max_steps"),
        ({"prompt": {"rol": "x"}}, "prompt.rol"),
        ({"model": "none"}, "model"),
        ({"tools": ["nothing"]}, "nothing"),
        ({"tools": ["send_email"]}, "SOPDESK_SMTP_HOST"),
        ({"tools": [{"name": "search_docs", "settings": {"mode": "fast"}}]}, "search_docs.settings.mode"),
        ({"description": "a\ud800"}, "description|Unicode"),
    ],
)
def test_a_bad_agent_names_the_field(desk, fields, named):
    with pytest.raises(InvalidInputError, match=named):
        desk.agents.create(**{"name": "hr", **fields})
    assert len(desk.agents.list().items) == 1


def test_cycles_are_refused_and_so_is_deleting_a_collaborator(desk):
    for name, others in (("c", []), ("b", ["c"]), ("a", ["b"])):
        desk.agents.create(name, collaborators=others)
        desk.agents.publish(name)
    for caller in ("a", "c"):
        with pytest.raises(ConflictError, match=r"cycle: .*c > "):
            desk.agents.update("c", collaborators=[caller])
    desk.agents.update("b", name="middle", collaborators=[])
    with pytest.raises(ConflictError, match="called by: middle"):  # its published version still does
        desk.agents.delete("c")
    desk.agents.publish("middle")
    desk.agents.update("c", collaborators=["a"])
    with pytest.raises(ConflictError, match="cycle"):
        desk.agents.rollback("middle")
    desk.agents.delete("c")
    with pytest.raises(ConflictError, match="deleted"):
        desk.agents.rollback("middle")
    assert desk.agents.get("a").draft.collaborators == ["middle"]


def test_search_settings_narrow_and_never_grant(model_desk, fake):
    desk = model_desk()
    desk.ingest([Upload(f"{n}.txt", f"特別休假 secret {n}".encode()) for n in range(3)], knowledge_base="board")
    settings = {"knowledge_bases": ["board"], "top_k": 2, "mode": "keyword", "rerank": False}
    desk.agents.create("board", access="open", tools=[{"name": "search_docs", "settings": settings}])
    desk.agents.publish("board")

    def found_by(asker, **options):
        fake.play(SEARCH, say("Done."))
        answer = asker.ask("特休？", agent="board", **options)
        return len(answer.steps[0].result.data["passages"]), "no_knowledge_base" in codes(answer)

    ann = as_user(desk, "ann", "editor")
    assert [found_by(desk), found_by(ann), found_by(desk, knowledge_bases="default")] == [
        (2, False),
        (0, True),
        (0, True),
    ]
    with pytest.raises(NotFoundError):
        ann.agents.create("mine", tools=[{"name": "search_docs", "settings": settings}])


def test_an_agent_has_its_own_model_and_limits(desk, fake):
    desk.credentials.set("claude", value=KEY)
    desk.models.set("claude", "anthropic:claude-sonnet-5-5", url=fake.url, credential="claude")
    desk.agents.create("hr", model="claude", max_steps=1)
    fake.play(call("calculator", expression="1+1"), say("Two."))
    answer = desk.ask("1+1?", agent="hr", agent_version="draft")
    assert (answer.model, answer.stop_reason, desk.ask("1+1").model) == (
        "anthropic:claude-sonnet-5-5",
        "max_steps",
        "quoting",
    )
    assert desk.gaps() == []
    with pytest.raises(ConflictError, match="used by: hr"):
        desk.models.delete("claude")
    for bad in (
        {"model": "gpt"},
        {"model": "nobody:x"},
        {"model": "openai-compatible:x"},
        {"model": "openai:x", "credential": KEY},
    ):
        with pytest.raises(InvalidInputError) as raised:
            desk.models.set("bad", **bad)
        assert KEY not in str(raised.value)


def test_generate_drafts_with_a_model_and_says_when_it_has_none(model_desk, make_desk, fake):
    with pytest.raises(InvalidInputError, match="needs a language model"):
        make_desk().agents.generate("回答請假問題")
    said = {
        "name": "default",
        "display_name": "請假小幫手",
        "description": "請假",
        "role": "你是人資。",
        "requirements": ["一", "二"],
    }
    fake.play(say(f"Here:\n```json\n{json.dumps(said)}\n```"), say("I cannot."))
    desk = model_desk()
    drafted = desk.agents.generate("回答請假問題")
    assert (drafted.name, drafted.prompt.requirements, len(desk.agents.list().items)) == ("default_2", "一\n二", 1)
    assert desk.agents.create(**drafted.model_dump()).display_name == "請假小幫手"
    with pytest.raises(ModelError, match="JSON"):
        desk.agents.generate("回答請假問題")


def test_building_at_the_command_line(tmp_path, encoders, monkeypatch, capsys):
    sopdesk = in_this_process(main, tmp_path / "home", encoders, monkeypatch, capsys)
    (file := tmp_path / "hr.yaml").write_bytes(
        "display_name: 請假小幫手\r\nprompt:\r\n  role: 你是人資部門的助理。\r\n".encode("big5")
    )
    assert "請假小幫手" in sopdesk("agent", "create", "hr", "--file", file, "--kb", "default", "--group", "hr").out
    assert "version 1" in sopdesk("agent", "publish", "hr", "--note", "First").out
    edited = sopdesk(
        "agent",
        "edit",
        "hr",
        "--remove",
        "calculator",
        "--tool",
        "list_files",
        "--set",
        "search_docs.top_k=3",
        "--examples",
        "E",
        "--json",
    ).json
    tools = {tool["name"]: tool["settings"] for tool in edited["draft"]["tools"]}
    assert tools == {"search_docs": {"knowledge_bases": ["default"], "top_k": 3}, "list_files": {}}
    assert (edited["access"], edited["draft"]["prompt"]["role"]) == ("group-read", "你是人資部門的助理。")
    assert "prompt.examples\n  + E" in sopdesk("agent", "compare", "hr").out
    assert "First" in sopdesk("agent", "versions", "hr").out
    assert sopdesk("tool", "test", "calculator", "expression=12", "--json").json["result"]["data"]["result"] == "12"
    assert sopdesk("tool", "test", "calculator", '{"expression": 1}').code == 1
    assert "SOPDESK_IMAP_HOST" in sopdesk("tool", "list").out
    assert [
        sopdesk("agent", *line).code
        for line in (["edit", "hr", "--remove", "x"], ["delete", "default"], ["delete", "hr"])
    ] == [2, 1, 0]
