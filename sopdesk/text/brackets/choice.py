"""Holds the quantities of a question against each group of brackets in a passage."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from sopdesk.text.brackets.asked import Asked, find_asked
from sopdesk.text.brackets.conditions import Condition, Firmness, Point
from sopdesk.text.brackets.groups import Bracket, Candidate, Group, outranks, terms
from sopdesk.text.brackets.prose import groups_in_prose
from sopdesk.text.brackets.tables import groups_in_table, is_table_row
from sopdesk.text.fold import fold
from sopdesk.text.quantities import find_quantities
from sopdesk.text.units import UNITS, counts_in_months, same_currency

# Far above a real passage. Past any of these nothing is chosen.
LONGEST_TEXT, MOST_LINES, MOST_QUANTITIES = 10_000, 300, 300

# How far a count of days can be from the mean length of so many months.
_CALENDAR_SLACK = Decimal("2.5")
_SHORTEST_SCALE_OF_SERVICE = 90  # days


@dataclass(frozen=True)
class BracketChoice:
    held: tuple[Bracket, ...]  # best first; empty when the quantity is outside every bracket
    others: tuple[Bracket, ...]  # their siblings, which do not apply


def select_brackets(question: str, passage: str) -> BracketChoice | None:
    """None when the passage lists no brackets that a quantity of the question can be compared with."""
    if _too_large(question) or not (asked := find_asked(question)) or _too_large(passage):
        return None
    wording = terms(fold(question))
    held: list[Bracket] = []
    others: list[Bracket] = []
    for group in sorted(_groups(passage), key=lambda group: -len(wording & _wording_of(group))):
        points = [point for each in _comparable(asked, group) for point in _points(each, group)]
        holders = [member.bracket for point in points for member in _holders(group, point, wording)]
        # Between the rows for 5 and for 10 years, only the reader can tell whether the first still applies.
        if holders or (points and not any(_is_milestone(member.condition) for member in group)):
            held += holders
            others += [member.bracket for member in group if member.bracket not in holders]
    if not held and not others:
        return None
    # A row with two conditions (a grade and years of service) must meet both.
    held = [bracket for bracket in dict.fromkeys(held) if bracket not in others]
    return BracketChoice(tuple(held), tuple(dict.fromkeys(others)))


def _too_large(text: str) -> bool:
    return len(text) > LONGEST_TEXT or text.count("\n") > MOST_LINES or len(find_quantities(text)) > MOST_QUANTITIES


def _groups(passage: str) -> list[Group]:
    stretches = groupby(passage.split("\n"), is_table_row)
    return [g for is_table, lines in stretches for g in (groups_in_table if is_table else groups_in_prose)(list(lines))]


def _wording_of(group: Group) -> frozenset[str]:
    return terms(fold(" ".join(f"{member.bracket.lead_in or ''} {member.bracket.text}" for member in group)))


def _is_milestone(condition: Condition) -> bool:
    return condition.is_exact and condition.dimension != "grade"


def _comparable(asked: list[Asked], group: Group) -> list[Asked]:
    """The quantities that measure what the group does; those that say so outright displace the rest."""
    bounds = [quantity for member in group for quantity in member.condition.quantities]
    alike = [each for each in asked if each.quantity.dimension == bounds[0].dimension]
    if bounds[0].dimension == "money":
        return [each for each in alike if all(same_currency(each.quantity.unit, bound.unit) for bound in bounds)]
    if bounds[0].dimension != "duration":
        return alike
    topic = next((member.topic for member in group if member.topic), None)
    calendars = {counts_in_months(bound.unit) for bound in bounds}
    if topic and (on_topic := [each for each in alike if each.topic == topic]):
        return [each for each in on_topic if counts_in_months(each.quantity.unit) in calendars] or on_topic
    alike = [each for each in alike if not (topic and each.topic)]
    if max(bound.size for bound in bounds) < _SHORTEST_SCALE_OF_SERVICE:
        alike = [each for each in alike if each.topic != "service"]
    if same_units := [each for each in alike if counts_in_months(each.quantity.unit) in calendars]:
        return [each for each in same_units if each.topic == "service"] or same_units
    # "5 days" is no answer to brackets of years, nor "2 years" to brackets of days.
    sizes = [bound.size for bound in bounds if bound.size]
    return [each for each in alike if min(sizes) / 2 <= each.quantity.size <= max(sizes) * 5]


def _points(asked: Asked, group: Group) -> list[Point]:
    """Enough points to meet every bracket that the quantity may be in."""
    points = [asked.first, asked.last]
    for bound in (quantity for member in group for quantity in member.condition.quantities):
        around = [(bound.size, side) for side in (0, 1, -1)]
        in_other_units = counts_in_months(bound.unit) != counts_in_months(asked.quantity.unit)
        if in_other_units and abs(bound.size - asked.quantity.size) <= _CALENDAR_SLACK:
            points += around
        else:
            points += [point for point in around if asked.first < point < asked.last]
    return list(dict.fromkeys(points))


def _holders(group: Group, point: Point, wording: frozenset[str]) -> list[Candidate]:
    holders = [member for member in group if member.condition.holds(point)] or _across_gap(group, point)
    ends = [_firmness_at(point, member.condition) for member in holders]
    firmest = max((end for end in ends if end is not None), default=None)
    holders = [member for member, end in zip(holders, ends, strict=True) if end in (None, firmest)]
    holders = [member for member in holders if not any(_displaces(other, member, wording) for other in holders)]
    return sorted(holders, key=lambda member: (-member.condition.first[0], member.condition.last))


def _firmness_at(point: Point, condition: Condition) -> Firmness | None:
    """None when the point is not one of the condition's ends."""
    if condition.is_exact:
        return Firmness.WORDED
    ends = (bound for bound in (condition.low, condition.high) if bound and (bound.quantity.size, 0) == point)
    return next((bound.firmness for bound in ends), None)


def _displaces(higher: Candidate, lower: Candidate, wording: frozenset[str]) -> bool:
    """The furthest step reached holds, unless an earlier one grants something else that the question asks about."""
    a, b = higher.condition, lower.condition
    merely_touch = (b.high is None and a.last[0] == b.first[0]) or (b.low is None and a.first[0] == b.last[0])
    if merely_touch or not outranks(a, b):
        return False
    return bool(higher.figures & lower.figures) or not wording & (lower.outcome - higher.outcome)


def _across_gap(group: Group, point: Point) -> list[Candidate]:
    """Between "0-2 years" and "3-5 years", years count once completed. Other units may be rounded either way."""
    for below in group:
        if not (high := below.condition.high) or not high.inclusive or point < below.condition.last:
            continue
        next_whole = (high.quantity.size + UNITS[high.quantity.unit].size, 0)
        above = [member for member in group if member.condition.first == next_whole]
        if above and point < next_whole:
            same = [member for member in group if member.condition.last == below.condition.last]
            return same if high.quantity.unit in ("year", "month", "week", "age") else [*same, *above]
    return []
