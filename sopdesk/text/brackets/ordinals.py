"""Brackets that are written as ordinals: 第2年, "Years 1-2". The second year starts when one is complete."""

import re
from decimal import Decimal

from sopdesk.text.brackets.conditions import Bound, Condition, find_conditions
from sopdesk.text.moments import ORDINALS, ordinal_value
from sopdesk.text.quantities import Quantity

_N = r"\d\d?(?![\d.,]\d|\d)|[一二三四五六七八九十]{1,3}"
_NTH = rf"(?<!\d)\d\d?(?:st|nd|rd|th)|{'|'.join(ORDINALS)}"
_TO = r" ?(?:[-~〜–—至到、及与和]|to|through|and|&) ?"
_FORMS = re.compile(
    r"(?P<after>\bafter (?:the |your )?)?"
    rf"(?P<opens>自|从|\bfrom (?:the |your )?|\bstarting (?:in |with )?(?:the |your )?)?(?:"
    rf"第 ?(?P<first>{_N}) ?(?:年?{_TO}第? ?(?P<last>{_N}) ?)?年(?!度)"
    rf"|(?<!\d )(?<!\d)\byears? (?P<first_>{_N})(?:{_TO}(?:year )?(?P<last_>{_N}))?(?! ?(?:days?|weeks?|hours?|%))"
    rf"|\b(?P<first__>{_NTH})(?: year)?(?:{_TO}(?:the )?(?P<last__>{_NTH}))?(?:(?<= year)| years?\b)"
    r")(?P<onwards> ?(?:\(含\))?(?:起|开始|及?以[上后]|之后|\+|onwards?"
    r"|(?:and|or) (?:above|after|beyond|later|up|over|more)\b))?"
)


def conditions_in_rule(folded: str, quantities: list[Quantity]) -> list[Condition]:
    """As `find_conditions`, for a document's text."""
    ordinals = [condition for found in _FORMS.finditer(folded) if (condition := _condition(found))]
    others = [each for each in quantities if not any(o.start < each.end and each.start < o.end for o in ordinals)]
    return sorted([*find_conditions(folded, others), *ordinals], key=lambda condition: condition.start)


def counts_years_of_service(folded: str) -> bool:
    return bool(_FORMS.search(folded))


def _condition(found: re.Match[str]) -> Condition | None:
    said = {name.rstrip("_"): text for name, text in found.groupdict().items() if text}
    first, last = ordinal_value(said["first"]), ordinal_value(said.get("last", said["first"]))
    if not 0 < last >= first:
        return None

    def completed(years: int) -> Quantity:
        return Quantity(Decimal(years), "year", *found.span())

    is_open = "last" not in said and not said.keys().isdisjoint(["after", "opens", "onwards"])
    first += "after" in said
    return Condition(
        Bound(completed(max(first - 1, 0))), None if is_open else Bound(completed(last), False), *found.span()
    )
