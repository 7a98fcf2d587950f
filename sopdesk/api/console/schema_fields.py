"""The fields of a form, from a JSON Schema. What has no simple control is typed as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_SIMPLE = {"string": "text", "integer": "integer", "number": "number"}


@dataclass(frozen=True)
class Field:
    name: str
    kind: str  # text, date, integer, number, choice, list or json
    description: str
    is_required: bool
    value: str
    default: str
    options: list[tuple[str, str]]  # each as JSON, and as it is shown


def fields_of(schema: Mapping[str, Any], values: Mapping[str, Any] | None = None) -> list[Field]:
    fields = []
    for name, given in schema.get("properties", {}).items():
        own = _plain(given, schema)
        options = [True, False] if own.get("type") == "boolean" else own.get("enum")
        options = options if isinstance(options, list) else []
        kind = "choice" if options else _kind(own, schema)
        fields.append(
            Field(
                name,
                kind,
                str(own.get("description", "")),
                name in schema.get("required", ()),
                _typed((values or {}).get(name), kind),
                _typed(own.get("default"), "text" if kind == "choice" else kind),
                [(_typed(each, "choice"), _typed(each, "text")) for each in options if each is not None],
            )
        )
    return fields


def _plain(schema: Any, root: Mapping[str, Any]) -> dict[str, Any]:
    """Without a reference, and without the "or null" of an optional field."""
    if not isinstance(schema, dict):
        return {}
    if isinstance(either := schema.get("anyOf"), list):
        others = [each for each in either if each != {"type": "null"}]
        schema = others[0] | schema if len(others) == 1 and isinstance(others[0], dict) else schema
    defined = root.get("$defs")
    target = defined.get(str(schema.get("$ref")).removeprefix("#/$defs/")) if isinstance(defined, dict) else None
    return target | schema if isinstance(target, dict) else dict(schema)


def _kind(schema: dict[str, Any], root: Mapping[str, Any]) -> str:
    if schema.get("type") == "array" and _plain(schema.get("items"), root).get("type") == "string":
        return "list"
    return "date" if schema.get("format") == "date" else _SIMPLE.get(str(schema.get("type")), "json")


def _typed(value: Any, kind: str) -> str:
    if value is None:
        return ""
    if kind == "list" and isinstance(value, list):
        return "\n".join(map(str, value))
    return value if isinstance(value, str) and kind not in ("choice", "json") else json.dumps(value, ensure_ascii=False)
