"""Carries a quantity, a date or a place from a follow-up into the question before it: 那 5 年呢？"""

import re
from datetime import date

from sopdesk.text.audiences import OFFICE, places_in
from sopdesk.text.brackets import subject_of
from sopdesk.text.dates import find_periods
from sopdesk.text.fold import fold
from sopdesk.text.numerals import NUMBER
from sopdesk.text.quantities import find_quantities
from sopdesk.text.sections import Span
from sopdesk.text.terms import terms

_NUMBER = re.compile(NUMBER)


def completed(earlier: str, question: str) -> str | None:
    """The earlier question with this one's quantity, date or place, if that is all that this one says."""
    for find in (_dates_in, _places_in):
        if (new := find(question)) and not _says_more(question[: new[0].start] + question[new[0].end :]):
            old, said = find(earlier), new[0].of(question)
            return earlier[: old[-1].start] + said + earlier[old[-1].end :] if old else f"{said} {earlier}"
    has_subject = any(len(term) > 1 for piece in subject_of(question).split() for term in terms(piece))
    return None if has_subject else _with_quantity(earlier, question)


def topic_of(earlier: str, question: str) -> str:
    """What a follow-up takes from the earlier question. Its quantity would draw the same bracket again."""
    return _with_quantity(earlier, question) or " ".join(subject_of(earlier).split())


def _dates_in(text: str) -> list[Span]:
    return [Span(each.start, each.end) for each in find_periods(text, date.today())]


def _places_in(text: str) -> list[Span]:
    return [Span(*each.span()) for each in places_in(text).values()]


def _says_more(rest: str) -> bool:
    return bool(terms(re.sub(rf"[那么的呢在]|如果是|{OFFICE}", " ", fold(rest))))


def _with_quantity(earlier: str, question: str) -> str | None:
    olds = find_quantities(earlier)
    for new in find_quantities(question)[:1]:
        written, alike = question[new.start : new.end], [old for old in olds if old.dimension == new.dimension]
        for old in (alike or [old for old in olds if "number" in (old.unit, new.unit)])[:1]:
            if new.unit == "number":  # "And at 6?" keeps the unit
                first, *rest = _NUMBER.split(fold(earlier[old.start : old.end]))
                written = first + written + "".join(rest[:1])
            return earlier[: old.start] + written + earlier[old.end :]
    return None
