"""Cuts tool results and long conversations to size, before they enter the history."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

from sopdesk.answering.answers import ToolResult

_BYTES_PER_TOKEN = 3  # about right for Chinese, and generous for English

Item = TypeVar("Item")


def tokens_in(value: Any) -> int:
    """An estimate, since the model's own tokenizer is not at hand."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN + 1


def newest_that_fit(items: Sequence[Item], sizes: Sequence[int], tokens: int) -> list[Item]:
    start = len(items)
    while start and (tokens := tokens - sizes[start - 1]) >= 0:
        start -= 1
    return list(items[start:])


def fitted(result: ToolResult, tokens: int) -> ToolResult:
    """The start of the result, in the same shape."""
    if tokens_in([result.data, result.error]) <= tokens:
        return result
    return ToolResult(
        success=result.success, data=cut(result.data, tokens), error=cut(result.error, tokens), truncated=True
    )


def cut(value: Any, tokens: int) -> Any:
    if tokens_in(value) <= tokens:
        return value
    if isinstance(value, str):
        return value.encode(errors="replace")[: max(tokens, 0) * _BYTES_PER_TOKEN].decode(errors="ignore") + "…"
    if isinstance(value, list) and value:
        # Whole items, so that a list of brackets is never shown without its last lines.
        whole = newest_that_fit(value[::-1], [tokens_in(item) + 1 for item in value[::-1]], tokens)[::-1]
        return whole or [cut(value[0], tokens)]
    if isinstance(value, dict) and value:
        largest = max(value, key=lambda name: tokens_in(value[name]))
        room = tokens - tokens_in({**value, largest: ""})
        if room > 0:
            return {**value, largest: cut(value[largest], room)}
        return cut(json.dumps(value, ensure_ascii=False), tokens)
    return value
