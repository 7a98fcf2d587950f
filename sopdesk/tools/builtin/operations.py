"""What the calculator's operators and functions do. Numbers are fractions, so 1 / 3 * 3 is exactly 1."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Context, Decimal
from fractions import Fraction

from dateutil.relativedelta import relativedelta

from sopdesk.errors import InvalidInputError, TooLargeError

Value = Fraction | date

MOST_DIGITS = 100  # before the point
_MOST_BITS = 20_000  # of a numerator or denominator: enough for forty years of monthly interest
_PLACES_SHOWN = 12
_OPERATORS: dict[str, Callable[[Fraction, Fraction], Fraction | int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}


def _too_large() -> TooLargeError:
    return TooLargeError(f"A number would need too many digits (the limit is {MOST_DIGITS}). Use smaller numbers.")


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def checked(number: Fraction) -> Fraction:
    if _bits(number) > _MOST_BITS or abs(number) >= 10**MOST_DIGITS:
        raise _too_large()
    return number


def apply_operator(sign: str, left: Value, right: Value) -> Value:
    if isinstance(left, date) and isinstance(right, date) and sign == "-":
        return Fraction((left - right).days)
    if isinstance(left, date) and isinstance(right, Fraction) and sign in ("+", "-"):
        return apply_function("add_days", [left, right if sign == "+" else -right])
    if isinstance(left, date) or isinstance(right, date):
        raise InvalidInputError(f"'{sign}' does not apply to that date. Use date - date, date + days or a function.")
    try:
        return checked(_power(left, right) if sign == "**" else Fraction(_OPERATORS[sign](left, right)))
    except ZeroDivisionError:
        raise InvalidInputError("Division by zero. Check the divisor.") from None


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) * _bits(base) > _MOST_BITS:  # judged before any work is done
        raise _too_large()
    if exponent.denominator == 1:
        return base**exponent.numerator
    if base < 0:
        raise InvalidInputError("A negative number has no fractional power. Check its sign.")
    if base == 0:
        return base if exponent > 0 else 1 / base
    working = Context(prec=MOST_DIGITS + 50)
    root = working.power(*(working.divide(part.numerator, part.denominator) for part in (base, exponent)))
    return Fraction(Context(prec=MOST_DIGITS + 30).plus(root))  # drops the noise, so that 27 ** (1/3) is 3


def _whole(number: Fraction) -> int:
    if number.denominator != 1:
        raise InvalidInputError(f"{as_text(number)} must be a whole number here. Use floor, ceil or round on it.")
    return number.numerator


def _round(number: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    if abs(places) > MOST_DIGITS:
        raise _too_large()
    return _half_up(number, _whole(places))


def _half_up(number: Fraction, places: int) -> Fraction:
    scale = Fraction(10) ** places
    return math.floor(abs(number) * scale + Fraction(1, 2)) / scale * (-1 if number < 0 else 1)


def _months_between(start: date, end: date) -> int:
    span = relativedelta(end, start)
    return span.years * 12 + span.months


@dataclass(frozen=True)
class _Function:
    run: Callable[..., Value | int]
    takes: tuple[str, ...]  # each form it accepts; "numbers" and "dates" stand for any count of them


FUNCTIONS = {
    "round": _Function(_round, ("number", "number, number")),
    "floor": _Function(math.floor, ("number",)),
    "ceil": _Function(math.ceil, ("number",)),
    "abs": _Function(abs, ("number",)),
    "min": _Function(lambda *values: min(values), ("numbers", "dates")),
    "max": _Function(lambda *values: max(values), ("numbers", "dates")),
    "sum": _Function(lambda *values: sum(values), ("numbers",)),
    "days_between": _Function(lambda start, end: (end - start).days, ("date, date",)),
    "months_between": _Function(_months_between, ("date, date",)),
    "years_between": _Function(lambda start, end: relativedelta(end, start).years, ("date, date",)),
    "add_days": _Function(lambda day, count: day + timedelta(days=_whole(count)), ("date, number",)),
    "add_months": _Function(lambda day, count: day + relativedelta(months=_whole(count)), ("date, number",)),
    "add_years": _Function(lambda day, count: day + relativedelta(years=_whole(count)), ("date, number",)),
}


def apply_function(name: str, arguments: list[Value]) -> Value:
    function = FUNCTIONS[name]
    kinds = ["date" if isinstance(argument, date) else "number" for argument in arguments]
    given = ", ".join(kinds)
    if given not in function.takes and not (len(set(kinds)) == 1 and f"{kinds[0]}s" in function.takes):
        forms = " or ".join(f"{name}({form})" for form in function.takes)
        raise InvalidInputError(f"Got {name}({given[:60]}) but it must be {forms}. A date is written 2024-03-01.")
    try:
        result = function.run(*arguments)
    except (OverflowError, ValueError):
        raise InvalidInputError("That date falls outside the years 1 to 9999. Check the number added.") from None
    return result if isinstance(result, date) else checked(Fraction(result))


def as_text(value: Value) -> str:
    if isinstance(value, date):
        return value.isoformat()
    places = MOST_DIGITS
    if 10**places % value.denominator:
        leading_zeros = -Context(prec=1).divide(value.numerator, value.denominator).adjusted() - 1
        places = _PLACES_SHOWN + max(0, leading_zeros)
    digits = Decimal(int(_half_up(value, places) * 10**places))
    exact = Context(prec=3 * MOST_DIGITS)
    return f"{exact.normalize(exact.scaleb(digits, -places)):f}"
