"""Finds the figures that an answer claims, and tells whether a source has them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise

from sopdesk.agent.citing import MARKER
from sopdesk.retrieval.results import Passage
from sopdesk.text.fold import fold
from sopdesk.text.markers import leading_marker
from sopdesk.text.numerals import NUMBER, parse_number
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.sections import HEADING_SEPARATOR

_NUMBER = re.compile(NUMBER)
_MEASURED = {"duration", "time", "money", "percent"}  # here the unit must agree too: 10 years is not 10 days
_LINE_START = re.compile(r"^[ \t>#]+", re.MULTILINE)
_ADDRESS = re.compile(r"https?://[!-~]{1,500}|[\w.+-]{1,64}@[a-z0-9.-]{1,200}", re.ASCII | re.IGNORECASE)
_PLACE = re.compile(
    r"(?<![a-z])(?:articles|sections|clauses|art\.|pp?\.|items?|paragraphs?|para\.|table|appendix|edition|passage)"
    r" ?\(?[0-9][0-9.-]{0,12}(?:(?:, | and )[0-9][0-9.]{0,8}(?![0-9.]* ?(?:day|year|month|week|hour)))?"
    r"|(?:附[表件录]|页码?:?) ?[0-9]{1,3}"
)
_HALF = re.compile("半|half|二分之一|1/2")
_ENDS_A_CLAUSE = re.compile(r" ?(?:[,.;。、\n]|$|的?.{0,2}假|of )")


@dataclass(frozen=True)
class Figure:
    quantity: Quantity
    written: str


class Source:
    """The figures of some texts. `computed` ones, from tools, may be rounded."""

    def __init__(self, texts: Iterable[str], computed: bool = False) -> None:
        text = "\n".join(texts)
        self._computed = computed
        self._quantities = [part for each in find_quantities(text) for part in (each, *parts_of(each, text))]
        self._numbers = {parse_number(number[0]) for number in _NUMBER.finditer(fold(text))}
        if _HALF.search(fold(text)):
            self._quantities += [Quantity(Decimal(50), "percent", 0, 0), Quantity(Decimal("0.5"), "number", 0, 0)]

    def has(self, claimed: Quantity) -> bool:
        if claimed.unit == "number" and claimed.value in self._numbers:
            return True
        return any(same(claimed, known) or self._rounds_to(known, claimed) for known in self._quantities)

    def _rounds_to(self, known: Quantity, claimed: Quantity) -> bool:
        if not self._computed or known.unit != "number" or known.value > 10**15 or claimed.value > 10**15:
            return False
        places = Decimal(10) ** max(-9, min(0, int(claimed.value.as_tuple().exponent)))
        value = known.value * 100 if claimed.unit == "percent" and known.value < 10 else known.value
        return claimed.value in (value.quantize(places, ROUND_HALF_UP), known.value.quantize(places, ROUND_HALF_UP))


def same(first: Quantity, second: Quantity) -> bool:
    if first.dimension == second.dimension:
        return first.size == second.size
    return first.value == second.value and not {first.dimension, second.dimension} <= _MEASURED


def parts_of(quantity: Quantity, text: str) -> list[Quantity]:
    """2 年 and 10 個月, of 2 年 10 個月."""
    written = text[quantity.start : quantity.end]
    starts = [number.start() for number in _NUMBER.finditer(fold(written))]
    if len(starts) < 2:
        return []
    return [part for start, end in pairwise([*starts, len(written)]) for part in find_quantities(written[start:end])]


def claims_of(answer: str, passages: Sequence[Passage]) -> str:
    """The answer without what only looks like a figure: markers, addresses, and the names of documents and clauses."""
    text = _LINE_START.sub("", MARKER.sub("", answer).replace("**", "").replace("`", ""))
    text = _ADDRESS.sub("␣", text)
    headings = [heading for passage in passages for heading in passage.section.split(HEADING_SEPARATOR)]
    names = {*headings, *(passage.document for passage in passages)}
    for name in sorted((name for name in names if len(name) > 5), key=len, reverse=True):
        text = text.replace(name, "␣")
    lines = [*headings, *(line for passage in passages for line in passage.text.splitlines())]
    for number in {marker.number for marker in map(leading_marker, lines) if marker and "." in marker.number}:
        text = re.sub(rf"(?<![\d.]){re.escape(number)}(?!\.?\d| ?(?:[倍天日%]|小[時时]|days?|hours?|times))", "␣", text)
    for place in _PLACE.finditer(fold(text)):
        text = text[: place.start()] + "␣" * len(place[0]) + text[place.end() :]
    return text


def figures_in(claims: str) -> list[Figure]:
    figures = [Figure(quantity, claims[quantity.start : quantity.end]) for quantity in find_quantities(claims)]
    return [figure for figure in figures if not _is_turn_of_phrase(figure, claims)]


def _is_turn_of_phrase(figure: Figure, claims: str) -> bool:
    """In words, "one" is mostly an article or "per" (14 days a year, 一次請完). A grant of one day is a figure."""
    quantity = figure.quantity
    if any(map(str.isdigit, figure.written)):
        return False
    if quantity.dimension not in _MEASURED:
        return quantity.value <= 3 and quantity.unit != "number"  # 兩件事, "two points"
    is_grant = quantity.unit == "day" and _ENDS_A_CLAUSE.match(fold(claims), quantity.end)
    return quantity.value == 1 and (not is_grant or fold(figure.written).startswith("a"))
