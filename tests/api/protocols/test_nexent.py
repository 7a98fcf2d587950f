"""Nexent's A2A, as its source reads. Nexent itself has not been run."""

import json

import httpx
import pytest
from starlette.responses import JSONResponse, Response

from tests.support.asking import QUESTION
from tests.support.http import served
from tests.support.peers import CARD


def streamed(*chunks):
    ids = {"taskId": "t", "contextId": "c"}
    updates = [
        {"artifactUpdate": {**ids, "artifact": {"parts": [{"text": text}]}, "append": True, "lastChunk": is_last}}
        for text, is_last in (*((chunk, False) for chunk in chunks), ("".join(chunks), True))
    ]
    events = [*updates, {"statusUpdate": {**ids, "status": {"state": "TASK_STATE_COMPLETED"}}}]
    frames = (json.dumps({"jsonrpc": "2.0", "id": "1", "result": event}) for event in events)
    return Response("".join(f"data: {frame}\n\n" for frame in frames), media_type="text/event-stream")


@pytest.fixture
def ask(desk, canteen):
    def ask_(reply, streaming=True):
        canteen.card["capabilities"]["streaming"] = streaming
        desk.peers.add(canteen.url)
        desk.agents.create("front", tools=[], outside_collaborators=["Canteen"])
        canteen.reply = reply
        return desk.ask("What does lunch cost?", agent="front", agent_version="draft")

    return ask_


def test_a_stream_that_repeats_its_answer_gives_it_once(ask):
    assert ask(streamed("Lunch costs ", "NT$85.")).answer == "Lunch costs NT$85. [1]"


def test_of_a_long_reply_the_end_is_kept(ask):
    assert ask(streamed(*["Step: thinking about lunch. " * 100] * 10, "Lunch costs NT$85.")).answer.endswith(
        "NT$85. [1]"
    )


def test_an_error_in_a_message_is_a_failure(ask):
    message = {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "Error: the model timed out"}]}
    answer = ask(JSONResponse({"jsonrpc": "2.0", "id": "1", "result": {"message": message}}), streaming=False)
    assert (answer.status, answer.citations) == ("failed", []) and "timed out" in answer.steps[0].result.error


def test_a_client_that_sends_no_header_has_a_members_key_in_its_address(model_desk):
    desk = model_desk(model="quoting")
    endpoint = f"/nb/a2a/{desk.agents.publish('default', a2a=True).endpoint_id}"
    member, editor = desk.keys.create("nexent"), desk.keys.create("eve", role="editor")
    with served(desk, key=None) as http:
        card = http.get(f"{endpoint}~{member.key}{CARD}")
        assert card.headers["Cache-Control"] == "no-store" and "securityRequirements" not in card.json()
        url = card.json()["supportedInterfaces"][1]["url"] + "/message:send"
        asked = {"message": {"role": "user", "content": QUESTION}}
        assert "十日" in json.dumps(
            httpx.post(url, json=asked, trust_env=False, timeout=None).json(), ensure_ascii=False
        )
        assert member.key not in http.get(f"{endpoint}{CARD}").text
        assert http.get(f"{endpoint}~{editor.key}{CARD}").status_code == 403
        desk.keys.revoke(member.id)
        assert http.post(url, json=asked).status_code == http.post(f"{endpoint}/message:send").status_code == 401
