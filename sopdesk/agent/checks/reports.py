"""Tells a report on what a tool did or returned, which needs no passage, from a rule, which does."""

import json
import re

from sopdesk.agent.state import RunState
from sopdesk.answering.answers import Step, every_step
from sopdesk.text.fold import fold
from sopdesk.text.terms import terms
from sopdesk.tools.base import COLLABORATOR_PREFIX
from sopdesk.tools.builtin.calculator import CALCULATOR
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.calls import was_malformed

_TELLS_OF_A_DEED = re.compile(
    r"已经?[^,。]{0,6}[寄送发建存删订提完]|[寄送]出|失败|无法|[未没]有?[寄送发能]|拒绝"
    r"|\b(?:i(?:'ve| have)? \w+ed|sent|saved|done|paid it|booked|deleted|failed|could not|couldn't|unable|denied)\b"
)
_SUPPOSED = re.compile(r"\b(?:if|once|when|after|until|(?:must|should|can|may|to) be)\b[^,.]*|[寄送]出之?[后前]")


def other_tools(state: RunState) -> list[Step]:
    """The calls of other tools than search, the calculator and collaborators."""
    others = (step for step in every_step(state.steps) if step.tool not in (SEARCH_DOCS, CALCULATOR.name))
    return [step for step in others if not (step.tool.startswith(COLLABORATOR_PREFIX) or was_malformed(step.result))]


def tells_of_a_deed(text: str) -> bool:
    """Or of its failure."""
    return bool(_TELLS_OF_A_DEED.search(_SUPPOSED.sub("", fold(text))))


def is_report(text: str, state: RunState) -> bool:
    if not (steps := other_tools(state)):
        return False
    given = json.dumps([[step.arguments, step.result.data, step.result.error] for step in steps], ensure_ascii=False)
    own = {term for term in {*terms(text)} - {*terms(state.question)} if len(term) > 1 or term.isdigit()}
    return tells_of_a_deed(text) or not own.isdisjoint(terms(given))
