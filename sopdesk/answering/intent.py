"""Reads a question without a language model: small talk, a follow-up, or a question of its own."""

import re
from collections.abc import Sequence
from functools import reduce

from sopdesk.text.brackets import find_asked
from sopdesk.text.fold import fold
from sopdesk.text.language import is_chinese
from sopdesk.text.numerals import NUMBER
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.terms import terms

_COURTESY = re.compile(
    r"[你您妳]们?好|大家好|哈[啰喽罗]|嗨|[早午晚]安|(?:早上|上午|中午|下午|晚上)好|在吗|在不在|[谢多感]谢[你您]?|辛苦了|再见|拜拜|掰掰|好的"
    r"|了解|你是谁|你(?:会|能|可以)做什么|[啊呀喔哦吗早]"
    r"|\b(?:hi|hello|hey|there|good (?:morning|afternoon|evening|day|night)|thanks?(?: you)?|(?:so|very) much|a lot|thx"
    r"|(?:good)?bye|ok(?:ay)?|cheers|how are you|who are you|what can you do|help|everyone)\b"
)
_FOLLOWS_ON = re.compile(
    r"^(?:那么?|(?:如果|要是|假如|换成)(?=.{0,12}呢)|(?:and|but|so|then)\b|(?:what|how) about\b|what if\b)|呢\W*$"
)
_POINTS_BACK = re.compile(r"它|[这那](?:个(?!月)|些|种|样|项)|^(?:\S+ ){0,4}(?:it|that|them|those|they)\b")
_FILLER = re.compile(
    r"那么?|如果|要是|假如|换成|的话|年资|工龄|已经|[呢是我满了做有]|\b(?:about|after|with|then|but|worked|service|been|here)\b"
)
_NUMBER = re.compile(NUMBER)
_LONGEST_FOLLOW_UP = 60  # in bytes


def is_small_talk(question: str) -> bool:
    return not any(map(str.isalnum, _COURTESY.sub("", fold(question))))


def standalone(questions: Sequence[str]) -> str:
    """The last question, with whatever it leaves to the earlier ones filled in."""
    return reduce(_resolved, [question for question in questions if not is_small_talk(question)])


def _resolved(earlier: str, question: str) -> str:
    if len(question.encode()) > _LONGEST_FOLLOW_UP:
        return question
    folded, quantities = fold(question), find_quantities(question)
    rest = _FILLER.sub(" ", _without(folded, [(quantity.start, quantity.end) for quantity in quantities]))
    if quantities and not terms(rest):  # 那 5 年呢？
        return _with_quantity(earlier, question, quantities[0])
    if _POINTS_BACK.search(folded) or (_FOLLOWS_ON.search(folded) and not terms(rest)):
        topic = _without(earlier, [(quantity.start, quantity.end) for quantity in find_quantities(earlier)])
        return f"{question} {topic}"[:500]
    service = next((asked.quantity for asked in find_asked(earlier) if asked.topic == "service"), None)
    if (
        service and service in find_quantities(earlier) and not quantities and _FOLLOWS_ON.search(folded)
    ):  # 那離職預告呢？ is about the same person
        said = earlier[service.start : service.end]
        return f"{question} {'年資 ' if is_chinese(question) else 'With service of '}{said}"
    return question


def _with_quantity(earlier: str, question: str, new: Quantity) -> str:
    written, olds = question[new.start : new.end], find_quantities(earlier)
    alike = [old for old in olds if old.dimension == new.dimension]
    old = next(iter(alike or [old for old in olds if "number" in (old.unit, new.unit)]), None)
    if old is None:
        return f"{question} {earlier}"
    if new.unit == "number":  # "And at 6?" keeps the unit
        first, *rest = _NUMBER.split(fold(earlier[old.start : old.end]))
        written = first + written + "".join(rest[:1])
    return earlier[: old.start] + written + earlier[old.end :]


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + text[end:]
    return text
