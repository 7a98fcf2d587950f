"""The vector names and payload that every adapter uses."""

from datetime import date

from sopdesk.store.index.protocol import Point
from sopdesk.store.scope import Scope

DENSE, SPARSE = "dense", "sparse"
KEYWORD_FIELDS, INTEGER_FIELDS = ("knowledge_base", "document", "groups"), ("from", "until")
_EVERYONE = "*"  # not a valid group name


def payload_of(point: Point) -> dict[str, object]:
    return {
        "knowledge_base": point.knowledge_base_id,
        "document": point.document_id,
        "groups": list(point.groups) or [_EVERYONE],
        "from": (point.effective_from or date.min).toordinal(),
        "until": point.effective_until.toordinal() if point.effective_until else date.max.toordinal() + 1,
    }


def allowed_values(scope: Scope) -> dict[str, list[str]]:
    """A point is in the scope if each of these fields has one of the values, and its edition is in force."""
    groups = {} if scope.groups is None else {"groups": [_EVERYONE, *scope.groups]}
    return {"knowledge_base": list(scope.knowledge_base_ids), **groups}
