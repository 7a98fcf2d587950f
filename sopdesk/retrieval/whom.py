"""Whose rules a question asks for: the asker's own, or those of an office or a kind of staff that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sopdesk.retrieval.glossary import expansions, reworded
from sopdesk.retrieval.reach import Reach
from sopdesk.text.audiences import OFFICE, audiences_in, kinds_in, places_in
from sopdesk.text.fold import fold, squash

_STAFF = r"员工|同[仁事]|这边|那边|(?:staff|employees?|colleagues|team|workers?)\b"
_TELLS_AN_OFFICE = re.compile(rf"(?:['’]s)? ?的?(?:{OFFICE}|{_STAFF})")
_AROUND = re.compile(rf"(?:(?:['’]s)? ?的?(?:{OFFICE}|{_STAFF})){{0,2}}(?:的|['’]s)?")
_BEFORE = re.compile(r"(?:\b(?:in|at|for)(?: the| our)? |\bthe |在)\Z")
_GOING_THERE = re.compile(r"(?:(?<![调派])[去赴往到飞]|\b(?:to|visit(?:ing)?)(?: the| our)? )\Z")
_A_TRIP = re.compile(r"出差|差旅|\b(?:trips?|travel\w*)\b")


@dataclass(frozen=True)
class Whom:
    groups: frozenset[str]
    is_known: bool  # an asker in no group at all may be anyone
    names: tuple[str, ...] = ()  # folded, as the question has them

    def unnamed(self, text: str) -> str:
        """An office's name would draw a search to any of its rules."""
        for name in self.names:
            if (start := fold(text).find(name)) >= 0:
                before, after = _BEFORE.search(fold(text), 0, start), _AROUND.match(fold(text), start + len(name))
                text = f"{text[: before.start() if before else start]} {text[after.end() if after else start :]}"
        return " ".join(text.split())


def whom_for(question: str, reach: Reach) -> Whom:
    question = reworded(question, expansions(question, reach.own_words, []))
    own, folded = frozenset(reach.caller.groups), fold(question)
    mentions = [(group, found) for group, found in _mentions(question, reach) if not _is_a_destination(folded, found)]
    offices = [each for each in places_in(question).values() if _TELLS_AN_OFFICE.match(folded, each.end())]
    is_elsewhere = any(not _is_a_destination(folded, each) for each in offices)
    is_elsewhere |= any(not kinds_in(found[0]) for _, found in mentions)
    named = frozenset(group for group, _ in mentions)
    names = sorted({fold(found[0]) for _, found in mentions}, key=len, reverse=True)
    return Whom(named if is_elsewhere else named | own, bool(own or named or is_elsewhere), tuple(names))


def _mentions(question: str, reach: Reach) -> Iterator[tuple[str, re.Match[str]]]:
    """By the group's name in any language, or by the office that its document is named after."""
    folded, known = fold(question), places_in(question) | kinds_in(question)
    for supplement in set(reach.catalogue.supplements.values()):
        for group in supplement.applies_to:
            office = supplement.office if len(supplement.applies_to) == 1 else None
            listed = audiences_in(group) or audiences_in(office or "")
            if listed and listed <= known.keys():
                yield from ((group, known[name]) for name in listed)
            for name in filter(None, () if listed else (fold(group), office)):
                spelt = "[ _-]?".join(map(re.escape, re.split("[ _-]+", name)))
                found = re.search(rf"(?<![a-z]){spelt}(?![a-z])", folded)
                # "hr" and "sales" are everyday words too.
                is_a_name = name == office or not name.isascii() or len(squash(name)) > 5
                if found and (is_a_name or _TELLS_AN_OFFICE.match(folded, found.end())):
                    yield group, found


def _is_a_destination(folded: str, found: re.Match[str]) -> bool:
    if kinds_in(found[0]):
        return False
    is_on_a_trip = bool(_A_TRIP.search(folded)) and not _TELLS_AN_OFFICE.match(folded, found.end())
    return is_on_a_trip or bool(_GOING_THERE.search(re.sub(r"appl\w+ to ", "for ", folded[: found.start()])))
