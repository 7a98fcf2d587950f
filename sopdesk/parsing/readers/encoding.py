"""Bytes to text, in the encodings that our users write."""

import re
from typing import NamedTuple

from sopdesk.errors import UnreadableDocumentError

_CHINESE = ("utf-8", "utf-16-le", "utf-16-be", "gb18030", "cp950")
_ENCODINGS = (*_CHINESE, "utf-8-sig", "utf-16", "utf-32", "ascii", "cp1252", "iso2022_jp")
# Colour codes would pass for UTF-16, and long runs of ASCII would drown out a little Chinese.
_NOISE = re.compile(rb"\x1b\[[\d;]{0,20}m|(?<=[\t-\r -~]{8})[\t-\r -~]{16,}(?=[\t-\r -~]{8})")
_FOREIGN = re.compile("[^\t-\r -~£°à-ü–-…€\u3000-\u303f\u4e00-\u9fff\uff01-\uff5e]")
_UNKNOWN = "it is neither a known document format nor text in a known encoding; save it as PDF, DOCX or UTF-8 text"


class Decoded(NamedTuple):
    text: str
    warnings: tuple[str, ...] = ()


def decode(data: bytes, declared: str | None = None) -> Decoded:
    """The text, with \\n line ends. A declared charset is only one more candidate, since servers often get it wrong."""
    import chardet.registry

    sample = _NOISE.sub(b"", data.rstrip(b"\x00\x1a"))[:200_000]  # old tools end a file with NULs or Ctrl-Z
    candidates = (*_ENCODINGS, chardet.registry.lookup_encoding(declared or "") or "utf-8")
    found = chardet.detect(sample, include_encodings=candidates, no_match_encoding=None, compat_names=False)
    encoding = found["encoding"]
    is_by_chance = encoding == "utf-8" and 0 < len(sample) < 12 and 0xC8 < max(sample) < 0xE0  # as 小时 is in GBK
    # chardet cannot judge a word or two, and rules an encoding out over one damaged byte.
    if not encoding or found["confidence"] < 0.005 or is_by_chance:
        odd = {name: len(_FOREIGN.findall(sample.decode(name, "replace"))) for name in (*_CHINESE, encoding) if name}
        encoding = min(odd, key=odd.__getitem__)
        if odd[encoding] > 1 + len(sample) / 10:
            raise UnreadableDocumentError(_UNKNOWN)
    text = re.sub(r"\x1b\[[\d;]{0,20}m|[\x00\x1a\ufeff]", "", data.decode(encoding, "replace"))
    broken = text.count("\ufffd")
    warnings = (f"{broken} damaged character(s) could not be read as {encoding} and show as \ufffd",) if broken else ()
    return Decoded(re.sub("\r\r?\n|[\r\x0b\x0c\x85\u2028\u2029]", "\n", text), warnings)
