"""Whose rules a question asks for: the asker's own, or those of an office or a kind of staff that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sopdesk.retrieval.glossary import expansions, reworded
from sopdesk.retrieval.reach import Reach
from sopdesk.text.asking import clause_around
from sopdesk.text.audiences import OFFICE, audiences_in, kinds_in, places_in
from sopdesk.text.fold import fold, squash

_STAFF = r"员工|同[仁事]|这边|那边|(?:staff|employees?|colleagues|team|workers?)\b"
_TELLS_AN_OFFICE = re.compile(rf"(?:['’]s)? ?的?(?:{OFFICE}|{_STAFF})")
_AROUND = re.compile(rf"(?:(?:['’]s)? ?的?(?:{OFFICE}|{_STAFF})){{0,2}}(?:的|['’]s)?")
_BEFORE = re.compile(r"(?:\b(?:in|at|for)(?: the| our)? |\bthe |在)\Z")
_HEAD_OFFICE = re.compile(r"总公司|总部|\bhead ?(?:office|quarters)\b")
_THE = r"(?: the| our| an?)? \Z"
_GOING_THERE = re.compile(rf"[去赴往到飞回]\Z|\b(?:(?<!apply )(?<!applies )to|visit(?:ing)?|from|with){_THE}")
_A_TRIP = re.compile(r"出差|差旅|\b(?:trips?|travel\w*)\b")
_NOT = re.compile(rf"(?:不[是在]|非)\Z|(?:\bnot|n['’]t)(?: in| at)?{_THE}")
_ALL_BUT = re.compile(rf"\boutside(?: of)?{_THE}")
# Outside the clause that asks, only these say whom the question is about.
_IS_ONE = re.compile(
    r"(?:[调派][到往去至]|我[们是]*在?|[他她]是)\Z"
    rf"|\b(?:i['’]?m|i am|we are|(?:s?he|they) (?:is|are)|(?:i|we) work|based|as)(?: in| at)?{_THE}"
    rf"|\b(?:transferr?|relocat|mov)\w*(?: from(?: \w+){{1,3}})? to{_THE}"
)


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
    """A named office replaces the asker's own, and a named kind of staff their own kind."""
    question = reworded(question, expansions(question, reach.own_words, []))
    folded, every = fold(question), list(_mentions(question, reach))
    mentions = [(group, found) for group, found in every if _is_meant(folded, found)]
    places = [*places_in(question).values(), *_HEAD_OFFICE.finditer(folded), *(found for _, found in every)]
    is_elsewhere = any(
        _is_meant(folded, each) or _ALL_BUT.search(folded, 0, each.start()) for each in places if not kinds_in(each[0])
    )
    is_another_kind = any(kinds_in(found[0]) for _, found in mentions)
    own = (each for each in reach.caller.groups if not (is_another_kind if kinds_in(each) else is_elsewhere))
    is_known = bool(reach.caller.groups or mentions or is_elsewhere)
    names = sorted({fold(found[0]) for _, found in every}, key=len, reverse=True)
    return Whom(frozenset([*own, *(group for group, _ in mentions)]), is_known, tuple(names) if mentions else ())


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


def _is_meant(folded: str, found: re.Match[str]) -> bool:
    """Not in "my manager is in Shanghai", nor in "on a trip to Shanghai"."""
    (clause, asks), before = clause_around(folded, found.start()), folded[: found.start()]
    if _NOT.search(before) or _ALL_BUT.search(before):
        return False
    tells_an_office = bool(_TELLS_AN_OFFICE.match(folded, found.end())) or bool(kinds_in(found[0]))
    if _A_TRIP.search(clause) and not tells_an_office:
        return False
    stands_alone = (
        len(squash(_AROUND.sub("", _BEFORE.sub("", clause.partition(found[0])[0]) + clause.partition(found[0])[2]))) < 2
    )
    return bool(_IS_ONE.search(before)) or ((asks or stands_alone) and not _GOING_THERE.search(before))
