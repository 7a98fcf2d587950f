"""Brackets whose condition stands alone, as a heading or on the line above its outcome."""

import re
from collections.abc import Sequence

from sopdesk.text.brackets.choice import select_brackets
from sopdesk.text.brackets.conditions import Point
from sopdesk.text.brackets.ordinals import conditions_in_rule
from sopdesk.text.quantities import LIST_MARKER, find_quantities, fold_keeping_markers

_LONGEST_LABEL = 90  # in bytes
_MARKER = re.compile(LIST_MARKER)
_GOES_ON = re.compile(r"[,;:。]|\.(?![0-9])")


def is_label(line: str) -> bool:
    """One condition and no outcome: "- Less than 1 year of service"."""
    if len(line.encode()) > _LONGEST_LABEL:
        return False
    folded = fold_keeping_markers(line).rstrip(" *:")
    conditions = conditions_in_rule(folded, find_quantities(folded))
    return len(conditions) == 1 and not conditions[0].is_exact and not _GOES_ON.search(folded, conditions[0].end)


def judge_labels(question: str, labels: Sequence[str]) -> dict[str, bool]:
    """Whether each holds the question's quantity. Those that are not brackets of one scale are left out."""
    bare = {label: _without_marker(label).strip(" *:：") for label in labels if is_label(label)}
    in_order = sorted(bare, key=lambda label: _bounds(bare[label]))  # headings arrive in the order of their scores
    items = {f"- {bare[label]}: this applies": label for label in in_order}
    choice = select_brackets(question, "\n".join(items))
    brackets = (*choice.held, *choice.others) if choice else ()
    return {items[each.text]: each in choice.held for each in brackets if choice and each.text in items}


def _without_marker(label: str) -> str:
    marker = _MARKER.match(fold_keeping_markers(label))
    return label[marker.end() :] if marker else label


def _bounds(label: str) -> list[tuple[Point, Point]]:
    conditions = conditions_in_rule(fold_keeping_markers(label), find_quantities(label))
    return [(condition.first, condition.last) for condition in conditions]
