"""Reads the JSON or YAML that admins give: an export, an OpenAPI document, a list of MCP servers."""

import json
import math
from datetime import date
from typing import Any

import yaml

from sopdesk.errors import InvalidInputError, TooLargeError
from sopdesk.parsing.readers.encoding import decode

MOST_MEGABYTES, _MOST_VALUES, _DEEPEST = 5, 500_000, 64


def read_structured(given: Any, what: str) -> dict[str, Any]:
    """`given` is a file's bytes, its text, or what was parsed from it."""
    try:
        if isinstance(given, bytes | str):
            if len(given) > MOST_MEGABYTES * 2**20:
                raise TooLargeError(f"{what} is over {MOST_MEGABYTES} MB.")
            given = _parsed(
                (decode(given).text if isinstance(given, bytes) and given else given or "").lstrip("\ufeff")
            )
        plain = _Plain(what).of(given, 0)
    except json.JSONDecodeError as error:
        raise InvalidInputError(f"{what} is not valid JSON: {error}.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        place = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InvalidInputError(f"{what} is not valid JSON or YAML{place}.") from error
    if not isinstance(plain, dict):
        raise InvalidInputError(f"{what} must hold one JSON or YAML object.")
    return plain


def _parsed(text: Any) -> Any:
    return json.loads(text) if text.lstrip().startswith(("{", "[")) else yaml.safe_load(text)


class _Plain:
    """As JSON would hold it. YAML has dates, numbers as keys, and aliases that multiply."""

    def __init__(self, what: str) -> None:
        self._what, self._values = what, 0

    def of(self, value: Any, depth: int) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES or depth > _DEEPEST:
            raise TooLargeError(f"{self._what} has over {_MOST_VALUES:,} values, or over {_DEEPEST} levels.")
        if isinstance(value, dict):
            return {self.of(str(name), depth): self.of(item, depth + 1) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.of(item, depth + 1) for item in value]
        if isinstance(value, date):
            return value.isoformat()
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)  # JSON has no such number, and a field that wants one then names itself
        return value if isinstance(value, int | float | None) else str(value).encode(errors="replace").decode()
