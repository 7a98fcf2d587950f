"""Whether a group's own documents have a rule on what is asked, and so which rule comes first.

`python -m benchmarks.offices --fit` fits the weights.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from sopdesk.encoders.protocols import closeness_of
from sopdesk.retrieval.candidates import Hit
from sopdesk.retrieval.inquiry import Inquiry
from sopdesk.retrieval.results import Standing
from sopdesk.retrieval.weights import Signals, probability, score
from sopdesk.retrieval.whom import Whom
from sopdesk.text.quantities import find_quantities

HAS_A_RULE, MAY_HAVE_ONE = 0.4, 0.2
_WITHIN_REACH = 8.0  # of the best hit's rough score. The asker's own group is always weighed
_MOST_GROUPS = 6
_SAME_SUBJECT = 0.6  # of the way from the cosine of unrelated texts to 1


@dataclass(frozen=True)
class Rules:
    first: Inquiry
    beside: list[Inquiry] = field(default_factory=list)
    standing: Standing | None = None
    chance: float | None = None  # that the first is a rule on this, if it is a group's


def rules_for(
    whom: Whom, general: Inquiry, hits: Sequence[Hit], judged: Callable[[list[Hit]], Inquiry], floor: float
) -> Rules:
    """`hits` are from all the documents in force, and `floor` is the cosine of unrelated texts."""
    by_group = defaultdict[tuple[str, ...], list[Hit]](list)
    for hit in (hit for hit in hits if hit.chunk.applies_to):
        by_group[tuple(hit.chunk.applies_to or ())].append(hit)

    def with_chances(is_own: bool) -> list[tuple[float, Inquiry]]:
        near = (its for groups, its in by_group.items() if whom.groups.isdisjoint(groups) != is_own)
        theirs = [its for its in near if is_own or its[0].rough >= hits[0].rough - _WITHIN_REACH][:_MOST_GROUPS]
        found = (each for each in map(judged, theirs) if each.picks)
        return sorted(
            ((chance_of_a_rule(_signals(each, general, floor)), each) for each in found), key=lambda each: -each[0]
        )

    def is_the_general_rule_for(rule: Inquiry) -> bool:
        return bool(general.picks) and (general.log_odds >= 0 or _closeness(rule, general, floor) >= _SAME_SUBJECT)

    own = [(chance, each) for chance, each in with_chances(is_own=True) if chance >= MAY_HAVE_ONE]
    if own and (own[0][0] >= HAS_A_RULE or (whom.names and general.log_odds < 0)):
        (chance, first), beside = own[0], [each for chance, each in own[1:] if chance >= HAS_A_RULE]
        return Rules(first, [*beside, *[general] * is_the_general_rule_for(first)], "own", chance)
    if own and is_the_general_rule_for(own[0][1]):
        return Rules(general, [own[0][1]], "maybe_own")
    if whom.is_known and general.log_odds >= 1:
        return Rules(general)
    others = [each for chance, each in with_chances(is_own=False) if chance >= HAS_A_RULE]
    if others and not is_the_general_rule_for(others[0]):
        return Rules(others[0], others[1:], "others", probability(others[0].log_odds))
    differing = [each for each in others if not whom.is_known and _figures(each) != (_figures(general) or None)]
    return Rules(general, differing, "depends" if differing else None)


def chance_of_a_rule(signals: Signals) -> float:
    return probability(score(_weights(), signals))


def _signals(own: Inquiry, general: Inquiry, floor: float) -> Signals:
    """A few documents make anything in them look like the answer, so they are measured against the general rule."""
    ours, theirs = own.signals, general.signals or {"logit": -6, "likeness": 0.3}
    alike, vector = _closeness(own, general, floor), own.lines[0].chunk.vector
    likest = max((float(vector @ each.chunk.vector) for each in general.candidates), default=floor)
    return {
        "bias": 1,
        "alone": own.log_odds,
        "general": max(general.log_odds, -3),
        "logit": ours["logit"],
        "logit_ahead": max(min(ours["logit"] - theirs["logit"], 3), -8),
        "likeness_ahead": min(ours["likeness"] - theirs["likeness"], 0.15),
        "topic_mentioned": ours["topic_mentioned"],
        "like_a_sure_rule": alike * (general.log_odds > 0),
        # Then it stands in for that other general rule, and not for this one.
        "liker_another": closeness_of(likest, floor) - alike if general.picks else 0,
    }


def _closeness(own: Inquiry, general: Inquiry, floor: float) -> float:
    if not general.picks:
        return 0
    return closeness_of(float(own.lines[0].chunk.vector @ general.lines[0].chunk.vector), floor)


def _figures(inquiry: Inquiry) -> set[object]:
    return {(each.dimension, each.size) for pick in inquiry.picks[:1] for each in find_quantities(pick.text)}


@cache
def _weights() -> Signals:
    return dict(json.loads(files(__package__).joinpath("supplements.json").read_bytes()))
