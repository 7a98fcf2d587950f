"""The one shape that every tool has, and how a model's call reaches it."""

import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from sopdesk.agent.answers import Step, ToolResult
from sopdesk.agent.context import RunContext
from sopdesk.errors import InvalidInputError, SopdeskError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema
    call: Callable[[dict[str, Any], RunContext], Awaitable[Any]]
    has_side_effects: bool = False


async def run_call(
    tools: Mapping[str, Tool], name: str, given: str | dict[str, Any] | None, context: RunContext
) -> Step:
    """A fault in the call goes back to the model, which may mend it. A fault in the set-up ends the run."""
    arguments: dict[str, Any] = {}
    try:
        arguments = _parsed(given)
        if name not in tools:
            raise InvalidInputError(f"There is no tool named {name!r}. The tools are: {', '.join(tools)}.")
        result = ToolResult(success=True, data=await tools[name].call(arguments, context))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        result = ToolResult(success=False, error=f"Wrong arguments. {faults}")
    except InvalidInputError as error:
        result = ToolResult(success=False, error=str(error))
    except SopdeskError:
        raise
    except Exception as error:
        log.exception("The tool %s failed", name)
        result = ToolResult(success=False, error=f"The tool failed ({type(error).__name__}).")
    return Step(tool=name, arguments=arguments, result=result)


def _parsed(given: str | dict[str, Any] | None) -> dict[str, Any]:
    try:
        arguments = json.loads(given or "{}") if not isinstance(given, dict) else given
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"The arguments are not valid JSON: {error}.") from error
    if not isinstance(arguments, dict):
        raise InvalidInputError("The arguments must be a JSON object.")
    return arguments
