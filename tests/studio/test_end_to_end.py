import json

from sopdesk.cli import main
from tests.support.asking import QUESTION, SEARCH, cite, ingest_policies
from tests.support.commands import in_this_process
from tests.support.fake_models import Reply, say
from tests.support.http import ADMIN_KEY, problem, served, user
from tests.support.outside import SIGNED_IN, TOKEN
from tests.support.stores import as_environment, on_every_store

TURN = Reply(
    calls=(
        ("ask_leave", {"question": QUESTION}),
        ("rooms__free_rooms", {"floor": 3}),
        ("it__get_ticket", {"number": "7"}),
    )
)


def summed_up(asked):
    leave, room, ticket = (result["data"] for result in asked.results)
    return say(f"{leave['answer']} {room['result']} {ticket['title']}")


def play(fake):
    fake.play(TURN, SEARCH, cite("您有 10 天特休。[{n}]"), summed_up)


def check(answer):
    assert (answer["status"], answer["warnings"]) == ("answered", [])
    assert answer["answer"] == "您有 10 天特休。[1] Room 301 is free. New laptop"
    assert [(each["document"], each["quote"]) for each in answer["citations"]] == [
        ("leave.md", "三、二年以上三年未滿者，十日。")
    ]


@on_every_store
def test_a_front_desk_is_built_published_asked_rolled_back_and_moved(
    make_desk, open_desk, fake, rooms, tickets, tmp_path, encoders, monkeypatch, capsys
):
    model = fake.settings("openai-compatible")
    desk = make_desk(**model, admin_key=ADMIN_KEY)
    ingest_policies(desk)
    with served(desk) as http:

        def post(path, **body):
            reply = http.post(f"/v1/{path}", json=body)
            assert reply.is_success, reply.text
            return reply.json()

        post("tool-servers/mcp", name="rooms", url=rooms, headers=SIGNED_IN)
        http.patch("/v1/tool-servers/rooms", json={"read_only": ["free_rooms"]})
        post("tool-servers/openapi", name="it", url=tickets.state.url, headers=SIGNED_IN, document=tickets.openapi())
        post("agents", name="leave", description="Leave rules.", access="open")
        post("agents/leave/publish")
        tools = ["rooms__free_rooms", "it__get_ticket"]
        post(
            "agents",
            name="front",
            access="open",
            tools=tools,
            collaborators=["leave"],
            prompt={"role": "The front desk."},
        )
        ann, question = user(http, "ann"), {"question": QUESTION, "agent": "front"}
        problem(http.post("/v1/ask", json=question, headers=ann), 404)
        post("agents/front/publish", note="First")

        http.patch("/v1/agents/front", json={"tools": [], "prompt": {"requirements": "Be rude."}})
        post("agents/front/publish", note="A mistake")
        second = http.post("/v1/ask", json=question, headers=ann).json()
        assert (second["agent_version"], fake.requests[-1].tools) == (2, ["ask_leave"])
        assert "The front desk." in fake.requests[-1].system and "Be rude." in fake.requests[-1].system

        assert post("agents/front/rollback")["version"] == 1
        play(fake)
        check(answer := http.post("/v1/ask", json=question, headers=ann).json())
        run = http.get(f"/v1/runs/{answer['run_id']}", headers=ann).json()
        assert (run["agent_version"], run["steps"][0]["steps"][0]["tool"], run["usage"]["requests"]) == (
            1,
            "search_docs",
            4,
        )
        (file := tmp_path / "front.json").write_text(exported := http.get("/v1/agents/front/export").text, "utf-8")
    assert TOKEN not in exported

    for name, value in as_environment(model).items():
        monkeypatch.setenv(name, value)
    with open_desk(tmp_path / "empty") as elsewhere:
        ingest_policies(elsewhere)
    sopdesk = in_this_process(main, tmp_path / "empty", encoders, monkeypatch, capsys)
    assert "headers.Authorization" in sopdesk("agent", "import", file).err
    assert "headers.Authorization" in sopdesk("tool", "enable", "rooms").err
    for server in ("rooms", "it"):
        assert sopdesk("tool", "enable", server, "--header", f"Authorization: Bearer {TOKEN}").code == 0
    sopdesk("tool", "edit", "rooms", "--read-only", "free_rooms")
    play(fake)
    check(sopdesk("ask", QUESTION, "--agent", "front", "--json").json)
    assert json.loads(sopdesk("agent", "export", "front").out) == json.loads(exported)
    assert sopdesk("agent", "graph", "front").out.splitlines() == [
        "front (version 1)",
        "├─ rooms__free_rooms",
        "├─ it__get_ticket",
        "└─ leave (version 1)",
        "   ├─ search_docs",
        "   └─ calculator",
    ]
