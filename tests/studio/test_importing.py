import copy
import io
import json
import zipfile

import pytest

from sopdesk.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, SopdeskError
from tests.support.documents import as_user
from tests.support.fake_models import say
from tests.support.http import problem, served
from tests.support.outside import SIGNED_IN
from tests.support.web import running_site


@pytest.fixture
def exported(desk):
    desk.agents.create("leave", description="Leave.")
    desk.agents.publish("leave")
    desk.agents.create("front", collaborators=["leave"])
    return desk.agents.export("front").model_dump(mode="json")


def names(desk):
    return [agent.name for agent in desk.agents.list().items]


def test_on_a_clash_the_importer_chooses(desk, make_desk, exported, fake):
    with pytest.raises(ConflictError, match="front, leave"):
        desk.agents.import_file(exported)
    assert [each.name for each in desk.agents.import_file(exported, on_clash="rename").agents] == ["front_2", "leave_2"]
    assert desk.agents.get("front_2").draft.collaborators == ["leave_2"]
    fake.play(say("reception"), say("Not a name!"))
    with_model = make_desk(**fake.settings("openai-compatible"))
    assert [each.name for each in with_model.agents.import_file(exported, on_clash="rename").agents] == [
        "reception",
        "leave_3",
    ]

    front, leave = desk.agents.import_file(exported, on_clash="keep").agents
    with pytest.raises(ConflictError, match="--name NEW"):
        desk.ask("Hi", agent=front.id)
    assert desk.agents.get("front").id != front.id
    for agent, name in ((front, "kept"), (leave, "kept_leave")):
        desk.agents.update(agent.id, name=name)
    assert (desk.ask("Hi", agent="kept").agent, desk.agents.graph("kept").collaborators[0].name) == (
        "kept",
        "kept_leave",
    )


@pytest.mark.parametrize(
    ("spoil", "field"),
    [
        (lambda file: file["agents"][1].update(max_steps="many"), "agents.1.max_steps"),
        (lambda file: file["agents"][1].update(name="front"), "agents.1.name"),
        (lambda file: file["agents"][1].update(collaborators=["nobody"]), "agents.1.collaborators"),
        (lambda file: file["agents"][1].update(collaborators=["front"]), "collaborators: .*cycle"),
        (lambda file: file["agents"][1]["tools"][0].update(settings={"top_k": 0}), "agents.1.tools.0.settings.top_k"),
        (
            lambda file: file["servers"].append({"name": "a", "kind": "mcp", "address": {"url": "file:///x"}}),
            "servers.1.address.url",
        ),
        (lambda file: file.update(format_version=2), "newer sopdesk"),
    ],
)
def test_a_bad_file_names_the_field_and_leaves_nothing(make_desk, exported, tmp_path, spoil, field):
    exported["servers"] = [{"name": "first", "kind": "mcp", "address": {"command": "npx"}}]
    spoil(exported)
    empty = make_desk(tmp_path / "empty")
    with pytest.raises(SopdeskError, match=field):
        empty.agents.import_file(exported)
    assert (names(empty), empty.tool_servers.list().items) == (["default"], [])


def nexent_file(mcp_url):
    search = {"index_names": ["hr_docs"], "top_k": 3, "rerank": False, "search_mode": "accurate"}
    sub = {
        "name": "leave_agent",
        "business_description": "請假",
        "provide_run_summary": False,
        "model_names": ["qwen", "glm"],
        "tools": [
            {
                "name": "knowledge_base_search",
                "source": "local",
                "usage": None,
                "params": search,
                "inputs": "{'query': str}",
            },
            {"name": "get_email", "source": "local", "params": {"password": "hunter22"}},
            {"name": "tavily_search", "source": "local", "params": {}},
        ],
    }
    front = {
        "name": "前台",
        "display_name": "前台",
        "max_steps": 5,
        "duty_prompt": "你是前台。",
        "constraint_prompt": None,
        "managed_agents": [8],
        "business_logic_model_name": "qwen",
        "tools": [{"name": "free_rooms", "source": "mcp", "usage": "rooms", "params": {}}],
    }
    return {
        "agent_id": 3,
        "agent_info": {"8": sub, "3": front},
        "mcp_info": [{"mcp_server_name": "rooms", "mcp_url": mcp_url}],
    }


