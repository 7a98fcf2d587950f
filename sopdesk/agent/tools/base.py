"""The one shape that every tool has."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from sopdesk.agent.context import RunContext


@dataclass(frozen=True)
class Tool:
    """`call` raises InvalidInputError or ToolError to tell the model why it did nothing."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema
    call: Callable[[dict[str, Any], RunContext], Awaitable[Any]]
    has_side_effects: bool = False
    needs_approval: bool = True  # applies only with side effects
    check: Callable[[dict[str, Any]], object] | None = None  # refuses what the schema cannot, before anyone is asked
