"""Reads a model's tool call. One with a fault is never executed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from pydantic_core import from_json, to_json
from referencing import Registry
from referencing.exceptions import Unresolvable

from sopdesk.answering.answers import ToolResult
from sopdesk.errors import InvalidInputError
from sopdesk.tools.base import Tool

_LONGEST_ARGUMENTS = 100_000  # in bytes
_MALFORMED = ("There is no tool named", "Wrong arguments", "The arguments")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]
    fault: str | None = None  # written for the model, which may try again


def read_call(tools: Mapping[str, Tool], name: str, given: str | Mapping[str, Any] | None) -> Call:
    arguments: dict[str, Any] = {}
    try:
        if name not in tools:
            raise InvalidInputError(f"There is no tool named {name[:80]!r}. The tools are: {', '.join(tools)}.")
        arguments = _parsed(given)
        _validate(tools[name], arguments)
    except InvalidInputError as error:
        return Call(name, arguments, str(error))
    return Call(name, arguments)


def was_malformed(result: ToolResult) -> bool:
    """Such a call never reached a tool."""
    return (result.error or "").startswith(_MALFORMED)


def _parsed(given: str | Mapping[str, Any] | None) -> dict[str, Any]:
    try:
        text = to_json(given) if isinstance(given, Mapping) else ((given or "").strip() or "{}").encode()
        if len(text) > _LONGEST_ARGUMENTS:
            raise InvalidInputError(f"The arguments are over {_LONGEST_ARGUMENTS:,} bytes.")
        arguments = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InvalidInputError(f"The arguments are not valid JSON: {error}.") from error
    if not isinstance(arguments, dict):
        raise InvalidInputError("The arguments must be a JSON object.")
    return arguments


def _validate(tool: Tool, arguments: dict[str, Any]) -> None:
    # With a registry of its own, the validator fetches no address that an outside schema names.
    validator = validator_for(tool.parameters, Draft202012Validator)(tool.parameters, registry=Registry())
    try:
        found = list(islice(validator.iter_errors(arguments), 5))
    except (Unresolvable, RecursionError, re.error) as error:
        raise InvalidInputError("The tool's own schema is broken, so it cannot be called.") from error
    faults = [f"{'.'.join(map(str, fault.absolute_path)) or 'arguments'}: {fault.message[-200:]}" for fault in found]
    if faults:
        raise InvalidInputError(f"Wrong arguments. {'; '.join(faults)}")
    if tool.check:
        tool.check(arguments)
