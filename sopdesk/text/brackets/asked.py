"""The quantities of a question that may say which bracket is meant."""

import re
from dataclasses import dataclass, replace

from sopdesk.text.brackets.conditions import Condition, Point, find_conditions
from sopdesk.text.brackets.topics import topic_after, topic_before
from sopdesk.text.fold import fold
from sopdesk.text.numerals import NUMBER, parse_number
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.units import UNITS


@dataclass(frozen=True)
class Asked:
    """One point, or the span between two when the question gives a range (三到五年, 十幾年)."""

    quantity: Quantity
    first: Point
    last: Point
    topic: str | None


_PAUSE = re.compile(r"[,;。?!]|\. ")
_RATE_OR_REMAINDER_BEFORE = re.compile(
    r"(?:每满?|(?<!出)差|还[有剩要]|再过|剩下?|提[前早]|\b(?:per|every|each|another)) ?\Z"
)
_REMAINDER_AFTER = re.compile(r" (?:short|shy|left|until|away from|in advance|from now)\b|[以之]?后(?!,?[有可能])")
_PER_ONE = re.compile(r"内|[^,]{0,4}(?:有|可|能|最多|上限|几|多少|总共)")
_ELAPSED_BEFORE = re.compile(
    r"(?:[满了]|刚好|出差|外派|住院|\b(?:for|after|been|here|worked|about|only|just|exactly|take)) ?\Z"
)
_AGE_BEFORE = re.compile(r"(?:\b(?:i'm|i am|turn(?:ed|ing|s)?)|年[龄纪]是?|我今年) ?\Z")
_ABOUT_MONEY = re.compile(
    r"薪|工资|金额|费|钱|款|价|[买购花卖]|报[帐账销支]|业绩|销售|预算|收入"
    r"|salary|cost|pric|spen[dt]|purchas|buy|expens|amount|sales|sold|budget|loan|invoice|earn|income"
)
_LATE_BEFORE = re.compile(r"(?:迟到|早退|晚到|加班)了? ?\Z")  # 遲到45分 is not a score
_TOTAL_BEFORE = re.compile(r"(?:共计?|合计|总[计价额]|\btotal(?:l?ing| of| is)?)[是为:]? ?\Z")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_ORDINAL = re.compile(
    rf"第 ?(?P<chinese>{NUMBER}) ?(?=次|年|个月|周)"
    rf"|\b(?:(?P<digits>[0-9]{{1,2}})(?:st|nd|rd|th)|(?P<word>{'|'.join(_ORDINALS)}))(?= (?:year|month|week|time)\b)"
)


def find_asked(question: str) -> list[Asked]:
    folded = _ORDINAL.sub(_as_cardinal, fold(question))
    conditions = find_conditions(folded, [_with_implied_unit(folded, q) for q in find_quantities(folded)])
    asked: list[Asked] = []
    for at, condition in enumerate(conditions):
        earliest = conditions[at - 1].end if at else 0
        quantity = condition.quantities[0]
        before = _PAUSE.split(folded[earliest : quantity.start])[-1]
        after = folded[condition.end : condition.end + 30]
        topic = (topic_after(after) or topic_before(before)) if quantity.dimension == "duration" else None
        if asked and before.strip() in ("、", "或", "or"):  # 年資三、四年
            topic = topic or asked[-1].topic
        if _TOTAL_BEFORE.search(before):  # 每台4萬元，共12萬元
            asked = [part for part in asked if part.quantity.dimension != quantity.dimension]
        if not _is_beside_the_point(folded, quantity, before, after, topic):
            asked.append(Asked(quantity, *_span(condition), topic))
    return asked


def _as_cardinal(ordinal: re.Match[str]) -> str:
    """The fifth time makes five times, but in the third year only two are complete."""
    written = ordinal["chinese"] or ordinal["digits"]
    number = parse_number(written) if written else _ORDINALS.index(ordinal["word"]) + 1
    if not number:
        return ordinal[0]
    return f" {number}" if ordinal.string.startswith(("次", " time"), ordinal.end()) else f" {number - 1}-{number}"


def _with_implied_unit(folded: str, quantity: Quantity) -> Quantity:
    if quantity.unit == "point" and _LATE_BEFORE.search(folded, max(0, quantity.start - 4), quantity.start):
        return replace(quantity, unit="minute")
    if quantity.unit != "number":
        return quantity
    if quantity.value < 100:
        is_age = _AGE_BEFORE.search(folded, max(0, quantity.start - 10), quantity.start)
        return replace(quantity, unit="age") if is_age else quantity
    return replace(quantity, unit="dollar") if _ABOUT_MONEY.search(folded) else quantity


def _is_beside_the_point(folded: str, quantity: Quantity, before: str, after: str, topic: str | None) -> bool:
    """Time still to come (還有三年退休), or the 一年 of 一年有幾天, which means "per year"."""
    if quantity.dimension not in ("duration", "time"):
        return False
    if _RATE_OR_REMAINDER_BEFORE.search(before):
        return True
    if _REMAINDER_AFTER.match(after) and topic != "service" and not before.endswith("满"):
        return True
    if quantity.value != 1 or quantity.lean or _ELAPSED_BEFORE.search(before):
        return False
    if folded.startswith(("a ", "an "), quantity.start):
        return not after.startswith((" ago", " of "))
    if quantity.dimension == "time" and not re.search("几|多少", after):
        return False
    return bool(_PER_ONE.match(after)) and topic_before(before[-4:]) is None


def _span(condition: Condition) -> tuple[Point, Point]:
    quantity = condition.quantities[0]
    if condition.low and condition.high and not condition.is_exact:
        return (condition.first[0], 1), (condition.last[0], -1)
    if quantity.spread:
        return (quantity.size, 1), (quantity.size + quantity.spread * UNITS[quantity.unit].size, -1)
    point = (quantity.size, quantity.lean) if quantity.lean else condition.first if condition.low else condition.last
    return point, point
