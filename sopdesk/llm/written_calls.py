"""Small models write a tool call as JSON in their text, bare or fenced, where the API has a field for it."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart

from sopdesk.store.database import new_id

MAY_START_ONE = re.compile(r"[{`<]")

_MOST_CALLS = 10
_NAME = r"""["'](?:name|tool|tool_name|function|action)["']\s*:\s*["'](?P<name>[^"'\n]{1,100})["']"""
_ARGUMENTS = r"""["'](?:arguments|parameters|args|input|tool_input|action_input)["']\s*:\s*"""
_NAME_FIRST = re.compile(rf"{_NAME}\s*,\s*(?:[^{{}}]{{0,100}}?,\s*)?{_ARGUMENTS}")
_NAME_LAST = re.compile(rf"\{{\s*{_ARGUMENTS}(?=.{{0,4000}}?,\s*{_NAME})", re.DOTALL)
_FENCE = re.compile(r"^```\w*|```$")


def with_written_calls(response: ModelResponse, tools: Mapping[str, dict[str, Any]]) -> ModelResponse:
    """As real calls, which then pass the usual guards. Broken arguments make a bad call. `tools` are their schemas."""
    text = "" if response.tool_calls else response.text or ""
    found = [*_NAME_FIRST.finditer(text)] or [*_NAME_LAST.finditer(text)]
    found = found or [each for each in re.finditer(_NAME, text) if each["name"] in tools]  # with no arguments' field
    written = [(each["name"], _value_at(text, each.end())) for each in found[:_MOST_CALLS]] or _nameless(text, tools)
    if not written:
        return response
    calls = [
        ToolCallPart(re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:64], arguments, f"call_{new_id()[:24]}")
        for name, arguments in written
    ]
    return replace(response, parts=[*(part for part in response.parts if not isinstance(part, TextPart)), *calls])


def _nameless(text: str, tools: Mapping[str, dict[str, Any]]) -> list[tuple[str, str]]:
    """The whole text is {"calculator": {...}}, or just a tool's arguments."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(_FENCE.sub("", text.strip())), dict) and value:
            for name, schema in tools.items():
                if [*value] == [name]:
                    return [(name, json.dumps(value[name]))]
                if set() < {*schema.get("required", ())} <= {*value} <= {*schema.get("properties", ())}:
                    return [(name, json.dumps(value))]
    return []


def _value_at(text: str, start: int) -> str:
    with suppress(ValueError, RecursionError):
        value, end = json.JSONDecoder().raw_decode(text, start)
        return value if isinstance(value, str) else text[start:end]
    return text[start:] or "…"
