"""What a run's tools worked out, for checking its answer. A search result counts only where it is cited."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from sopdesk.agent.checks.figures import Source
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import every_step
from sopdesk.errors import InvalidInputError
from sopdesk.text.quantities import Quantity
from sopdesk.tools.builtin.arithmetic import calculate, sum_asked
from sopdesk.tools.builtin.calculator import CALCULATOR
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.remote.servers import is_outside_collaborator

_DATE = r"['\"]?(\d{4}-\d\d?-\d\d?|today\(\))['\"]?"
_TWO_DATES = re.compile(rf"_between\({_DATE}, ?{_DATE}\)|{_DATE} ?- ?{_DATE}")
_NO_OPERAND = re.compile(r"\d{4}-\d\d?-\d\d?|(?<=,) ?\d ?(?=\)\s*$)")  # dates, and the places to round to
_OPERAND = re.compile(r"(//|[*/])? ?(?<![\d.])(\d+(?:\.\d+)?)(%(?! ?\d))?(?= ?([*/]?))")
_CONVERSIONS = {2, 7, 8, 12, 24, 30, 31, 52, 60, 100, 240, 365, 366, 1000}  # between units, so they need no source
_MINUEND = re.compile(r"\(?(\d{1,3}) ?-")


@dataclass(frozen=True)
class ToolFigures:
    given: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    spans: list[str] = field(default_factory=list)  # between two dates, such as "34 months"
    minuends: list[Quantity] = field(default_factory=list)  # what a subtraction starts from
    invented: list[tuple[str, list[str]]] = field(default_factory=list)  # a number with no source, and its results


def tool_figures_of(state: RunState, sources: Sequence[str]) -> ToolFigures:
    """`sources` are where the calculator's numbers may come from."""
    worked = ToolFigures()
    if asked := sum_asked(state.question, state.today):
        worked.results.append(f"= {asked[1]}")
    for step in every_step(state.steps):
        # A collaborator's words prove nothing. Its passages and its tools' results do.
        if step.tool == SEARCH_DOCS or step.agent or is_outside_collaborator(step.tool) or not step.result.success:
            continue
        given, results = list(_leaves(step.arguments)), list(_leaves(step.result.data))
        if step.tool == CALCULATOR.name:
            expression = str(step.arguments.get("expression", "")).strip()
            if set(results) <= set(given):  # a number that it only handed back proves nothing
                continue
            if invented := _invented(expression, Source([*sources, *worked.given, *worked.results], computed=True)):
                worked.invented.append((invented[0], [result for result in results if result not in given]))
                continue
            worked.spans.extend(_spans(expression, state.today))
            if minuend := _MINUEND.match(expression):
                worked.minuends.append(Quantity(Decimal(minuend[1]), "number", 0, 0))
            results = [*(result for result in results if result not in given), *_on_the_way(expression, state.today)]
        worked.given.extend(text.replace("/", " ÷ ") for text in given)  # 36000/30/8 would read as a date
        worked.results.extend(results)
    return worked


def _invented(expression: str, source: Source) -> list[str]:
    """A factor needs no source, as long as there is something to convert."""
    unknown, factors = list[str](), list[str]()
    has_a_source = bool(re.search(_DATE, expression))
    for before, number, percent, after in _OPERAND.findall(_NO_OPERAND.sub("", expression)):
        value = Decimal(number)
        forms = [Quantity(value, "percent" if percent else "number", 0, 0), Quantity(value * 100, "percent", 0, 0)]
        forms += [Quantity(abs(value - 1) * 100, "percent", 0, 0)] * (value < 2)
        converts = value in _CONVERSIONS and bool(before or after)
        if value in (0, 1):
            continue
        if any(map(source.has, forms)) or (not converts and source.has_in_smaller_units(value)):
            has_a_source = True
        else:
            (factors if converts else unknown).append(number)
    return unknown or ([] if has_a_source else factors)


def _on_the_way(expression: str, today: date) -> Iterator[str]:
    """The 6 in (46 - 40) * 14, and the 340 in 1800 + 85 * 4."""
    in_brackets = re.findall(r"(?<!\w)\(([\d. ]+[-+*/][-+*/\d. ]+)\)", expression)
    for part in (*in_brackets, *re.findall(r"\d[\d.]*(?: ?[*/] ?\d[\d.]*)+", expression)):
        with suppress(InvalidInputError):
            yield f"= {calculate(part, today)}"


def _spans(expression: str, today: date) -> Iterator[str]:
    """Those that may be years of service: begun in the past and a month or longer. In months, whatever was asked."""
    for match in _TWO_DATES.finditer(expression):
        dates = ", ".join(text for text in match.groups() if text)
        with suppress(InvalidInputError):  # 5000-20-10 is no date
            months = calculate(f"months_between(min({dates}), max({dates}))", today)
            if months != "0" and calculate(f"min({dates})", today) < str(today):
                yield f"{months} months"


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield f"= {value}"  # so that "3." does not read as a list marker
