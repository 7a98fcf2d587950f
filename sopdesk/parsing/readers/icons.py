"""What a small picture in a table's cell says, from its description or its name."""

import re

_SIGNS = {
    "☑": r"check[ -]?(?:box|square)(?:[ -]checked)?|square[ -]check",
    "☐": r"check[ -]box[ -]outline[ -]blank|(?:checkbox[ -])?unchecked|checkbox[ -]blank",
    "✓": r"check(?:[ -]?mark|ed|2)?|tick|ok|done|yes|核取記號|复选标记|勾號",
    "✗": r"times|x(?:[ -]?mark)?|cross(?:[ -]?mark)?|close|clear|cancel|remove|ban|no|error|關閉|关闭",
    "—": r"minus|dash",
}
_SHAPE = (
    r"(?:icon|ico|circle|solid|outlined?|fill(?:ed)?|bold|thick|heavy|white|green|red|small|badge|sign|alt|lg|o|\d+)"
)
_NAMES = {sign: re.compile(rf"(?:{_SHAPE}[ -])*(?:{names})(?:[ -]{_SHAPE})*") for sign, names in _SIGNS.items()}
# A file's name, the name of one of Office's own icons, or a wiki's emoticon.
_ONLY_A_NAME = re.compile(
    r"(?:.*[/\\])?([^/\\]*)\.(?:png|gif|jpe?g|svg|webp|bmp|[ew]mf)"
    r"|(.*?) ?(?:with solid fill|outline|以實心填滿|纯色填充)|\((tick|error)\)",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"automatically generated|AI-generated|自動產生|自动生成|^(?:icon|image|spacer)$", re.IGNORECASE
)
_LONGEST_DESCRIPTION = 120
LARGEST_ICON = 72  # points


def named_sign(name: str) -> str:
    """For a name such as check-circle."""
    name = name[:60].strip().lower().replace("_", "-")
    return next((sign for sign, pattern in _NAMES.items() if pattern.fullmatch(name)), "")


def described(description: str | None) -> str:
    text = "".join(filter(str.isprintable, " ".join((description or "").split())))
    if len(text) > _LONGEST_DESCRIPTION or _SAYS_NOTHING.search(text):
        return ""
    name = _ONLY_A_NAME.fullmatch(text)
    return named_sign("".join(name.groups(""))) if name else text
