"""Decides which conditions are alternatives to each other, and not just thresholds that stand side by side."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, permutations

from sopdesk.text.brackets.conditions import Condition
from sopdesk.text.units import UNITS


@dataclass(frozen=True)
class Bracket:
    """Both parts are verbatim from the passage, each within one line."""

    text: str
    lead_in: str | None


@dataclass(frozen=True)
class Candidate:
    """A list item, clause or table row that has a condition."""

    bracket: Bracket
    condition: Condition
    topic: str | None = None
    subject: frozenset[str] = frozenset()  # the terms before the condition
    outcome: frozenset[str] = frozenset()  # the terms after it
    figures: frozenset[str] = frozenset()  # the dimensions of the outcome's quantities
    is_deadline: bool = False  # "within 30 days" is a bracket only beside a plainer one


Group = list[Candidate]

_TERM = re.compile(r"(?=([\u4e00-\u9fff]{2}))|\b([a-z]{3,})")
_FILLER = re.compile(
    r"\b(?:and|but|the|for|with|who|those|have|has|you|your|they|are|then|after|employees?|staff)\b"
    "|[连继持]续|累计|员工|同仁|[已其但如若在者的]"
)


def terms(folded: str) -> frozenset[str]:
    return frozenset(pair or word.removesuffix("s") for pair, word in _TERM.findall(_FILLER.sub(" ", folded)))


def split_into_groups(candidates: Iterable[Candidate]) -> list[Group]:
    """Candidates of one dimension, in reading order. A new group starts where the scale starts again."""
    runs: list[Group] = []
    for candidate in candidates:
        if runs and continues(runs[-1], candidate):
            runs[-1].append(candidate)
        else:
            runs.append([candidate])
    return [run for run in runs if _lists_brackets(run)]


def continues(run: Group, candidate: Candidate) -> bool:
    if (
        candidate.condition.dimension == "duration"
        and candidate.topic
        and any(member.topic not in (None, candidate.topic) for member in run)
    ):
        return False
    new = candidate.condition
    overlapped = [member.condition for member in run if _overlap(member.condition, new)]
    if not overlapped:
        return True
    spans = [(member.condition.first, member.condition.last) for member in (*run, candidate)]
    in_order = all(a <= b for a, b in pairwise(spans)) or all(a >= b for a, b in pairwise(spans))
    return in_order and all(_same_ladder(old, new) for old in overlapped)


def is_ladder(group: Group) -> bool:
    """Lower bounds only (滿一年, 滿三年), or upper bounds only."""
    return not any(member.condition.high for member in group) or not any(member.condition.low for member in group)


def _overlap(a: Condition, b: Condition) -> bool:
    same = (a.first, a.last) == (b.first, b.last)
    return same or max(a.first[0], b.first[0]) < min(a.last[0], b.last[0])


def _same_ladder(a: Condition, b: Condition) -> bool:
    return (a.first, a.last) == (b.first, b.last) or outranks(a, b) or outranks(b, a)


def outranks(narrow: Condition, wide: Condition) -> bool:
    """Whether `wide` is open at one end and `narrow` is a further step towards that end."""
    if wide.high is None:
        return narrow.first > wide.first
    return wide.low is None and narrow.last < wide.last


def _lists_brackets(run: Group) -> bool:
    if len({(member.condition.first, member.condition.last) for member in run}) < 2:
        return False
    if all(member.is_deadline for member in run):
        return False
    conditions = [member.condition for member in run]
    if is_ladder(run):
        # "Sick leave up to 14 days; unpaid leave up to 30 days" are two limits, not two steps.
        rises = conditions[0].last <= conditions[-1].last
        return rises and all(member.subject <= run[0].subject for member in run)
    return sum(c.low is not None for c in conditions) > 1 or any(_meet(a, b) for a, b in permutations(conditions, 2))


def _meet(lower: Condition, upper: Condition) -> bool:
    """No more than one unit lies between them."""
    if not lower.high or not upper.low:
        return False
    step = max(UNITS[bound.quantity.unit].size for bound in (lower.high, upper.low))
    return 0 <= upper.first[0] - lower.last[0] <= step
