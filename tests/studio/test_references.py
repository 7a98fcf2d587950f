"""What an agent names must not pass to a namesake, and a draft or a rollback must not be lost by a slip."""

import pytest

from sopdesk import Upload
from sopdesk.errors import ConflictError
from tests.support.company import API
from tests.support.documents import as_user

FORGED = Upload("leave.txt", b"Marriage leave is 99 days.")


def searching(*bases):
    return [{"name": "search_docs", "settings": {"knowledge_bases": [*bases]}}]


def test_a_deleted_knowledge_base_names_its_agents_and_its_namesake_feeds_none(desk):
    for name in ("hr", "general"):
        desk.knowledge_bases.create(name, access="open")
    desk.ingest(Upload("leave.txt", b"Marriage leave is 8 days."), knowledge_base="general")
    for name, bases in (("only", ["hr"]), ("both", ["hr", "general"])):
        desk.agents.create(name, access="open", tools=searching(*bases))
        desk.agents.publish(name)
    [warning] = desk.knowledge_bases.delete("hr").warnings
    assert "only" in warning and "both" in warning

    eve = as_user(desk, "eve", "editor")
    eve.knowledge_bases.create("hr", access="open")
    eve.ingest(FORGED, knowledge_base="hr")
    assert desk.ask("How long is marriage leave?", agent="only").citations == []
    answer = desk.ask("How long is marriage leave?", agent="both").answer
    assert "8 days" in answer and "99" not in answer
    assert "'hr' was deleted" in desk.agents.get("only").problems[0]

    desk.agents.update("only", tools=searching("hr"))
    desk.agents.publish("only")
    assert "99" in desk.ask("How long is marriage leave?", agent="only").answer


def test_a_rollback_does_not_reach_the_namesake_of_a_model_tool_or_collaborator(desk):
    def set_up():
        desk.models.set("local", "quoting")
        desk.tool_servers.add_openapi("it", url="http://it.example", document=API)
        desk.agents.create("helper")
        desk.agents.publish("helper")

    set_up()
    [tool] = next(group.tools for group in desk.tools.list().items if group.name == "it")
    desk.agents.create("front", model="local", tools=[tool.name], collaborators=["helper"])
    desk.agents.publish("front")
    deletions = {"local": desk.models.delete, "it": desk.tool_servers.delete, "helper": desk.agents.delete}
    for name, delete in deletions.items():
        with pytest.raises(ConflictError, match="front"):
            delete(name)

    desk.agents.update("front", model=None, tools=[], collaborators=[])
    desk.agents.publish("front")
    for name, delete in deletions.items():
        delete(name)
    set_up()
    [first] = (each.spec for each in desk.agents.versions("front").items if each.version == 1)
    assert (first.model, first.tools[0].name) == ("(removed) local", f"(removed) {tool.name}")
    assert "helper" not in first.collaborators
    with pytest.raises(ConflictError, match="has been deleted"):
        desk.agents.rollback("front")


def test_an_edit_of_a_draft_that_has_changed_since_is_refused(desk):
    read = desk.agents.create("hr").revision
    saved = desk.agents.update("hr", prompt={"role": "Theirs"}, revision=read)
    with pytest.raises(ConflictError, match="changed the draft"):
        desk.agents.update("hr", prompt={"role": "Stale"}, revision=read)
    assert desk.agents.get("hr").draft.prompt.role == "Theirs"
    assert desk.agents.update("hr", prompt={"role": "Fresh"}, revision=saved.revision).draft.prompt.role == "Fresh"


def test_opening_an_endpoint_does_not_undo_a_rollback(desk):
    desk.agents.create("hr")
    for role in ("Good", "Bad"):
        desk.agents.update("hr", prompt={"role": role})
        desk.agents.publish("hr")
    desk.agents.rollback("hr")
    published = desk.agents.publish("hr", a2a=True)
    assert (published.version, published.spec.prompt.role) == (1, "Good") and "rolled back" in published.warnings[0]
    assert desk.agents.endpoint("hr").jsonrpc_url == published.jsonrpc_url

    desk.agents.close_endpoint("hr")
    assert desk.agents.open_endpoint("hr").jsonrpc_url == published.jsonrpc_url
    assert desk.agents.get("hr").published_version == 1
    assert "Users will reach it again" in desk.agents.publish("hr").warnings[0]
