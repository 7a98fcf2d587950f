"""Short forms that a document defines for itself: 特別休假（以下簡稱特休）, leave without pay (LWOP)."""

import re

from sopdesk.text.fold import HAN, fold

_MOST_PER_DOCUMENT = 500

_CHINESE = re.compile(rf"\((?:以?下)?(?:简称|称|又称|俗称)为?[ :]?[「“\"]?([{HAN}]{{2,8}})[」”\"]?\)")
_WORDS_BEFORE = re.compile(rf"[{HAN}]{{2,20}}[》」]?$")
_ACRONYM = re.compile(r" \(([A-Z]{2,8})s?\)")
_MINOR_WORDS = frozenset({"a", "and", "for", "in", "of", "on", "the", "to", "&"})


def defined_abbreviations(text: str) -> dict[str, str]:
    """Each short form and its long form. Only a short form made from the long one counts, so 本法 does not."""
    found, folded = {}, fold(text)
    for match in _CHINESE.finditer(folded):
        before = _WORDS_BEFORE.search(folded[max(match.start() - 21, 0) : match.start()])
        if before and (long := _contracted_from(match[1], before[0].rstrip("》」"))):
            found[match[1]] = long
    for match in _ACRONYM.finditer(text):
        words = re.findall(r"[\w&'’]+", text[max(match.start() - 120, 0) : match.start()].rpartition("\n")[2])
        if long := _spelled_by(match[1].lower(), [word.lower() for word in words]):
            found.setdefault(match[1], long)
    return dict(list(found.items())[:_MOST_PER_DOCUMENT])


def _contracted_from(short: str, before: str) -> str | None:
    start = len(before)
    for character in reversed(short):
        start = before.rfind(character, 0, start)
        if start < 0:
            return None
    long = before[start:]
    is_a_name = len(short) < len(long) <= 4 * len(short) and not re.search("[的或]", long)
    return long if is_a_name and not short.startswith(("本", "该")) else None


def _spelled_by(acronym: str, words: list[str]) -> str | None:
    """The shortest run of last words that starts with the acronym's first letter and holds the others in order."""
    for count in range(2, min(len(words), len(acronym) + 3) + 1):
        run = words[-count:]
        initials = "".join(word[0] for word in run if word not in _MINOR_WORDS)
        letters, initial_letters = iter(" ".join(run)), iter(acronym)
        if (
            run[0] not in _MINOR_WORDS
            and initials[:1] == acronym[0]
            and all(letter in letters for letter in acronym)
            and all(initial in initial_letters for initial in initials)
        ):
            return " ".join(run)
    return None
