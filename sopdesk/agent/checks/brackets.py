"""Finds figures that an answer takes from a bracket which does not hold the employee's own."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce

from sopdesk.agent.checks.details import Detail, details_in
from sopdesk.agent.checks.figures import Source, figures_in, same
from sopdesk.agent.checks.tool_figures import ToolFigures
from sopdesk.agent.state import RunState
from sopdesk.answering.small_talk import is_small_talk
from sopdesk.retrieval.results import Notice, Passage
from sopdesk.text.brackets import BracketChoice, select_brackets, upright
from sopdesk.text.brackets.asked import find_asked
from sopdesk.text.brackets.conditions import find_conditions
from sopdesk.text.fold import fold
from sopdesk.text.follow_ups import completed
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.sections import line_spans
from sopdesk.text.sentences import sentence_spans

_ADDS_ON = re.compile(r"加给|增加|加发|加至|\b(?:additional|extra|plus)\b")  # it builds on the bracket before it
_OTHER_TIME = r"[明去后前]年|下个?年度|\b(?:next|last) year\b"
_SETS_ASIDE = re.compile(rf"{_OTHER_TIME}|不是|并非|而非|还没|\bnot\b|n't\b")
_IN_GENERAL = re.compile(
    rf"{_OTHER_TIME}|最[多少高低]|上限|新[人进员]|同事|别人|[他她]|时候|何时|多久|几年"
    r"|\b(?:max|min|most|least|when|how long|how many years|colleague|new|he|she|they|someone)(?:imum)?\b"
)


def wrong_brackets(claims: str, passages: Sequence[Passage], state: RunState, worked: ToolFigures) -> Iterator[Notice]:
    if is_small_talk(state.question):
        return
    earlier = [text for text in state.earlier_questions if not is_small_talk(text)]
    question = reduce(lambda before, text: completed(before, text) or text, [*earlier, state.question])
    is_general = bool(_IN_GENERAL.search(fold(state.question)))
    # The employee's own figure: from their hire date, in the question, worked out from dates, or given earlier.
    served, texts = state.evidence.service, [upright(passage.text) for passage in passages]
    assumed = served.as_figures[0] if served and served.earliest == served.latest else ""
    for asked in (assumed, question, ", ".join(worked.spans), "" if is_general else _earlier_service(state)):
        if choices := [choice for text in texts if (choice := select_brackets(asked, text))]:
            break
    else:
        return
    applicable = "\n".join([question, *texts])
    for bracket in (bracket for choice in choices for bracket in choice.others):
        applicable = applicable.replace(bracket.text, "")
    allowed = [Source([applicable]), Source(worked.results, computed=True)]
    for choice in choices:
        right = f"“{choice.held[0].text}”" if choice.held else "none of the brackets"
        for written, quantity in _misapplied(claims, worked, choice, is_general):
            if not any(source.has(quantity) for source in allowed):
                message = f"“{written}” is from the wrong bracket. The question's figure falls in {right}."
                yield Notice(code="wrong_bracket", message=message)
        if approver := _other_approver(claims, choice):
            message = f"“{approver}” is from the wrong bracket. The question's figure falls in {right}."
            yield Notice(code="wrong_bracket", message=message)


def _other_approver(claims: str, choice: BracketChoice) -> str:
    """Where each bracket names a role, the answer may not name only another bracket's."""

    def roles(*texts: str) -> list[Detail]:
        return [each for text in texts for each in details_in(text) if each.kind == "role"]

    named, right = roles(claims), roles(*(bracket.text for bracket in choice.held))
    if not right or any(each.is_among(right) for each in named):
        return ""
    others = roles(*(bracket.text for bracket in choice.others))
    return next((each.written for each in named if each.is_among(others)), "")


def _earlier_service(state: RunState) -> str:
    """Of the figures in earlier questions, only years of service stay true from one question to the next."""
    told = (text for text in reversed(state.earlier_questions) if any(a.topic == "service" for a in find_asked(text)))
    return next(told, "")


def _misapplied(
    claims: str, worked: ToolFigures, choice: BracketChoice, is_general: bool
) -> Iterator[tuple[str, Quantity]]:
    """Another bracket may follow the right one, or stand with its own condition or a word that sets it aside."""
    right = [grant for bracket in choice.held for grant in grants_in(bracket.text)]
    stated = [quantity for quantity in find_quantities(claims) if _among(quantity, right)]
    if stated and any(_ADDS_ON.search(fold(bracket.text)) for bracket in choice.held):
        return
    others = {bracket.text: grants_in(bracket.text) for bracket in choice.others}
    outcomes = _outcomes(claims)
    for figure in figures_in(claims):
        origins = [text for text, grants in others.items() if _among(figure.quantity, grants)]
        if figure.quantity not in outcomes or not origins or (stated and stated[0].start < figure.quantity.start):
            continue
        sentence = _sentence_at(claims, figure.quantity.start)
        conditions = [each for text in origins for each in find_quantities(text) if not same(each, figure.quantity)]
        names_condition = any(_among(quantity, conditions) for quantity in find_quantities(sentence))
        is_aside = names_condition or _SETS_ASIDE.search(fold(sentence))
        if not (is_aside and (stated or not right or is_general)):
            yield figure.written, figure.quantity
    if right and not stated and not is_general and not any(_among(each, right) for each in worked.minuends):
        wrong = [grant for grants in others.values() for grant in grants]
        yield from ((str(each.value), each) for each in worked.minuends if _among(each, wrong))  # 14 - 3 days taken


def _sentence_at(text: str, position: int) -> str:
    sentences = (sentence for line in line_spans(text) for sentence in sentence_spans(text, line))
    return next((sentence.of(text) for sentence in sentences if position < sentence.end), "")


def _outcomes(text: str) -> list[Quantity]:
    """The quantities that are no condition. An upper bound alone may be a grant: "up to 14 days"."""
    conditions = find_conditions(fold(text), find_quantities(text))
    return [condition.quantities[0] for condition in conditions if condition.is_exact or not condition.low]


def grants_in(bracket: str) -> list[Quantity]:
    """What a bracket gives. Its first range is its own condition, as in "less than 3 years"."""
    conditions = find_conditions(fold(bracket), find_quantities(bracket))
    own = next((condition.quantities for condition in conditions if not condition.is_exact), [])
    return [quantity for quantity in _outcomes(bracket) if quantity not in own]


def _among(quantity: Quantity, others: Sequence[Quantity]) -> bool:
    return any(same(quantity, other) for other in others)
