"""What the tests of the loop share."""

import asyncio
import json
import shutil

import pytest

from sopdesk import Delta, Reset, Upload
from sopdesk.tools.base import Tool
from tests.support.fake_models import PROVIDERS, FakeModels, call, say
from tests.support.serving import serving

LEAVE = """# 請假辦法

## 第 5 條 特別休假

員工依年資給予特別休假：

一、六個月以上一年未滿者，三日。

二、一年以上二年未滿者，七日。

三、二年以上三年未滿者，十日。

四、三年以上五年未滿者，每年十四日。
"""
TRAVEL = "# Travel policy\n\n## 4.2 Hotels\n\nA hotel costs at most NT$3,500 a night.\n"
QUESTION = "我年資 2 年 10 個月，特休可以休幾天？"
SEARCH = call("search_docs", query="特別休假")

every_provider = pytest.mark.parametrize("provider", PROVIDERS)


def cite(text, words="十日"):
    """A reply in which {n} stands for the number of the passage with these words."""
    return lambda asked: say(text.format(n=asked.number_of(words)))


ANSWER = cite("您有 10 天特休。[{n}]")


def ingest_policies(desk):
    assert not desk.ingest([Upload("leave.md", LEAVE.encode()), Upload("travel.md", TRAVEL.encode())]).failures


def add_tools(desk, *tools):
    """To the default agent."""
    present = desk.agents.get("default").draft.tools
    if new := [name for name in map(desk.tools.register, tools) if name not in (each.name for each in present)]:
        desk.agents.update("default", tools=[*present, *new])
        desk.agents.publish("default")


def tool(name, function, **options):
    async def run(arguments, context):
        return await function(**arguments)

    return Tool(name, "For tests.", {"type": "object", "properties": {"x": {"type": "integer"}}}, run, **options)


def events_of(stream):
    async def collect():
        return [event async for event in stream]

    return asyncio.run(collect())


def shown_text(events):
    text = ""
    for event in events:
        text = "" if isinstance(event, Reset) else text + event.text if isinstance(event, Delta) else text
    return text


def sse_events(text):
    frames = [frame.split("\n") for frame in text.strip().split("\n\n")]
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in frames]


def codes(answer):
    return [warning.code for warning in answer.warnings]


@pytest.fixture(scope="session")
def model_server():
    models = FakeModels()
    with serving(models) as models.url:
        yield models


@pytest.fixture
def fake(model_server, monkeypatch):
    """The fake models. The test fails if they had to refuse a history."""
    monkeypatch.setattr("sopdesk.agent.model_turn.FIRST_PAUSE", 0)
    model_server.play(say("Hello."))
    yield model_server
    assert model_server.refused == []


@pytest.fixture(scope="session")
def policies_home(open_desk, tmp_path_factory):
    home = tmp_path_factory.mktemp("policies")
    with open_desk(home) as desk:
        ingest_policies(desk)
    return home


@pytest.fixture
def model_desk(make_desk, fake, policies_home, tmp_path):
    """model_desk(provider, **settings): a desk with two small policies, on a fake model."""
    shutil.copytree(policies_home, tmp_path / "home")
    return lambda provider="openai-compatible", **settings: make_desk(**{**fake.settings(provider), **settings})
