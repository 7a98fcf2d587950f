"""Reads a question without a language model: small talk, a follow-up, or a question of its own."""

import re
from collections.abc import Sequence
from functools import reduce

from sopdesk.text.fold import fold
from sopdesk.text.quantities import find_quantities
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
        new = quantities[0]
        for old in find_quantities(earlier):
            if old.dimension == new.dimension:
                return earlier[: old.start] + question[new.start : new.end] + earlier[old.end :]
        return f"{question} {earlier}"
    if _POINTS_BACK.search(folded) or (_FOLLOWS_ON.search(folded) and not terms(rest)):
        topic = _without(earlier, [(quantity.start, quantity.end) for quantity in find_quantities(earlier)])
        return f"{question} {topic}"[:500]
    return question


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + text[end:]
    return text
