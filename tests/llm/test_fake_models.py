"""The loop's tests are worth only as much as the fakes are strict."""

import copy

import httpx
import pytest

from tests.support.asking import ANSWER, QUESTION, SEARCH
from tests.support.fake_models import KEY
from tests.support.waiting import PATIENCE

PATHS = {"anthropic": "messages", "openai": "responses", "openai-compatible": "chat/completions"}


def item(body, kind):
    return next(each for each in body["input"] if each.get("type") == kind)


DAMAGE = {
    "anthropic": [
        lambda body: body["messages"].pop(),
        lambda body: body["messages"][-1].update(content="no result"),
        lambda body: body["messages"][-1]["content"][0].update(tool_use_id="other"),
        lambda body: body["messages"][-1]["content"].insert(0, {"type": "text", "text": "first"}),
        lambda body: body["messages"][1]["content"].pop(0),
        lambda body: body["messages"][0].update(content="another question"),
        lambda body: body.pop("tools"),
        lambda body: body.update(temperature=0),
    ],
    "openai": [
        lambda body: body["input"].remove(item(body, "function_call_output")),
        lambda body: body["input"].remove(item(body, "function_call")),
        lambda body: body["input"].remove(item(body, "reasoning")),
        lambda body: item(body, "reasoning").pop("encrypted_content"),
        lambda body: body["input"].insert(-1, {"role": "user", "content": "between"}),
    ],
    "openai-compatible": [
        lambda body: body["messages"].pop(),
        lambda body: body["messages"].append(body["messages"][-1]),
        lambda body: body["messages"][-1].update(tool_call_id="other"),
        lambda body: body["messages"][-1].update(content=""),
        lambda body: body["messages"].insert(-1, {"role": "user", "content": "between"}),
        lambda body: body["messages"][-2].pop("reasoning_content"),
        lambda body: body["messages"][-2]["tool_calls"][0].pop("extra_content"),
    ],
}


@pytest.mark.parametrize("provider", DAMAGE)
def test_a_malformed_history_is_refused(model_desk, fake, provider):
    fake.play(SEARCH, ANSWER)
    model_desk(provider).ask(QUESTION)
    sound = fake.requests[-1].body
    with httpx.Client(
        base_url=f"{fake.url}/v1", headers={"Authorization": f"Bearer {KEY}"}, timeout=PATIENCE
    ) as client:
        assert client.post(PATHS[provider], json=sound).status_code == 200
        for number, damage in enumerate(DAMAGE[provider]):
            damage(body := copy.deepcopy(sound))
            assert client.post(PATHS[provider], json=body).status_code == 400, number
    fake.refused.clear()
