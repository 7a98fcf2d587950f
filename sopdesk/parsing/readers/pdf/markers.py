"""Recognises the numbers and bullets that open a clause or a list item."""

import re
from dataclasses import dataclass

from sopdesk.text.fold import HAN

_HAN_DIGITS = "一二三四五六七八九十百千零〇廿卅"
_NUMBER = f"(?:[{_HAN_DIGITS}]{{1,8}}|\\d{{1,4}}(?:-\\d{{1,2}})?)"
_SUFFIX = f"(?: ?之 ?{_NUMBER})?"
# What follows 第三十八條 when a sentence refers to that article.
_REFERENCE = (
    "(?! ?(?:所[定稱称列]|[規规]定(?!事)|之|的|第|[及至或與与和到]|但[書书]|[前後后]段|各[款項项]|[、，。；）,)]))"
)
_UNIT = "(?! ?(?:[倍%％日天年月元萬万]|小[時时]|個月|个月|公[分里斤]))"

# Kinds of marker from the outermost to the innermost. A `weak` one also occurs inside sentences.
_KINDS = [
    (f"第 ?{_NUMBER} ?[編编篇]{_REFERENCE}|(?:PART|Part) (?:\\d+|[IVX]+|[A-Z])\\b(?![,)]| [a-z])", True),
    (f"第 ?{_NUMBER} ?章{_SUFFIX}{_REFERENCE}|(?:CHAPTER|Chapter) (?:\\d+|[IVX]+)\\b(?![,)]| [a-z])", True),
    (f"第 ?{_NUMBER} ?[節节]{_REFERENCE}", True),
    (f"第 ?{_NUMBER} ?[條条點点]{_SUFFIX}{_REFERENCE}", True),
    (r"(?:Article|ARTICLE|Section|SECTION|Clause|Step|§) ?(?>\d+(?:[.-]\d+)*|[IVX]+)\b(?![,()]| [a-z])", True),
    ("[壹貳贰參参叁肆伍陸陆柒捌玖拾]{1,3} ?[、.．]", False),
    (f"[{_HAN_DIGITS}]{{1,4}} ?[、.．](?![{_HAN_DIGITS}][、款項项目條条])|[IVX]{{1,5}}\\.(?= |$)", False),
    (f"[(（] ?[{_HAN_DIGITS}]{{1,4}} ?[)）]|[㈠-㈩]", False),
    (r"\d{1,3} ?[.．、)）](?!\d)|[⒈-⒛]", False),
    (f"\\d{{1,2}}\\.\\d{{1,2}}(?!\\.?\\d){_UNIT}\\.?(?= [^a-z]| ?[{HAN}]|$)", True),
    (r"\d{1,2}(?:\.\d{1,2}){2,5}(?!\d)\.?(?! [a-z])", True),
    (r"[(（] ?\d{1,2} ?[)）]|\[\d{1,3}\](?= [A-Z])|[①-⒇]", False),
    (f"[A-Za-z][.)、](?= |$|[{HAN}])|[ivx]{{1,5}}[.)](?= |$)|[甲乙丙丁戊己庚辛]、", False),
    (r"[(（](?:[A-Za-z]|[ivx]{1,5})[)）]", False),
    (f"[QA]\\d{{0,3}}[:：.]|[問问答註注][:：]|附[件表錄录] ?{_NUMBER}(?=[ :：]|$)", False),
    ("[•●◆◇■□☐☑☒▪▫◦‣⁃➢➤►▶※＊★✓✔✗✘\ue000-\uf8ff]|[-–*·‧○o](?= |$)", False),
]
_MARKER = re.compile("|".join(f"({pattern})" for pattern, _ in _KINDS))
_FIRST = re.compile(r"\W{0,2}(?:1|一|壹|a|A|i|I|甲)(?!\w)")

ARTICLE = 3
BULLET = len(_KINDS) - 1


@dataclass(frozen=True)
class Marker:
    text: str
    depth: int  # the same for markers of one kind, and smaller for outer kinds
    weak: bool

    @property
    def opens_list(self) -> bool:
        return bool(_FIRST.match(self.text))


def marker_of(text: str) -> Marker | None:
    match = _MARKER.match(text)
    if not match or not match.lastindex:
        return None
    return Marker(match[0], match.lastindex - 1, _KINDS[match.lastindex - 1][1])


def is_marker(text: str) -> bool:
    marker = marker_of(text)
    return marker is not None and len(marker.text) >= len(text.rstrip(" .:：、"))
