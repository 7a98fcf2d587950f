"""Two foldings: `tidy` for text that people will read, `fold` for text that is only compared."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import opencc

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"

# NFKC leaves the CJK Radicals Supplement alone, yet PDF fonts map ordinary characters to it.
_SUPPLEMENT_RADICALS = dict(
    zip(
        "⺁⺇⺎⺏⺐⺒⺓⺛⺜⺝⺞⺟⺠⺢⺩⺫⺬⺯⺹⺼⺽⻁⻂⻃⻄⻅⻆⻇⻈⻉⻋⻐⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
        "厂几兀尣尢巳幺旡日月歺母民氺王目示糹耂月臼虎衤覀西见角角讠贝车钅長镸长门雨青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
        strict=True,
    )
)
_KANGXI_RADICALS, _COMPATIBILITY_HAN, _LIGATURES = range(0x2F00, 0x2FD6), range(0xF900, 0xFB00), range(0xFB00, 0xFB07)
_INVISIBLE = [*range(0x09), *range(0x0E, 0x20), *range(0x7F, 0x85), *range(0x86, 0xA0), 0xAD, 0x200B, 0x2060, 0xFEFF]
_TIDY: dict[int, str | None] = {
    **{c: unicodedata.normalize("NFKC", chr(c)) for c in (*_KANGXI_RADICALS, *_COMPATIBILITY_HAN, *_LIGATURES)},
    **{ord(radical): character for radical, character in _SUPPLEMENT_RADICALS.items()},
    **dict.fromkeys([*_INVISIBLE, *range(0xD800, 0xE000)]),
    0x2F3E: "戶",  # NFKC gives the Japanese form in some Unicode versions
}
_SPACES = re.compile(r"\s+")


def tidy(text: str) -> str:
    """One line that looks the same to a reader, without look-alike radicals, ligatures or invisible characters."""
    return _SPACES.sub(" ", unicodedata.normalize("NFC", text).translate(_TIDY)).strip()


@cache
def _converter(direction: str) -> "opencc.OpenCC":
    import opencc

    return opencc.OpenCC(direction)


def to_simplified(text: str) -> str:
    return str(_converter("tw2s").convert(text))


def to_traditional(text: str) -> str:
    return str(_converter("s2tw").convert(text))


class _Folding(dict[int, str]):
    """Character by character, so that a word folds the same way in a question as in any sentence around it."""

    def __missing__(self, code: int) -> str:
        character = _TIDY.get(code, chr(code)) or chr(code)
        folded = unicodedata.normalize("NFKC", character).lower()
        if len(folded) != 1:
            folded = character
        if folded >= "\u3400" and not "\ud800" <= folded <= "\udfff":
            folded = to_simplified(folded)[:1] or folded
        self[code] = folded
        return folded


# Where the Big5 codecs disagree, and NFKC does not settle it: ～ or ∼, ‧ or •, ∕ or ／.
_FOLDING = _Folding({0x223C: "~", 0x2027: "•", 0x2215: "/"})
_FOLDING[ord("么")] = "么"  # Simplified already, though Taiwan also writes it for 幺


def fold(text: str) -> str:
    """Lower-case, half-width and Simplified. The length never changes, so offsets carry over to the original."""
    return text.translate(_FOLDING)


def squash(text: str) -> str:
    """Folded letters and digits alone, so that layout and punctuation never decide a match."""
    return "".join(filter(str.isalnum, fold(text)))


def has_words(query: str, *texts: str | None) -> bool:
    """Whether each word of the query stands somewhere in the texts, as a list's search box means it."""
    folded = fold("\n".join(filter(None, texts)))
    return all(word in folded for word in fold(query).split())
