"""No rule without a source: when the desk searches for a model, and what the question's own search finds."""

import re
from dataclasses import replace

from sopdesk.agent.checks.asides import is_courtesy
from sopdesk.agent.checks.reports import is_report, other_tools, tells_of_a_deed
from sopdesk.agent.context import RunContext
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import ToolResult, every_step
from sopdesk.answering.evidence import Evidence
from sopdesk.answering.small_talk import is_small_talk
from sopdesk.retrieval.glossary import Glossary, starter_glossary
from sopdesk.retrieval.query import prepare
from sopdesk.retrieval.results import Finding
from sopdesk.text.asking import asks, clause_around
from sopdesk.text.fold import fold
from sopdesk.tools.base import COLLABORATOR_PREFIX
from sopdesk.tools.builtin.arithmetic import find_arithmetic
from sopdesk.tools.builtin.calculator import CALCULATOR
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.guards import contained, queued, structured, timed

_SUM = re.compile(r"\d ?(?:[+*×÷]| [-/x] |[加减乘除][上去以]?|plus|minus|times|divided by) ?\d")


def needs_source(context: RunContext) -> bool:
    """Whether the question is about the documents, as far as the run shows."""
    state, said = context.state, context.draft.text
    if is_small_talk(state.question) or (is_courtesy(said) and not asks(state.question)) or _is_arithmetic(state):
        return False
    if other_tools(state) and (is_report(said, state) or not names_a_topic(state.question)):
        return False
    if any(step.agent and not step.result.success for step in state.steps) and tells_of_a_deed(said):
        return False
    return has_looked(context) or any(tool.name == SEARCH_DOCS for tool in context.agent.every_tool())


def names_a_topic(question: str) -> bool:
    return prepare(question, Glossary([]), [starter_glossary()]).names_a_topic


def _is_arithmetic(state: RunState) -> bool:
    """A sum in words is known by the model's calculating. But a model may also work out a rule that it made up."""
    if not any(step.tool == CALCULATOR.name and step.result.success for step in state.steps):
        return bool(find_arithmetic(state.question))
    folded = fold(state.question)
    asks_for_a_sum = any(clause_around(folded, each.start())[1] for each in _SUM.finditer(folded))
    return bool(find_arithmetic(state.question) or asks_for_a_sum) or not (
        names_a_topic(state.question) or state.evidence.searches
    )


def has_looked(context: RunContext) -> bool:
    steps = (step for step in every_step(context.state.steps) if step.result.success)
    return any(step.tool == SEARCH_DOCS or step.tool.startswith(COLLABORATOR_PREFIX) for step in steps)


def collaborators_results(context: RunContext) -> list[ToolResult]:
    results = (step.result for step in context.state.steps if step.tool.startswith(COLLABORATOR_PREFIX))
    return [result for result in results if result.success and isinstance(result.data, dict)]


async def own_finding(context: RunContext) -> Finding | None:
    """What the desk would quote with no model. A model's own queries may have drifted from the question."""
    state = context.state
    if not (tool := next((each for each in context.tools if each.name == SEARCH_DOCS), None)):
        return None
    searches = [step for step in every_step(state.steps) if step.tool == SEARCH_DOCS and step.result.success]
    last = searches[-1].arguments if searches and searches[-1] in state.steps else {}
    if last.get("query") == state.question and state.evidence.finding:
        return state.evidence.finding
    aside = replace(context.for_tools(), evidence=Evidence(), warnings=[])
    search = contained(queued(timed(structured(tool), context.agent.limits.tool_timeout), tool), tool)
    await search({**last, "query": state.question}, aside)
    return aside.evidence.finding
