"""Dates that have a year, Western or of the Republic of China: 2026-03-01, 115年3月, "March 2026", "last year"."""

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from sopdesk.text.fold import fold
from sopdesk.text.moments import MONTH, MONTHS
from sopdesk.text.numerals import parse_number
from sopdesk.text.quantities import find_quantities

_ROC = 1911
_HAN = "零〇一二三四五六七八九十百"
_N = rf"\d\d?(?!\d)|[{_HAN}廿卅元]{{1,3}}"
_WESTERN = r"(?P<year>(?:19[5-9]|20\d)\d)"
_RELATIVE = {"前": -2, "去": -1, "今": 0, "明": 1, "后": 2, "last": -1, "this": 0, "next": 1}
_BELOW_YEAR = (
    rf"(?: ?(?P<month>{_N}) ?月份?(?: ?(?P<day>{_N}) ?[日号])?"
    r"| ?(?P<half>[上下])半年| ?[第q]? ?(?P<quarter>[1-4一二三四])季度?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELT = f"[一二][九〇零][{_HAN}]{{2}}|一[〇零一二][{_HAN}]|一百[{_HAN}]{{1,3}}"
_EITHER = rf"(?<![\d{_HAN}])(?P<year>(?:19[5-9]|20\d)\d|1[0-3]\d|{_SPELT})"

# The first that matches a stretch of text wins.
_FORMS = [
    re.compile(form)
    for form in (
        r"(?:民国 ?)?(?<![\da-z.-])(?P<year>(?:19|20)\d\d|1[0-3]\d)"
        r"(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)",
        rf"(?<![\d/.])(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.]{_WESTERN}(?!\d)",
        rf"(?:中华)?民国 ?(?P<year>\d{{2,3}}|[{_HAN}]{{2,5}}) ?年度?{_BELOW_YEAR}",
        rf"(?:[西公]元 ?)?{_EITHER} ?年度?{_BELOW_YEAR}",
        rf"(?<![以之提目年退职过最])(?P<relative>[前去今明后])年(?![终资假薪])度?{_BELOW_YEAR}",
        rf"\b(?:q(?P<quarter>[1-4])|(?:the )?(?P<half>first|second) half) (?:of )?{_WESTERN}(?!\d)",
        rf"(?<!\d){_DAY} (?:of )?(?P<month>{MONTH})\.?,? {_WESTERN}(?!\d)",
        rf"(?P<month>{MONTH})\.? (?:{_DAY},? |of )?{_WESTERN}(?!\d)",
        rf"(?:(?P<month>{MONTH}) (?:of )?)?(?<!the )\b(?P<relative>last|this|next) year(?:['’]s)?\b",
        rf"(?<![\da-z.-]){_WESTERN}[-/](?P<month>\d\d?)(?![\d-])",
        rf"(?<![\d.,#§$£€-])(?<![a-eg-xz]){_WESTERN}(?![\d%]|[.,]\d|-\w)(?:['’]s)?",
    )
]
_NUMBERS_SOMETHING = re.compile(r"(?:分机|编号|表单|第|\b(?:ext|extension|form|room|iso|no|code|act(?: of)?))\.? ?\Z")
_TAKES_EFFECT = re.compile(
    r"生效|[施实执]行|实施|起适用|\b(?:effective|in force|applies from|(?:takes?|into) effect)\b"
)
_STAMP = re.compile(rf"{_TAKES_EFFECT.pattern}|修[订正]|[订制]定|[发公颁]布|版|\b(?:revised|updated|version|adopted)\b")
_LINES_AT_EACH_END, _LONGEST_STAMP = 12, 100


@dataclass(frozen=True)
class Period:
    """A day, a month or a year, at `text[start:end]`."""

    first: date
    last: date
    start: int
    end: int
    is_relative: bool = False


def find_periods(text: str, today: date | None = None) -> list[Period]:
    """Without `today`, "last year" is passed over."""
    folded, found = fold(text), list[Period]()
    for form in _FORMS:
        for match in form.finditer(folded):
            is_free = not any(each.start < match.end() and match.start() < each.end for each in found)
            if is_free and not (form is _FORMS[-1] and _is_a_number(folded, match)):
                with suppress(ValueError):  # such as the 30th of February
                    found += _period(match, today)
    return sorted(found, key=lambda each: each.start)


def spellings_of(year: int) -> tuple[str, str]:
    return str(year), str(year - _ROC)


def is_stamp(line: str) -> bool:
    """A line that dates its document, such as 中華民國115年1月1日修訂."""
    if len(line) > _LONGEST_STAMP or not _STAMP.search(fold(line)):
        return False
    return bool(find_periods(line)) and all(each.unit == "number" for each in find_quantities(line))


def stated_date(text: str) -> date | None:
    """The latest that a document gives for itself, at its start or end. In one year, taking effect counts most."""
    lines = [line for line in text.split("\n") if line.strip()]
    stamps = list(filter(is_stamp, [*lines[:_LINES_AT_EACH_END], *lines[-_LINES_AT_EACH_END:]]))
    days = [(each.first, bool(_TAKES_EFFECT.search(fold(line)))) for line in stamps for each in find_periods(line)]
    return max(days, key=lambda each: (each[0].year, each[1], each[0]))[0] if days else None


def _is_a_number(folded: str, match: re.Match[str]) -> bool:
    """2000 元, and extension 2025."""
    start = match.start()
    counted = any(each.start <= start < each.end and each.unit != "number" for each in find_quantities(folded))
    is_round = match["year"] in ("2000", "2050") and not folded.endswith(("in ", "since ", "year "), 0, start)
    return counted or is_round or bool(_NUMBERS_SOMETHING.search(folded, max(0, start - 12), start))


def _period(match: re.Match[str], today: date | None) -> list[Period]:
    said = {name: text for name, text in match.groupdict().items() if text}
    if "relative" in said:
        if not today:
            return []
        year = today.year + _RELATIVE[said["relative"]]
    else:
        year = _number(said["year"])
        year += _ROC if year < 200 else 0
    if "either" in said:  # 3/4/2026 may be in March or in April
        one, other = int(said["either"]), int(said["other"])
        days = [date(year, month, day) for month, day in ((one, other), (other, one)) if month <= 12]
        return [Period(min(days), max(days), *match.span())]
    months, nth = 12, 1
    if name := said.get("month"):
        months, nth = 1, MONTHS.index(name[:3]) + 1 if name[:3] in MONTHS else _number(name)
    elif "quarter" in said:
        months, nth = 3, _number(said["quarter"])
    elif "half" in said:
        months, nth = 6, 1 if said["half"] in ("上", "first") else 2
    first, last = date(year, months * (nth - 1) + 1, 1), date(year, months * nth, monthrange(year, months * nth)[1])
    if "day" in said:
        first = last = first.replace(day=_number(said["day"]))
    return [Period(first, last, *match.span(), is_relative="relative" in said)]


def _number(written: str) -> int:
    """A year may be spelt digit by digit (一一五), or as 一百十五."""
    if written == "元":
        return 1
    if not written.isascii() and not set(written) & set("十百廿卅"):
        return int("".join(str(max(_HAN.index(each) - 1, 0)) for each in written))
    return int(parse_number(written.replace("百十", "百一十")) or 0)
