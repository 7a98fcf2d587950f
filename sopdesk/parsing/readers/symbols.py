"""Ticks, crosses and boxes that picture fonts draw in place of the letters with the same codes."""

import re
from functools import lru_cache

_PRIVATE = 0xF000  # Windows also files these fonts' codes from here
_PRIVATE_CODE = re.compile("[\uf000-\uf0ff]")
# A PDF's subset prefix, the family, and a style or maker.
_NAME = re.compile(
    r"(?:[a-z]{6}\+)?(?:itc)?(wingdings[23]?|webdings|marlett|zapfdingbats|dingbats|monotypesorts|symbol)"
    r"(?:itc|std|mt|ps|bt|regular|normal|bold|italic|oblique|identityh|\d)*"
)
_WORD = re.compile(r"(?=[A-Za-z]*[aeiou])(?!(.)\1)[A-Za-z]{3}")


def _marks(**codes: bytes) -> dict[int, str]:
    signs = {"tick": "✓", "cross": "✗", "ticked": "☑", "crossed": "☒", "box": "☐", "ring": "○", "dot": "•"}
    return {code: signs[name] for name, each in codes.items() for code in each}


def _series(first: int, signs: str) -> dict[int, str]:
    return dict(enumerate(signs, first))


_ZAPF = {
    **_marks(tick=b"34", cross=b"5678", box=b"opqr", ring=b"m", dot=b"lnuv"),
    **_series(0xAC, "①②③④⑤⑥⑦⑧⑨⑩"),
    **{0x25: "☎", 0x48: "★", 0xD4: "→", 0xD5: "→"},
}
_FONTS = {
    "wingdings": {
        **_marks(tick=b"\xfc", cross=b"\xfb", ticked=b"\xfe", crossed=b"\xfdx", box=b"\xa8opqr"),
        **_marks(ring=b"m\xa1\xa2\xa3", dot=b"lnstuvw"),
        **_series(0x81, "①②③④⑤⑥⑦⑧⑨⑩"),
        **_series(0x8C, "①②③④⑤⑥⑦⑧⑨⑩"),
        **_series(0x4A, "☺😐☹"),
        **_series(0x43, "👍👎"),
        **_series(0xDF, "←→↑↓"),
        **_series(0xE7, "←→↑↓"),
        **{0x28: "☎", 0x2A: "✉", 0xA4: "◉", 0xAB: "★", 0xF0: "→"},
    },
    "wingdings2": {
        **_marks(tick=b"P", cross=b"O\xcd\xce\xcf\xd0\xd1\xd2\xd3", ticked=b"R", crossed=b"QSTUV", box=b"\xa3*"),
        **_marks(ring=b"\x81\x99\x9a\x9b"),
        **_series(0x6A, "①②③④⑤⑥⑦⑧⑨⑩"),
        **_series(0x75, "①②③④⑤⑥⑦⑧⑨⑩"),
        0xA2: "■",
    },
    "wingdings3": {**_series(0x66, "←→↑↓"), **_series(0x70, "▲▼"), **_marks(dot=b"u}")},
    "webdings": {**_marks(tick=b"a", cross=b"r", box=b"c", dot=b"n4="), 0x67: "■"},
    "marlett": _marks(tick=b"ab", cross=b"r"),
    **dict.fromkeys(("zapfdingbats", "dingbats", "monotypesorts"), _ZAPF),
    "symbol": dict(zip(b"\xa3\xb3\xb4\xb8\xb1\xb0\xb9\xae\xb7\xd6", "≤≥×÷±°≠→•√", strict=True)),
}


def in_font(text: str, font_name: str) -> str:
    """The text as that font draws it. A picture with no meaning of its own becomes a bullet."""
    if (tables := _tables(font_name)) is None:
        return text
    private, typed = tables
    # Words were meant as words, whatever font their cell was left in.
    return text.translate(private if _WORD.search(text) else typed)


def private_in_font(text: str, font_name: str | None) -> str:
    """Only the private codes. Office draws them in Wingdings if their own font has no such signs."""
    font = font_name if font_name and is_symbol_font(font_name) else "Wingdings"
    return _PRIVATE_CODE.sub(lambda code: in_font(code[0], font), text)


def is_symbol_font(font_name: str) -> bool:
    return _tables(font_name) is not None


@lru_cache(maxsize=1024)
def _tables(font_name: str) -> tuple[dict[int, str], dict[int, str]] | None:
    """For the private codes alone, and for the letters too."""
    if not (name := _NAME.fullmatch(re.sub(r"[^a-z\d+]", "", font_name.lower()))):
        return None
    known = _FONTS[name[1]]
    is_symbol = name[1] == "symbol"  # its digits and punctuation are the usual ones
    plain = {code: chr(code) for code in (range(0x20, 0x40) if is_symbol else (0x20,))}
    private = {_PRIVATE + code: known.get(code) or plain.get(code, "•") for code in range(0x100)}
    pictures = known if is_symbol else {**dict.fromkeys(range(0xA1, 0x100), "•"), **known}
    windows = {ord(bytes([code]).decode("cp1252", "ignore") or chr(code)): sign for code, sign in pictures.items()}
    return private, {**private, **pictures, **windows}
