"""Small models write a tool call as JSON in their text, bare or fenced, where the API has a field for it."""

import json
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart

from sopdesk.store.database import new_id

MAY_START_ONE = re.compile(r"[{`<]")

_MOST_CALLS = 10
_NAME = r"""["'](?:name|tool|tool_name|function|action)["']\s*:\s*["'](?P<name>[^"'\n]{1,100})["']"""
_ARGUMENTS = r"""["'](?:arguments|parameters|args|input|tool_input|action_input)["']\s*:\s*"""
_NAME_FIRST = re.compile(rf"{_NAME}\s*,\s*(?:[^{{}}]{{0,100}}?,\s*)?{_ARGUMENTS}")
_NAME_LAST = re.compile(rf"\{{\s*{_ARGUMENTS}(?=.{{0,4000}}?,\s*{_NAME})", re.DOTALL)


def with_written_calls(response: ModelResponse, tools: Container[str]) -> ModelResponse:
    """As real calls, which then pass the usual guards. Broken arguments make a bad call."""
    text = "" if response.tool_calls else response.text or ""
    found = [*_NAME_FIRST.finditer(text)] or [*_NAME_LAST.finditer(text)]
    found = found or [each for each in re.finditer(_NAME, text) if each["name"] in tools]  # with no arguments' field
    if not found:
        return response
    calls = [
        ToolCallPart(
            re.sub(r"[^\w-]", "_", each["name"], flags=re.ASCII)[:64],
            _value_at(text, each.end()),
            f"call_{new_id()[:24]}",
        )
        for each in found[:_MOST_CALLS]
    ]
    return replace(response, parts=[*(part for part in response.parts if not isinstance(part, TextPart)), *calls])


def _value_at(text: str, start: int) -> str:
    with suppress(ValueError, RecursionError):
        value, end = json.JSONDecoder().raw_decode(text, start)
        return value if isinstance(value, str) else text[start:end]
    return text[start:] or "…"
