"""Checks an answer against what its conversation retrieved."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sopdesk.agent.citing import CitedText
from sopdesk.agent.figures import Figure, Source, claims_of, figures_in, parts_of, same
from sopdesk.agent.quoting.intent import is_small_talk, standalone
from sopdesk.agent.state import RunState
from sopdesk.agent.tools.search_docs import SEARCH_DOCS
from sopdesk.retrieval.results import Notice
from sopdesk.text.brackets import BracketChoice, select_brackets
from sopdesk.text.brackets.conditions import find_conditions
from sopdesk.text.fold import fold
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.sentences import SENTENCE_END

FAULT_CODES = ("unknown_citation", "unsupported_figure", "wrong_bracket")
_MOST_FAULTS = 10
_ADDS_ON = re.compile(
    r"加给|增加|加发|加至|\b(?:additional|extra|plus)\b"
)  # such a bracket builds on the one before it


def faults_in(said: CitedText, state: RunState) -> list[Notice]:
    claims = claims_of(said.text, state.evidence.passages)
    computed = Source(_tool_texts(state), computed=True)
    faults = [*_unknown_citations(said), *_unsupported(claims, said, state, computed)]
    faults += _wrong_brackets(claims, said, state, computed)
    return list(dict.fromkeys(faults))[:_MOST_FAULTS]


def _unknown_citations(said: CitedText) -> Iterator[Notice]:
    for number in said.unknown_numbers:
        yield Notice(code="unknown_citation", message=f"The answer cited a passage {number}, which was not retrieved.")


def _unsupported(claims: str, said: CitedText, state: RunState, computed: Source) -> Iterator[Notice]:
    cited = [text for passage in said.passages for text in (passage.section, passage.text)]
    conversation = [state.question, *state.earlier_questions, *(claims_of(text, []) for text in state.earlier_answers)]
    sources = [Source([*cited, *conversation, str(state.today)]), computed]

    def is_known(quantity: Quantity) -> bool:
        return any(source.has(quantity) for source in sources)

    for figure in figures_in(claims):
        parts = parts_of(figure.quantity, claims)
        if not is_known(figure.quantity) and not (parts and all(map(is_known, parts))):
            message = f"“{figure.written}” is in no cited passage, in no tool result and not in the question."
            yield Notice(code="unsupported_figure", message=message)


def _wrong_brackets(claims: str, said: CitedText, state: RunState, computed: Source) -> Iterator[Notice]:
    if is_small_talk(state.question):
        return
    question = standalone([*state.earlier_questions, state.question])
    choices = [choice for passage in said.passages if (choice := select_brackets(question, passage.text))]
    applicable = "\n".join([question, *(passage.text for passage in said.passages)])
    for bracket in (bracket for choice in choices for bracket in choice.others):
        applicable = applicable.replace(bracket.text, "")
    allowed = Source([applicable])
    outcomes = _outcomes(claims)
    for figure in figures_in(claims) if choices else ():
        if figure.quantity in outcomes and not allowed.has(figure.quantity) and not computed.has(figure.quantity):
            for choice in choices:
                if _is_misapplied(figure, choice, claims):
                    right = f"“{choice.held[0].text}”" if choice.held else "none of the brackets"
                    message = f"“{figure.written}” is from the wrong bracket. The question's figure falls in {right}."
                    yield Notice(code="wrong_bracket", message=message)


def _is_misapplied(figure: Figure, choice: BracketChoice, claims: str) -> bool:
    """Another bracket may be mentioned after the right one, or with its own condition beside it."""
    origins = [bracket.text for bracket in choice.others if _among(figure.quantity, _grants(bracket.text))]
    right = [outcome for bracket in choice.held for outcome in _grants(bracket.text)]
    stated = [quantity for quantity in find_quantities(claims) if _among(quantity, right)]
    if not origins or any(quantity.start < figure.quantity.start for quantity in stated):
        return False
    if stated and any(_ADDS_ON.search(fold(bracket.text)) for bracket in choice.held):
        return False
    sentence = SENTENCE_END.split(claims[: figure.quantity.start].rpartition("\n")[2])[-1]
    conditions = [each for text in origins for each in find_quantities(text) if not same(each, figure.quantity)]
    names_condition = any(_among(quantity, conditions) for quantity in find_quantities(sentence))
    return not (names_condition and (stated or not right))


def _outcomes(text: str) -> list[Quantity]:
    """The quantities that are no condition. An upper bound alone may be a grant: "up to 14 days"."""
    conditions = find_conditions(fold(text), find_quantities(text))
    return [condition.quantities[0] for condition in conditions if condition.is_exact or not condition.low]


def _grants(bracket: str) -> list[Quantity]:
    """What a bracket gives. Its first range is its own condition, as in "less than 3 years"."""
    conditions = find_conditions(fold(bracket), find_quantities(bracket))
    own = next((condition.quantities for condition in conditions if not condition.is_exact), [])
    return [quantity for quantity in _outcomes(bracket) if quantity not in own]


def _among(quantity: Quantity, others: Sequence[Quantity]) -> bool:
    return any(same(quantity, other) for other in others)


def _tool_texts(state: RunState) -> Iterator[str]:
    """A search result counts only where it is cited."""
    for step in state.steps:
        if step.tool != SEARCH_DOCS and step.result.success:
            yield from _leaves([step.arguments, step.result.data])


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield f"= {value}"  # so that "3." does not read as a list marker
