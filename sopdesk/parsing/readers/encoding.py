"""Bytes to text. General detectors guess badly on one sentence, so the encodings of our users' offices are
weighed by how likely their result is as Chinese or Western text, and a detector is asked only when none fits."""

import codecs
import re
from dataclasses import dataclass
from functools import cache

from sopdesk.errors import UnreadableDocumentError
from sopdesk.text.fold import to_traditional

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"\x84\x31\x95\x33", "gb18030"),
)
_USUAL = ("utf-8", "cp950", "big5hkscs", "gb18030", "cp1252", "utf-16-le", "utf-16-be")
# What browsers take these labels to mean.
_SUPERSETS = {"big5": "cp950", "gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "cp1252"}
_SAMPLE_BYTES = 8192
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_FREQUENT = (
    "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所然家种事"
    "成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心本前开但因只从想实日者意无力与长把机十民第公此已工使"
    "情明性知全三又关点正业外将两高间由问很最重并物手应向文体政相见被利二等产或新制身果加月话合回特代内信表化给位次度门任"
    "常先通教原提立及比员解名论处义各入条平系活更别女变四总何电数安少报才结受目量建务接必场件计管期市资金指统区保至形社便"
    "空决治司基书非则却达放强即权思完设式记品住告类求据程北规交未取格望术领共确传观切院识候带导运改收根造联持组每车亲服办"
    "议元证转准令六七八九五百千万请假薪休勤班病婚丧津贴补助费申核奖职劳雇退离试训考绩迟早加餐旅差单额需须依照满给付支周星"
    "号级项章节险税扣超逾台您谢欢迎姓称备注销批审签订修版说流步骤午育婴陪伤调绝禁止监督检查密卫福罚惩售采购"
)

# Costs are rough negative log probabilities of one character.
_ASCII, _PUNCTUATION, _FREQUENT_HAN, _COMMON_HAN, _RARE, _ODD, _BROKEN = 3.0, 4.0, 6.0, 9.0, 13.0, 17.0, 24.0
_ACCENT, _SYMBOL, _OUT_OF_PLACE, _DECLARED_BONUS = 6.0, 8.0, 5.0, 4.0


@dataclass(frozen=True)
class Decoded:
    text: str
    warnings: tuple[str, ...] = ()


def decode(data: bytes, declared: str | None = None) -> Decoded:
    """The text, with \\n line ends. A declared charset is a hint only, since servers and pages often get it wrong."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if encoding != "utf-16-le" or len(data) % 2:
        data = _without_padding(data, encoding)
    encoding = encoding or _detect(data, _codec(declared))
    text = _COLOUR_CODE.sub("", data.decode(encoding, errors="replace")).replace("\ufeff", "")
    broken = text.count("\ufffd")
    if len(_CONTROLS.findall(text)) > 2 + len(text) / 50 or broken > 2 + len(text) / 10:
        raise _not_text()
    warnings = (f"{broken} damaged character(s) could not be read as {encoding} and show as \ufffd",) if broken else ()
    return Decoded(re.sub("\r\r?\n|[\r\x0b\x0c\x85\u2028\u2029]", "\n", text.replace("\x00", "")), warnings)


def _not_text() -> UnreadableDocumentError:
    return UnreadableDocumentError(
        "it is neither a known document format nor text in a known encoding; save it as PDF, DOCX or UTF-8 text"
    )


def _without_padding(data: bytes, encoding: str | None) -> bytes:
    """Old tools end a file with Ctrl-Z or NULs, which are no padding in UTF-16."""
    body = data.rstrip(b"\x00\x1a")
    is_wide = (encoding or "").startswith(("utf-16", "utf-32")) or b"\x00" in body or len(data) - len(body) == 1
    return data if is_wide and data.endswith(b"\x00") else body


def _codec(label: str | None) -> str | None:
    try:
        name = codecs.lookup((label or "").strip().lower().removeprefix("x-")).name
        b"a".decode(name, errors="replace")  # refuses codecs that are not for text
    except (LookupError, ValueError):
        return None
    return None if "escape" in name or name in ("utf-7", "punycode") else _SUPERSETS.get(name, name)


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return True


def _detect(data: bytes, declared: str | None) -> str:
    head = data[:_SAMPLE_BYTES]
    if b"\x1b$B" in data and _decodes(data, "iso2022_jp_ext"):  # seven bits, so it would pass for UTF-8
        return "iso2022_jp_ext"
    if _decodes(data, "utf-8") and not _CONTROLS.search(head.decode("latin-1")):
        # A word or two of Chinese can be valid UTF-8 by chance, as odd two-byte letters.
        text = head.decode("utf-8", errors="ignore")
        if len(data) > 40 or not re.search("[\u0250-\u07ff]", text):
            return "utf-8"
    first = _NOT_ASCII.search(data)
    start = max(0, first.start() - 2) // 2 * 2 if first else 0
    sample = data[start : start + _SAMPLE_BYTES]
    costs = {name: _cost(sample.decode(name, errors="replace"), name) for name in _USUAL}
    if declared in costs:
        costs[declared] -= _DECLARED_BONUS
    best = min(costs, key=costs.__getitem__)
    if best == "cp950" and not _decodes(data, best) and _decodes(data, "big5hkscs"):
        return "big5hkscs"
    if best == "utf-8":
        return best
    text = sample.decode(best, errors="replace")
    han = re.findall("[\u4e00-\u9fff]", text)
    frequent_share = sum(character in _frequent() for character in han) / (len(han) + 4)
    if frequent_share > 0.4:
        return best
    if declared and declared not in costs and not declared.startswith("utf") and _decodes(data, declared):
        return declared
    if _fits(text, best):
        # Korean and Japanese use the same byte ranges, and come out as Chinese that nobody would write.
        is_doubtful = len(han) > 40 and frequent_share < 0.2
        return (is_doubtful and _ask_detector(data, ["cp949", "euc_jp", "cp932"])) or best
    if found := "utf-8" if _decodes(data, "utf-8") else _ask_detector(data):
        return found
    raise _not_text()


def _fits(text: str, encoding: str) -> bool:
    """Whether the characters beyond ASCII are mostly ones that people write."""
    unusual = [_character_cost(character, encoding) >= _RARE for character in text if not character.isascii()]
    if encoding == "cp1252" and len(re.findall("[\xc0-\xff]{4}", text)) > 2:  # Cyrillic, Greek or Thai
        return False
    return len(unusual) < 8 or sum(unusual) < len(unusual) * 0.35


def _ask_detector(data: bytes, among: list[str] | None = None) -> str | None:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=among).best()
    return match.encoding if match is not None and match.coherence else None


def _cost(text: str, encoding: str) -> float:
    total = sum(_character_cost(character, encoding) for character in text)
    if encoding == "cp1252":
        return total + _OUT_OF_PLACE * len(re.findall(r"[^\x00-\x7f\xa0](?=[^\x00-\x7f\xa0])", text))
    # A Western accent or quote, misread, swallows its neighbour and leaves one Chinese character inside a word.
    lone = r"(?<=[A-Za-z])[\u3400-\uffff](?![\u3000-\uffff])|(?<![\u3000-\uffff])[\u3400-\uffff](?=[a-z])"
    return total + _OUT_OF_PLACE * len(re.findall(lone, text))


@cache
def _frequent() -> frozenset[str]:
    return frozenset(_FREQUENT + to_traditional(" ".join(_FREQUENT)))


def _character_cost(character: str, encoding: str) -> float:
    if character.isascii():
        return _ASCII if character.isprintable() or character in "\t\r\n" else _BROKEN
    if character == "\ufffd":
        return _BROKEN
    if character in "，。、：；（）「」？！“”‘’—–…•°\u3000\xa0":
        return _PUNCTUATION
    if character in "éèêàáâãäåçíîïñóôõöøúùûüßæœÉÀÇÄÖÜ€£":
        return _ACCENT
    if character in "¥©®™§·×÷±½¼¾«»¿¡《》【】『』※●○■□◆★→" or "\uff01" <= character <= "\uff5e":
        return _SYMBOL
    if "\u2500" <= character <= "\u257f":  # ruled tables
        return _SYMBOL
    if encoding.startswith("utf") and ("А" <= character <= "я" or "ぁ" <= character <= "ー"):
        return _COMMON_HAN
    if "\u4e00" <= character <= "\u9fff":
        return _han_cost(character, encoding)
    return _RARE if character <= "\u024f" else _ODD


def _han_cost(character: str, encoding: str) -> float:
    if character in _frequent():
        return _FREQUENT_HAN
    # Both standards put their everyday characters in a first block.
    common_traditional = b"\xa4\x40" <= character.encode("big5", errors="ignore") <= b"\xc6\x7e"
    common_simplified = b"\xb0\xa1" <= character.encode("gb2312", errors="ignore") <= b"\xd7\xf9"
    if common_traditional or (common_simplified and encoding not in ("cp950", "big5hkscs")):
        return _COMMON_HAN if common_simplified or encoding != "gb18030" else _COMMON_HAN + 1.5
    return _RARE
