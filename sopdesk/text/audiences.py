"""The offices, countries and kinds of contract that a text names, under one name in any language."""

import re
from functools import cache
from importlib.resources import files

from sopdesk.text.fold import fold

KINDS_OF_STAFF = {
    "part-time": r"part[ _-]?tim(?:ers?|e)?|兼职|部分工时|非全日制?",
    "full-time": r"(?<!non-)full[ _-]?tim(?:ers?|e)?|全职|(?<!非)全日制",
    "interns": r"\bintern(?:s|ship)?\b|实习生?|工读生?",
    "contractors": r"\b(?:(?:agency|temporary) (?:staff|work|employee)\w*|temps?|contractors?)\b|派遣|临时工|外包|约聘",
    "probation": r"probation|trial period|试用",
    "hourly": r"hourly|by the hour|时薪(?:制|员|人)|小时工",
    "salaried": r"salaried|月薪(?:制|员|人)",
}
OFFICE = r"办事处|办公室|[分子]公司|厂区?|门[店市]|分[部店行]|总部|(?:office|plant|factory|site|branch|depot|store)s?\b"
_OFFICE_IN_A_TITLE = re.compile(rf"^\W*([^\W\d_]{{2,4}}?|[a-z]+(?: [a-z]+)? )(?:{OFFICE})")
_NO_NAME = re.compile(r"(?:the|our|home|head|in|on|off|main|and|of) $|公司|员工|本|各")


def places_in(text: str) -> dict[str, re.Match[str]]:
    folded = fold(text)
    found = {name: match for name, pattern in _places().items() if (match := pattern.search(folded))}
    return found | ({"usa": match} if (match := re.search(r"\b(?:US|U\.S\.)(?!\$|[A-Za-z])", text)) else {})


def kinds_in(text: str) -> dict[str, re.Match[str]]:
    folded = fold(text)
    return {name: match for name, pattern in KINDS_OF_STAFF.items() if (match := re.search(pattern, folded))}


def audiences_in(text: str) -> set[str]:
    """For a group's name or a document's title."""
    spaced = re.sub("[_/]", " ", text)
    return {*places_in(spaced), *kinds_in(spaced)}


def office_in_title(title: str) -> str | None:
    """觀音 of 觀音廠補充規定, for a place that is on no list."""
    found = _OFFICE_IN_A_TITLE.match(fold(title).replace("_", " "))
    return found[1].strip() if found and not _NO_NAME.search(found[1]) else None


@cache
def _places() -> dict[str, re.Pattern[str]]:
    entries = files(__package__).joinpath("places.txt").read_text("utf-8").splitlines()
    spellings = (fold(entry).split(", ") for entry in entries if entry and not entry.startswith("#"))
    return {each[0]: re.compile("|".join(map(_whole, each))) for each in spellings}


def _whole(name: str) -> str:
    return rf"(?<![a-z]){name.replace(' ', '[ _-]?')}(?![a-z])" if name.isascii() else f"(?<!新){name}(?![币元])"
