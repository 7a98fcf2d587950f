"""Tells a line that was wrapped to fit a margin from a line that its author ended."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from sopdesk.text.fold import HAN

NARROWEST_MARGIN = 30
_WIDEST_MARGIN = 140
_NUMBER = r"[\d一二三四五六七八九十百千零〇壹貳贰參叁肆伍陸陆柒捌玖拾]{1,8}"
_CLAUSE = rf"第\s?{_NUMBER}(?:[-之]{_NUMBER})?\s?[編编章節节條条款項项點点](?:之{_NUMBER})?"
_DIVISION = r"(?:Article|Section|Chapter|Part|Step|Appendix|ARTICLE|SECTION|CHAPTER|PART|§)\s?[\dIVXA-Z][\d.IVX]{0,8}"
_ITEM = re.compile(
    rf"[-*+]\s|–\s[^a-z]|[•·‧●○◎■□◆◇▪※★☆➢►①-⒛㈠-㈩]|{_NUMBER}[、．](?!\d)|[甲乙丙丁戊己庚辛]、|[(（](?:{_NUMBER}|[a-zA-Z]|[ivx]{{1,4}})[)）]"
    rf"|\d{{1,3}}[.)）](?!\d)|(?:[a-zA-Z]|[ivxIVX]{{1,4}})[.)]\s|{_CLAUSE}(?:$|[\s(（【])|[QA問问答]\d{{0,3}}[:：]"
    rf"|\d{{1,3}}(?:\.\d{{1,3}}){{1,5}}\.?\s+[A-Z]|{_DIVISION}(?:$|:|\s+[-–—A-Z])|#{{1,6}}\s"
)
# These also begin a wrapped line, as in 依本法 / 第十條規定 and 加給 / 1.5 倍.
_MAYBE_ITEM = re.compile(rf"{_CLAUSE}|\d{{1,3}}\.\d|{_DIVISION}\b")
_TITLE = re.compile(rf"(?:{_CLAUSE}|{_DIVISION})(?:\s[^，,。；;]{{0,30}})?")
_LABEL = re.compile(r"[^\s:：，,。.a-z][^:：，,。.]{0,24}(?:：|:\s)")
_LEADS_ON = re.compile(r"(?:\b(?:the|this|in|of|see|under|to|per|and|or|by|with)|依|依據|依据|依照|按照)$")
_CLOSERS = "\"'”’)）」』】"
_CHINESE = re.compile(f"[{HAN}\u3000-\u30ff\uff00-\uffef]")


def display_width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def margin_of(lines: Sequence[str]) -> int | None:
    """The width at which the text was wrapped, or None if its lines are too long or short for that."""
    widths = sorted(display_width(line.rstrip()) for line in lines if line.strip())
    margin = widths[len(widths) * 9 // 10] if widths else 0
    return margin if NARROWEST_MARGIN <= margin <= _WIDEST_MARGIN else None


def joints(lines: Sequence[str], margin: int | None, wraps_anywhere: bool = False) -> list[str]:
    """What stands between each line and the next: a new line, a space or nothing.

    `wraps_anywhere` is for Markdown, where a link's hidden address makes a full line of Western text look short.
    """
    texts = [line.strip() for line in lines]
    is_prose = any(below[:1].islower() and not _ITEM.match(below) for below in texts[1:])
    found = []
    for line, (text, below) in zip(lines, pairwise(texts), strict=False):
        is_full = _is_full(line, below, margin) or (wraps_anywhere and not _CHINESE.search(text + below))
        found.append(_glue(text, below) if _runs_on(text, below, is_full, is_prose) else "\n")
    return found


def unwrap(lines: Sequence[str], margin: int | None) -> list[str]:
    ends = [*joints(lines, margin), ""]
    return "".join(line.strip() + end for line, end in zip(lines, ends, strict=False)).splitlines()


def join_wrapped(lines: Sequence[str]) -> str:
    texts = [line.strip() for line in lines if line.strip()]
    return "".join([*(text + _glue(text, below) for text, below in pairwise(texts)), *texts[-1:]])


def _is_full(line: str, below: str, margin: int | None) -> bool:
    next_word = re.match(r"[!-~]*", below)
    room_needed = len(next_word[0]) + 1 if next_word else 0
    return margin is not None and display_width(line.rstrip()) + room_needed >= margin * 0.85


def _runs_on(text: str, below: str, is_full: bool, is_prose: bool) -> bool:
    end = text.rstrip(_CLOSERS)[-1:]
    if _MAYBE_ITEM.match(below) and _LEADS_ON.search(text[-12:]):
        return True
    if not end or not below or _ITEM.match(below) or end in "。！？；：" or "\t" in text:
        return False
    if below[0] in "，。、；：）」":
        return True
    if _LABEL.match(below) and _LABEL.match(text):
        return False
    if end in ".!?:;":
        return below[0].islower() or (is_full and is_prose and not _MAYBE_ITEM.match(below))
    if end in ",，、" or (below[0].islower() and " " in text):
        return True
    return is_full and not _TITLE.fullmatch(text)


def _glue(text: str, below: str) -> str:
    is_hyphenated = text.endswith("-") and text[-2:-1].isalnum()
    return "" if is_hyphenated or _CHINESE.match(text[-1]) or _CHINESE.match(below[0]) else " "
