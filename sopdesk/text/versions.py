"""What a file's name says of its version."""

import re
from datetime import date

from sopdesk.text.dates import find_periods
from sopdesk.text.fold import HAN, fold, squash

# What people add to a name for a new edition.
_VERSION = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d|1[01]\d(?=年|\d{4}(?!\d)))(?:[-._年]?\d\d?){0,2}[年月日度]*版?"
    r"|(?<![a-z])(?:(?:v|ver|version|rev|r)[ ._]?\d+(?:\.\d+)*|final|new|old|draft|copy|updated|revised|fy)(?![a-z])"
    r"|\(\d{1,2}\)|第?[\d一二三四五六七八九十]+版|最?[新旧]版|最终版?|定稿|草[稿案]|修[订正]版?|[副复]本"
)
_NUMBER = re.compile(r"(?<![a-z])(?:v|ver|version|rev)[ ._]?(\d{1,4}(?:\.\d{1,3})*)|第 ?(\d{1,3}) ?版")
_BEHIND = re.compile(r"(?<![a-z])(?:old|draft)(?![a-z])|旧版|草[稿案]")
_AHEAD = re.compile(r"(?<![a-z])(?:final|new|updated|revised)(?![a-z])|新版|最终|定稿|修[订正]")
_PACKED = re.compile(r"(?<!\d)((?:19|20)\d\d|1[01]\d)(\d\d)(\d\d)(?!\d)")  # 20260301, 1150301


def lasting_name(path: str) -> str:
    """Without its type, and without what tells one edition from the next."""
    *folders, name = (squash(_VERSION.sub("", part)) for part in _bare(path).split("/"))
    return "/".join([*filter(None, folders), name]) if name else ""


def without_version(name: str) -> str:
    return _VERSION.sub(" ", _bare(name))


def date_in_name(path: str) -> date | None:
    spaced = re.sub(r"[_/]|(?<=[a-z])[-.]?(?=\d)|(?<=\d)[-.](?=[a-z])", " ", _PACKED.sub(r"\1-\2-\3", _bare(path)))
    return next((each.first for each in reversed(find_periods(spaced))), None)


def rank_in_name(path: str) -> tuple[int, ...]:
    """Of two versions, the higher is the one in force. A draft is behind all, and no number is before v2."""
    name = _bare(path)
    number = next((each[1] or each[2] for each in _NUMBER.finditer(name)), "1")
    return (not _BEHIND.search(name), *[*map(int, number.split(".")), 0, 0][:3], bool(_AHEAD.search(name)))


def _bare(path: str) -> str:
    """交通補助_112 has a year, though SOP-112 has none."""
    return re.sub(rf"(?<=[{HAN}])[ _(-]?(1[01]\d)\)?$", r" \1年", fold(re.sub(r"\.[a-zA-Z]\w{0,4}$", "", path)))
