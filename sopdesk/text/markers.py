"""The numbers that give plain lines a structure: 第三章, 第 38 條, 第三十八条, 4.2, Article 5."""

import re
from dataclasses import dataclass
from enum import IntEnum

from sopdesk.text.fold import fold
from sopdesk.text.numerals import parse_number


class Rank(IntEnum):
    """A lower rank contains a higher one."""

    PART = 1
    CHAPTER = 2
    DIVISION = 3
    FORMAL_ITEM = 4  # 壹、
    ARTICLE = 5
    CHINESE_ITEM = 6  # 一、
    ARABIC_ITEM = 7  # 1.
    DOTTED = 8  # 4.2; each further dot adds one


@dataclass(frozen=True)
class Marker:
    rank: int
    number: str  # in digits: "38", "9-1", "4.2"
    end: int  # of the marker in its line
    set_apart: bool  # whether a space or a bracket parts it from the text, as it seldom does in a cross-reference


_NUMBER = r"(?:\d{1,4}|[一二三四五六七八九十百千零〇廿卅壹贰参叁肆伍陆柒捌玖拾]{1,8})"
_CHINESE = rf"第 ?({_NUMBER})(?: ?[-之] ?({_NUMBER}))? ?([编篇章节条点])(?:之 ?({_NUMBER}))?"
_ENGLISH = r"(part|chapter|section|article|clause|rule|art\.|§) ?(\d{1,4}(?:[.-]\d{1,3})*|(?<= )[ivxl]{1,7})(?![a-z\d])"
_DOTTED = r"(\d{1,2}(?:\.\d{1,2}){1,5})(?![\d%]|\.\d)"
_UNIT = r" ?(?:倍|[天日年元万折]|个|小时|公[里斤]|%|(?:x|times|days?|hours?|weeks?|months?|years?|percent|[ap]\.?m)\b)"

_CHINESE_MARKER, _ENGLISH_MARKER = re.compile(_CHINESE), re.compile(_ENGLISH)
_DOTTED_MARKER = re.compile(rf"{_DOTTED}\.?")
_MEASURE = re.compile(rf"\d+\.\d+(?!\.)(?! ?(?:年[假度资终休]|个[人别案资]|日[常期程])){_UNIT}")
_ITEM_MARKER = re.compile(rf"({_NUMBER})(?:、|\.(?!\d))")
_REFERS_ON = re.compile(r" ?(?:所[定称列述规]|之规定|的|规定|至|及|和|或|、|,|第 ?\S{1,4} ?[项款])")
_LIST_ITEM = re.compile(rf"[-*•·▪●○■□◆※] ?|\(?(?:{_NUMBER}|[a-z]|[ivx]{{1,4}})(?:[、)]|\.(?!\d))")
_ENCLOSED_NUMBER = re.compile("[①-⒛❶-➓㈠-㈩㊀-㊉]")  # folding would turn these into plain numbers
_RANKS = {
    **dict.fromkeys(["编", "篇", "part"], Rank.PART),
    **dict.fromkeys(["章", "chapter"], Rank.CHAPTER),
    **dict.fromkeys(["节", "section"], Rank.DIVISION),
}


def leading_marker(line: str) -> Marker | None:
    """The marker that a line starts with, unless the line only refers to a clause or starts with a measure."""
    folded = fold(line[:60])
    rank: int
    if match := _CHINESE_MARKER.match(folded):
        if _REFERS_ON.match(folded, match.end()):
            return None
        rank, number = _RANKS.get(match[3], Rank.ARTICLE), _chinese_number(match)
    elif match := _ENGLISH_MARKER.match(folded):
        if re.match(r",| [a-z]|\(", line[match.end() :]):  # "Article 5 applies to…"
            return None
        rank, number = _RANKS.get(match[1], Rank.ARTICLE) + match[2].count("."), match[2]
    elif (match := _DOTTED_MARKER.match(folded)) and not _MEASURE.match(folded):
        number = match[1].removesuffix(".0")  # "2.0" stands over 2.1
        rank = Rank.ARABIC_ITEM + number.count(".")
    elif match := _ITEM_MARKER.match(folded):
        is_formal = match[1][0] in "壹贰参叁肆伍陆柒捌玖拾"
        rank = Rank.ARABIC_ITEM if match[1].isdigit() else Rank.FORMAL_ITEM if is_formal else Rank.CHINESE_ITEM
        number = _digits(match[1])
    else:
        return None
    return Marker(rank, number, match.end(), folded[match.end() : match.end() + 1] in " :.(【〔")


def is_list_item(line: str) -> bool:
    return bool(_ENCLOSED_NUMBER.match(line) or _LIST_ITEM.match(fold(line[:12])))


def clause_number(heading: str) -> str | None:
    """The number by which people cite the clause under this heading."""
    marker = leading_marker(heading)
    return marker.number if marker and marker.rank >= Rank.DIVISION else None


def cited_clauses(question: str) -> list[str]:
    """The numbers of the clauses that a question names."""
    folded = fold(question)
    chinese = [_chinese_number(match) for match in _CHINESE_MARKER.finditer(folded) if match[3] in "条点节"]
    inserted = re.findall(r"(?<=[法例则]) ?(\d{1,3}-\d{1,2})(?![\d年个天日月小])", folded)  # 勞基法84-1
    bare = re.findall(r"(?<![第\d之-])(?<!第 )(\d{1,3}) ?条(?!件)", folded)
    english = [
        match[2] for match in re.finditer(rf"(?<![a-z]){_ENGLISH}", folded) if match[1] not in ("part", "chapter")
    ]
    dotted = [m[1] for m in re.finditer(rf"(?<![\d.$]){_DOTTED}", folded) if not _MEASURE.match(folded, m.start())]
    return list(dict.fromkeys(chinese + inserted + bare + english + dotted))


def _chinese_number(match: re.Match[str]) -> str:
    return "-".join(_digits(part) for part in (match[1], match[2] or match[4]) if part)


def _digits(numeral: str) -> str:
    value = parse_number(numeral)
    return numeral if value is None else str(int(value))
