"""Finds the figures that an answer claims, and tells whether a source has them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise

from sopdesk.answering.drafts import MARKER
from sopdesk.retrieval.results import Passage
from sopdesk.text.fold import fold
from sopdesk.text.markers import leading_marker
from sopdesk.text.moments import find_moments
from sopdesk.text.numerals import NUMBER, parse_number
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.sections import HEADING_SEPARATOR
from sopdesk.text.units import UNITS, same_currency

_NUMBER = re.compile(NUMBER)
_MEASURED = {"duration", "time", "seconds", "money", "percent"}  # here the unit must agree too: 10 years is not 10 days
_LINE_START = re.compile(r"^[ \t>#]+", re.MULTILINE)
_ADDRESS = re.compile(r"https?://[!-~]{1,500}|[\w.+-]{1,64}@[a-z0-9.-]{1,200}", re.ASCII | re.IGNORECASE)
_PLACE = re.compile(
    r"(?<![a-z])(?:articles|sections|clauses|art\.|pp?\.|items?|paragraphs?|para\.|table|appendix|edition|passage)"
    r" ?\(?[0-9][0-9.-]{0,12}(?:(?:, | and )[0-9][0-9.]{0,8}(?![0-9.]* ?(?:day|year|month|week|hour)))?"
    r"|(?:附[表件录]|页码?:?) ?[0-9]{1,3}|第 ?[0-9]{1,2}(?: ?[、至到~-] ?[0-9]{1,2}){1,5}"
    r"|(?<![a-z0-9])[a-z]{2,6}(?:-[a-z]{1,6})*-[0-9]+"  # a code
    r"|(?:(?<=[0-9i)])\([0-9]\)){1,4}|subparagraph [0-9]{1,2}"
)
_COUNT = "[一二两三四五六七八九十]"
_PARTS = {"third": 3, "quarter": 4, "fifth": 5}
_FRACTION = re.compile(
    rf"(?P<whole>{_COUNT}|\d) ?分之 ?(?P<part>{_COUNT}|\d)|(?P<tenths>{_COUNT}|\d ?)成(?![员本功为立果绩长年不])"
    rf"|(?P<price>{_COUNT}{{1,2}}|\d(?:\.?\d)? ?)折(?![扣算抵旧])|(?<![\d/.])(?P<above>[1-4])/(?P<below>[2-5])(?![\d/])"
    rf"|\b(?P<count>one|two|three|four|a(?= \w+ of))[ -](?P<named>{'|'.join(_PARTS)})s?\b(?![ -]part| of an hour)"
    r"|(?P<half>[折减]半|一半|半薪|\bhalf(?= (?:pay|of|your|the|their)\b))|(?P<all>全薪|\bfull pay\b)"
    rf"|\btime[ -]and[ -](?:a|one)[ -](?P<on_top>half|{'|'.join(_PARTS)})\b|(?P<and_a_half>[一两])倍半"
)
_HOUR_PART = re.compile(r"\b(a|one|three)[ -]quarters? of an hour|(一|三)刻钟")
# Shares that a source may name in other ways than an answer does.
_SHARES = {
    re.compile(r"半|half|\b1/2\b"): Decimal("0.5"),
    re.compile(r"(?<![0-9])1/3(?![0-9])|\ba third"): Decimal(1) / 3,
    re.compile(r"(?<![0-9])2/3(?![0-9])"): Decimal(2) / 3,
    re.compile("照[给发]|全[薪额]|in full|full pay|fully paid"): Decimal(1),
    re.compile("[加双]倍|double"): Decimal(2),
}
_SPANS = {
    re.compile("fortnight|隔周"): (2, "week"),
    re.compile("(?<![一二两三四五六七八九])百[日天]"): (100, "day"),
    re.compile("quarterly|每季"): (3, "month"),
    re.compile("annual(?:ly)? renew|annually|yearly|每年"): (1, "year"),
}
_NONE = Quantity(Decimal(0), "number", 0, 0)
_DEADLINE = re.compile(r"[以之]?内(?![^,.;。]{0,6}[0-9一二两三四五六七八九十])")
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
        fractions = fractions_in(text)
        self._quantities += [figure.quantity for figure in fractions if figure.quantity.unit == "minute"]
        percents = [*self._quantities, *(figure.quantity for figure in fractions)]
        self._quantities += [
            replace(_NONE, value=Decimal(n), unit=unit)
            for words, (n, unit) in _SPANS.items()
            if words.search(fold(text))
        ]
        whole_days = (each for each in self._quantities if each.unit == "hour" and not each.value % 24)
        self._quantities += [
            replace(each, value=each.value / 24, unit="day") for each in whole_days if each.value <= 96
        ]
        self._shares = {each.value / 100 for each in percents if each.unit == "percent"}
        self._shares |= {1 - each.quantity.value / 100 for each in fractions if each.written.endswith("折")}  # 12% off
        self._shares |= {share for words, share in _SHARES.items() if words.search(fold(text))}

    def has(self, claimed: Quantity) -> bool:
        if claimed.unit == "number" and claimed.value in self._numbers:
            return True
        if any(_is_share(claimed, share) for share in self._shares):
            return True
        return any(same(claimed, known) or self._rounds_to(known, claimed) for known in self._quantities)

    def has_in_smaller_units(self, value: Decimal) -> bool:
        """Half a year is 6."""
        claims = [replace(_NONE, value=value, unit=unit) for unit in ("month", "day", "minute")]
        return any(a.dimension == b.dimension and a.size == b.size for a in claims for b in self._quantities)

    def _rounds_to(self, known: Quantity, claimed: Quantity) -> bool:
        if known.value > 10**15 or claimed.value > 10**15:
            return False
        places = Decimal(10) ** max(-9, min(0, int(claimed.value.as_tuple().exponent)))
        if places < 1 and known.dimension == claimed.dimension and known.unit != claimed.unit:  # 34 months: 2.8 years
            return claimed.value == (known.size / UNITS[claimed.unit].size).quantize(places, ROUND_HALF_UP)
        if not self._computed or known.unit != "number":
            return False
        value = known.value * 100 if claimed.unit == "percent" and known.value < 10 else known.value
        return claimed.value in (value.quantize(places, ROUND_HALF_UP), known.value.quantize(places, ROUND_HALF_UP))


def _is_share(claimed: Quantity, share: Decimal) -> bool:
    """300% is "3 times". A third on top is also 1.34 times, as pay rates are rounded up."""
    if claimed.unit == "percent":
        value = claimed.value / 100
    elif claimed.unit in ("number", "occasion") or claimed.value == share == Decimal("0.5"):
        value = claimed.value
    else:
        return False
    is_endless = share != share.quantize(Decimal("1e-9")) if share < 10 else False
    return value == share or (is_endless and min(abs(value - share), abs(value - 1 - share)) < Decimal("0.01"))


def same(first: Quantity, second: Quantity) -> bool:
    if first.dimension == second.dimension == "money" and not same_currency(first.unit, second.unit):
        return False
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
    """The answer without what only looks like a figure: markers, addresses, dates, times and names of clauses."""
    text = _LINE_START.sub("", MARKER.sub("", answer).replace("**", "").replace("`", ""))
    text = _ADDRESS.sub("␣", text)
    headings = [heading for passage in passages for heading in passage.section.split(HEADING_SEPARATOR)]
    names = {*headings, *(passage.document for passage in passages)}
    for name in sorted((name for name in names if len(name) > 5), key=len, reverse=True):
        text = text.replace(name, "␣")
    lines = [*headings, *(line for passage in passages for line in passage.text.splitlines())]
    for number in {marker.number for marker in map(leading_marker, lines) if marker and "." in marker.number}:
        text = re.sub(rf"(?<![\d.]){re.escape(number)}(?!\.?\d| ?(?:[倍天日%]|小[時时]|days?|hours?|times))", "␣", text)
    times = [(each.start, each.end) for each in find_moments(text) if each.kind != "month"]
    for start, end in [*(place.span() for place in _PLACE.finditer(fold(text))), *times]:
        text = text[:start] + "␣" * (end - start) + text[end:]
    return text


def addresses_in(answer: str) -> list[str]:
    """Of mail and of the web, without the punctuation of a sentence or a link."""
    return [re.split(r"[][()<>*`]", each)[0].rstrip(".,;:!?/'\"") for each in _ADDRESS.findall(answer)]


def figures_in(claims: str) -> list[Figure]:
    figures = [Figure(quantity, claims[quantity.start : quantity.end]) for quantity in find_quantities(claims)]
    fractions = fractions_in(claims)
    inside = {at for each in fractions for at in range(each.quantity.start, each.quantity.end)}
    own = [each for each in figures if each.quantity.start not in inside and not _is_turn_of_phrase(each, claims)]
    return [*own, *fractions]


def fractions_in(text: str) -> list[Figure]:
    """三分之一, 1/3, 八折 and "two-thirds" as percentages, and "a quarter of an hour" as minutes."""
    folded, figures = fold(text), []
    for match in _FRACTION.finditer(folded):
        figures.append(Figure(Quantity(_share(match) * 100, "percent", *match.span()), text[slice(*match.span())]))
    for match in _HOUR_PART.finditer(folded):
        minutes = Decimal(45 if match[match.lastindex or 0] in ("three", "三") else 15)
        figures.append(Figure(Quantity(minutes, "minute", *match.span()), text[slice(*match.span())]))
    return figures


def _share(match: re.Match[str]) -> Decimal:
    if match["half"] or match["all"]:
        return Decimal("0.5") if match["half"] else Decimal(1)
    if match["and_a_half"]:
        return Decimal("1.5" if match["and_a_half"] == "一" else "2.5")
    if match["on_top"]:
        return 1 + Decimal(1) / _PARTS.get(match["on_top"], 2)
    if match["price"]:  # 八八折 is 88%
        return Decimal("0." + "".join(str(parse_number(digit) or "") for digit in match["price"]) + "0")
    part = parse_number(match["part"] or match["tenths"] or match["above"] or match["count"]) or Decimal(1)
    return part / (_PARTS.get(match["named"]) or parse_number(match["whole"] or match["below"] or "十") or 1)


def _is_turn_of_phrase(figure: Figure, claims: str) -> bool:
    """In words, "one" is mostly an article or "per" (14 days a year, 一次請完). A grant or a deadline is a figure."""
    quantity = figure.quantity
    if any(map(str.isdigit, figure.written)):
        return False
    if quantity.dimension not in _MEASURED:
        return quantity.value <= 3 and quantity.unit != "number"  # 兩件事, "two points"
    folded = fold(claims)
    if _DEADLINE.match(folded, quantity.end) or folded.startswith("within one", quantity.start - len("within ")):
        return quantity.value == 1 and quantity.unit == "year"
    is_grant = quantity.unit == "day" and _ENDS_A_CLAUSE.match(folded, quantity.end)
    return quantity.value == 1 and (not is_grant or fold(figure.written).startswith("a"))
