"""A spreadsheet value as its number format displays it."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|G/通用格式|AM/PM|A/P|上午/下午|E[+-]0+|y+|m+|d+|h+|s+|e+|g+|a{3,4}|.',
    re.IGNORECASE | re.DOTALL,
)
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|e+|g+|a{3,4}|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<=": le, ">=": ge, "<>": ne, "<": lt, ">": gt, "=": eq}
_GENERAL = ("general", "g/通用格式", "@")
_HALF_DAYS = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_PLACES = ("0", "#", "?")
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MINGUO_OFFSET = 1911

Tokens = tuple[str, ...]


def display(value: float, code: str | None, counts_from_1904: bool = False) -> str:
    """A value that its format cannot show, such as a date out of range, is given as a plain number."""
    sections = _sections((code or "General")[:255])
    tokens, shows_sign = _choose(sections, value)
    try:
        if any(map(_DATE_PART.fullmatch, tokens)):
            return _date(value, tokens, counts_from_1904).strip()
        text = _number(abs(value), tokens).strip()
    except (ArithmeticError, ValueError):
        return _general(value)
    return f"-{text}" if value < 0 and shows_sign and re.search("[1-9]", text) else text


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[Tokens, ...]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return tuple(map(tuple, sections[:3]))


def _choose(sections: tuple[Tokens, ...], value: float) -> tuple[Tokens, bool]:
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if condition is None or _COMPARISONS[condition[1]](value, float(condition[2])):
                return section, True
        return ("General",), True
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        # A format may show a loss by colour alone, which text cannot.
        return sections[1], not any(sign in "".join(map(_literal, sections[1])) for sign in "-(−△▲")
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _general(value: float) -> str:
    digits = 15 if value % 1 == 0 or abs(value) >= 1e8 else 11
    return format(Decimal(f"{value:.{digits}g}"), "f") if 1e-9 < abs(value) < 1e21 else f"{value:g}"


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _number(value: float, tokens: Tokens) -> str:
    places = [index for index, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return "".join(_general(value) if token.lower() in _GENERAL else _literal(token) for token in tokens)
    if "/" in tokens[places[0] :] and "?" in tokens:
        whole, part = divmod(Fraction(value).limit_denominator(999), 1)
        unit = "".join(_literal(token) for token in tokens[places[-1] :] if token[0] in '"\\')
        return (f"{whole or ''} {part or ''}".strip() or "0") + unit
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = sum(index > point for index in places)
    if any(token[:2].upper() in ("E+", "E-") for token in tokens):
        return f"{value:.{decimals}E}"
    commas = [index for index, token in enumerate(tokens) if token == "," and index > places[0]]
    thousands = sum(index > places[-1] for index in commas)
    scaled = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%") - 3 * thousands)
    digits, _, fraction = format(scaled.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP), "f").partition(".")
    shown = ["" if index in commas else _literal(token) for index, token in enumerate(tokens)]
    _fill_whole(shown, [index for index in places if index < point], digits.lstrip("0"), len(commas) > thousands)
    needed = len(fraction.rstrip("0"))
    for position, index in enumerate(index for index in places if index > point):
        shown[index] = fraction[position] if position < needed or tokens[index] == "0" else ""
    if point < len(tokens):
        has_fraction = any(shown[index] for index in places if index > point)
        shown[point] = (digits.lstrip("0") if places[0] > point else "") + "." * has_fraction
    return "".join(shown)


def _fill_whole(shown: list[str], places: list[int], digits: str, is_grouped: bool) -> None:
    """Digits fill their places from the right, and the first place takes all that are left."""
    digits = digits.zfill(sum(shown[index] == "0" for index in places))
    if is_grouped and digits:
        digits = f"{int(digits):,}"
    for index in reversed(places):
        shown[index], digits = (digits, "") if index == places[0] else (digits[-1:], digits[:-1])


def _date(value: float, tokens: Tokens, counts_from_1904: bool) -> str:
    if value < 0:
        raise ValueError(value)
    # Excel counts a 29 February 1900 that never was.
    epoch = datetime(1904, 1, 1) if counts_from_1904 else datetime(1899, 12, 30 if value >= 60 else 31)
    seconds = round(value * 86400)
    moment = epoch + timedelta(seconds=seconds)
    kinds = [(index, token.lower().strip("[]")[0]) for index, token in enumerate(tokens) if _DATE_PART.fullmatch(token)]
    around = [(-1, ""), *kinds, (-1, "")]
    minutes = {index for n, (index, _) in enumerate(kinds) if around[n][1] == "h" or around[n + 2][1] == "s"}
    has_half_day = any(token.lower() in _HALF_DAYS for token in tokens)
    is_minguo = any(re.fullmatch(r"\[\$-(?:[0-9A-F]{0,5}404|zh-TW.*)\]", token, re.IGNORECASE) for token in tokens)
    month, weekday = _MONTHS.split()[moment.month - 1], _WEEKDAYS.split()[moment.weekday()]
    chinese_weekday = "一二三四五六日"[moment.weekday()]
    words = {
        **{"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": weekday[:3], "dddd": weekday},
        **{"aaa": chinese_weekday, "aaaa": f"星期{chinese_weekday}", "yy": f"{moment.year % 100:02}"},
        **{name: halves[moment.hour >= 12] for name, halves in _HALF_DAYS.items()},
    }
    numbers = {
        "y": moment.year,
        "e": moment.year - _MINGUO_OFFSET * is_minguo,
        "m": moment.month,
        "d": moment.day,
        "h": (moment.hour % 12 or 12) if has_half_day else moment.hour,
        "s": moment.second,
    }

    def show(index: int, token: str) -> str:
        name = token.lower()
        if name in words or not _DATE_PART.fullmatch(token):
            return words.get(name, _literal(token))
        if name[0] == "g":
            return "民國" * is_minguo
        if name[0] == "[":
            return str(seconds // {"h": 3600, "m": 60, "s": 1}[name[1]]).zfill(len(name) - 2)
        return str(moment.minute if name[0] == "m" and index in minutes else numbers[name[0]]).zfill(min(len(name), 2))

    return "".join(show(index, token) for index, token in enumerate(tokens))
