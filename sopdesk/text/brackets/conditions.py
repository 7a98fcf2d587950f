"""Reads the bounds around quantities: 二年以上三年未滿, "at least 3 but less than 5 years", 3-5."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum

from sopdesk.text.quantities import Quantity

# A size, and -1, 0 or 1 for just below it, on it or just above it. Tuples compare in the right order.
Point = tuple[Decimal, int]
_LOWEST: Point = (Decimal("-Infinity"), 0)
_HIGHEST: Point = (Decimal("Infinity"), 0)


class Firmness(IntEnum):
    """How plainly a bound says that it includes its own value. Where two brackets share an end, the firmer has it."""

    BARE = 0  # 3-5
    WORDED = 1  # 五年以上, "up to 5"
    NOTED = 2  # 五年（含）以上


@dataclass(frozen=True)
class Bound:
    quantity: Quantity
    inclusive: bool = True
    firmness: Firmness = Firmness.WORDED


@dataclass(frozen=True)
class Condition:
    low: Bound | None
    high: Bound | None
    start: int
    end: int

    @property
    def quantities(self) -> list[Quantity]:
        return [bound.quantity for bound in (self.low, self.high) if bound]

    @property
    def dimension(self) -> str:
        return self.quantities[0].dimension

    @property
    def first(self) -> Point:
        return (self.low.quantity.size, 0 if self.low.inclusive else 1) if self.low else _LOWEST

    @property
    def last(self) -> Point:
        return (self.high.quantity.size, 0 if self.high.inclusive else -1) if self.high else _HIGHEST

    @property
    def is_exact(self) -> bool:
        """A quantity with no word of comparison."""
        return self.first == self.last

    def holds(self, point: Point) -> bool:
        return self.first <= point <= self.last


_MORE = "(?:more|greater|longer|higher|older) than|over|above|exceed(?:s|ing)?|in excess of|beyond"
_LESS = "(?:less|fewer|shorter|lower|younger) than|under|below"
_NOT = "(?:not?|n't) "
# The leftmost match wins, so 未滿 is never read as 滿.
_BEFORE = re.compile(
    "(?:(?<![a-z])|(?![a-z]))(?:"
    f"(?P<at_most>[不未没]得?(?:超过|超出|逾|[高多大]于)|[小少低]于或?等于|[至最]多|<=|=<|[≤≦⩽]"
    f"|{_NOT}(?:to )?(?:{_MORE})"
    f"|(?:{_LESS}) or equal to|up to(?: and including)?|at most|within|(?:a )?maximum of)"
    f"|(?P<at_least>不得?[低少小]于|[大多高]于或?等于|[至最]少|[已年届]?满|已?达到?|>=|[≥≧⩾]|{_NOT}(?:{_LESS})"
    f"|(?:{_MORE}) or equal to|at least|(?:a )?minimum of|(?:after|upon|on) (?:completing|reaching|completion of)"
    "|after|from|completed)"
    f"|(?P<below>年?[不未没][满足到及]|未达到?|[小少低]于|<|{_LESS})"
    f"|(?P<above>超过|超出|逾|[大多高]于|>|{_MORE})"
    r"|(?P<between>between|介于)"
    r")(?: the| an?)?[ *]{0,3}第? ?\Z"
)
_NOTE = (
    r"(?: ?\( ?(?:(?P<{0}out>不含|不包[含括]|exclusive|excluding|not including)"
    r"|(?P<{0}in>含|包[含括]|inclusive|including))"
    r"(?:本数| ?[0-9一二两三四五六七八九十][^()]{{0,10}})?\))?"
)
_AFTER = re.compile(
    _NOTE.format("early_") + r"\*{0,2}(?:'? (?:of )?(?:continuous )?(?:service|employment))? ?(?:"
    r"(?P<at_least>[及或]?以上|起(?!算)|\+"
    r"|(?:or|and|&) (?:more|above|over|longer|greater|higher|older|up(?! to))\b(?! than))"
    r"|(?P<at_most>[及或]?以下|[以之]?内"
    r"|(?:or|and|&) (?:less|fewer|below|under|shorter|lower|younger)\b(?! than| [$0-9]))"
    r"|(?P<below>未满(?! ?(?:[0-9一二两三四五六七八九十半$]|新台币|nt)))"
    r")?" + _NOTE.format("late_")
)
_INSIDE = re.compile(r"(?P<at_least>\+| or more)|(?P<at_most> or (?:less|fewer))")  # "3 or more years"
_DASH = re.compile(r"[ *]{0,3}(?:[-~〜–—―−至到]{1,2}|to|through|thru)[ *]{0,3}第? ?")
_AND = re.compile(r" ?(?:and|[与和及]) ?")
_NEXT_GRADE = re.compile(r" ?(?:、|[与和及或/]|and|or) ?第? ?")
_BOTH = re.compile(r"[ ,、*]{0,3}(?:[-~〜–—至到但且而]|但是|并且|and|but|to|yet)?[ ,*]{0,3}(?:尚|仍|在|is )?")
_BUT = re.compile(r",? ?(?:但|且|but|and) ?")
_BETWEEN_SIGNS = re.compile(r" ?(<=|[<≤≦]) ?[^<≤≦0-9|,;]{1,20}")


def find_conditions(folded: str, quantities: list[Quantity]) -> list[Condition]:
    """One condition for each quantity, or for each pair of them that makes a range."""
    conditions: list[Condition] = []
    for index, quantity in enumerate(quantities):
        following = quantities[index + 1].start if index + 1 < len(quantities) else len(folded)
        condition = _read(folded, quantity, conditions[-1].end if conditions else 0, following)
        if conditions and (both := _join(folded, conditions[-1], condition)):
            conditions[-1] = both
        else:
            conditions.append(condition)
    return conditions


def _read(folded: str, quantity: Quantity, earliest: int, following: int) -> Condition:
    before = _BEFORE.search(folded, min(max(earliest, quantity.start - 30), quantity.start), quantity.start)
    after = _AFTER.match(folded, quantity.end)
    assert after  # every part of the pattern is optional
    suffix = next((kind for kind in ("at_least", "at_most", "below") if after[kind]), None)
    prefix = before.lastgroup if before else None
    written = folded[quantity.start : quantity.end]
    # 超過三年以上 excludes three years, as its first word says; in 滿三年以內 the last word is the one that compares.
    kind = suffix if suffix and prefix in (None, "at_least", "between") else prefix
    if not kind and (inside := _INSIDE.search(written)):
        kind = inside.lastgroup

    excluded = bool(after["early_out"] or after["late_out"] or "(不含)" in written)
    included = bool(after["early_in"] or after["late_in"] or "(含)" in written)
    inclusive = included or not (excluded or kind in ("below", "above"))
    opens_range = kind in (None, "between") or (before is not None and before[0].startswith("from") and not suffix)
    firmness = Firmness.NOTED if included else Firmness.BARE if opens_range else Firmness.WORDED
    bound = Bound(quantity, inclusive, firmness)
    start = before.start() if before else quantity.start
    end = min(after.end(), following) if suffix or included or excluded else quantity.end
    low, high = kind not in ("at_most", "below"), kind not in ("at_least", "above")
    return Condition(bound if low else None, bound if high else None, start, end)


def _join(folded: str, left: Condition, right: Condition) -> Condition | None:
    if left.dimension != right.dimension:
        return None
    gap = folded[left.end : right.start]
    if (
        left.dimension == "grade"
        and right.is_exact
        and right.first[0] - left.last[0] == 1
        and _NEXT_GRADE.fullmatch(gap)
    ):
        return replace(left, high=right.high, end=right.end)
    if left.low and left.high and left.low != left.high:
        return None
    if not left.low and not right.high and right.low and _BUT.fullmatch(gap) and right.first < left.last:
        return Condition(right.low, left.high, left.start, right.end)
    low = left.low
    high = right.high or (right.low if _DASH.fullmatch(gap) and folded.startswith("满", right.start) else None)
    if not low or not high or low.quantity.size >= high.quantity.size:
        return None
    if not right.low and left.high and (sign := _BETWEEN_SIGNS.fullmatch(gap)):  # 1 ≤ 年資 < 3
        return Condition(Bound(low.quantity, inclusive=sign[1] != "<"), high, left.start, right.end)
    joined = (
        _DASH.fullmatch(gap)
        or (not right.low and (not left.high or gap.strip(" ,") or not gap) and _BOTH.fullmatch(gap))
        or (folded.startswith(("between", "介于"), left.start) and _AND.fullmatch(gap))
    )
    return replace(left, high=high, end=right.end) if joined else None