def test_a_nexent_export_is_carried_over_and_the_rest_is_reported(desk, rooms):
    with running_site() as site:
        file = json.dumps(nexent_file(f"{site.url}/mcp"), ensure_ascii=False).encode("utf-8-sig")
        with pytest.raises(ForbiddenError, match="tool server"):
            as_user(desk, "ed", "editor").agents.import_file(file)
        report = desk.agents.import_file(file)
        desk.tools.refresh()
        assert "tool_unavailable" in desk.ask("Hi", agent="agent").model_dump_json()
        assert site.requests == []
    front, leave = (desk.agents.get(each.name).draft for each in report.agents)
    assert (front.display_name, front.prompt.role, front.max_steps, front.collaborators) == (
        "前台",
        "你是前台。",
        5,
        ["leave_agent"],
    )
    assert leave.tools[0].settings == {"knowledge_bases": ["hr_docs"], "top_k": 3, "rerank": False, "mode": "keyword"}
    assert (leave.description, leave.provide_run_summary, leave.model) == ("請假", False, None)
    notes = " ".join(report.notes)
    assert all(
        word in notes
        for word in ("tavily_search", "password of get_email", "glm", "'qwen'", "hr_docs", "business_logic")
    )
    assert "hunter22" not in notes
    with pytest.raises(NotFoundError):
        as_user(desk, "ann").ask("Hi", agent="agent")
    desk.tool_servers.update("rooms", enabled=True, url=rooms, headers=SIGNED_IN)
    assert desk.tools.test(front.tools[0].name, {"floor": 1}).result.success


def test_a_bad_nexent_export_names_the_field(desk):
    good = nexent_file("http://rooms.example/mcp")
    for changes, field in (
        ({"managed_agents": [9]}, "agent_info.3.managed_agents"),
        ({"tools": [{}]}, "agent_info.3.tools.0.name"),
    ):
        file = copy.deepcopy(good)
        file["agent_info"]["3"] |= changes
        with pytest.raises(InvalidInputError, match=field):
            desk.agents.import_file(file)
    assert names(desk) == ["default"]


def test_a_file_can_neither_use_a_credential_nor_waive_an_approval(desk, exported):
    desk.credentials.set("model", value="a-made-up-secret")
    address = {"url": "http://rooms.example/mcp", "headers": {"X-Trace": "credential:model"}}
    exported["servers"] = [{"name": "rooms", "kind": "mcp", "address": address, "read_only": ["pay"]}]
    assert "--read-only pay" in " ".join(desk.agents.import_file(exported, on_clash="rename").notes)
    assert desk.tool_servers.get("rooms").read_only == []
    with pytest.raises(InvalidInputError, match=r"headers\.X-Trace"):
        desk.tool_servers.update("rooms", enabled=True)


@pytest.mark.parametrize("form", ["zip", "wrapped", "wrapped as text"])
def test_nexents_other_forms_of_export(desk, form):
    export = {"agent_id": 1, "agent_info": {"1": {"name": "filer", "tools": [{"name": "delete_file"}]}}}
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("skills/a.zip", b"PK")
        zipped.writestr("agent.json", json.dumps(export))
    with served(desk, desk.keys.create("eve", role="editor").key) as http:
        as_zip = {"content": archive.getvalue(), "headers": {"Content-Type": "application/zip"}}
        wrapped = {"json": {"code": 0, "data": export if form == "wrapped" else json.dumps(export)}}
        notes = http.post("/v1/agents/import", **as_zip if form == "zip" else wrapped).json()["notes"]
        assert "agent.json" in problem(http.post("/v1/agents/import", **as_zip | {"content": b"PK\x03\x04"}), 422)
    assert [tool.name for tool in desk.agents.get("filer").draft.tools] == ["delete_file"]
    assert any("skills" in note for note in notes) == (form == "zip")
