"""Each of an agent's collaborators as a tool.

Collaborators work inside their caller's run. They share its rights, its ledger of approvals, the numbers of its
passages, and what is left of its tokens and time.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from sopdesk.agent.assembly import AgentDefinition
from sopdesk.agent.context import RunContext
from sopdesk.agent.history import open_history
from sopdesk.agent.outcome import Outcome
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import ToolResult
from sopdesk.answering.evidence import Evidence
from sopdesk.tools.base import COLLABORATOR_PREFIX, Handover, Question, Tool, doubt_of
from sopdesk.tools.context import ToolContext
from sopdesk.tools.ledger import digest

Runner = Callable[[AgentDefinition, RunState], Awaitable[Outcome]]


def collaborator_tools(context: RunContext, run: Runner) -> list[Tool]:
    tools: list[Tool] = []
    for other in context.agent.collaborators:
        name = f"{COLLABORATOR_PREFIX}{other.name}"
        while any(tool.name == name for tool in (*context.agent.tools, *tools)):
            name = f"{name[:55]}_{digest(name)[:8]}"
        description = f"Ask the agent {other.name}. {other.description}".strip()
        call = partial(_hand_over, context, run, other)
        tools.append(Tool(name, description, Question.model_json_schema(), call, hands_over=True))
    return tools


async def _hand_over(
    context: RunContext, run: Runner, agent: AgentDefinition, arguments: dict[str, Any], calling: ToolContext
) -> Handover:
    above = context.state
    state, above.waiting_below = above.waiting_below or _opened(agent, above, arguments["question"]), None
    state.evidence, state.warnings = above.evidence, above.warnings
    tokens = min(agent.limits.max_run_tokens, state.tokens + context.agent.limits.max_run_tokens - above.tokens)
    seconds = min(agent.limits.max_run_seconds, state.seconds + context.seconds_left())
    if state.phase != "waiting" and min(tokens, seconds) <= 0:
        return Handover(result=ToolResult(success=False, error="The run's budget is spent, so it was not asked."))
    limits = agent.limits.model_copy(update={"max_run_tokens": tokens, "max_run_seconds": seconds})
    tokens_before, turns_before = state.tokens, len(state.turns)
    try:
        outcome = await run(replace(agent, limits=limits), state)
    finally:
        above.tokens += state.tokens - tokens_before
        above.turns.extend(state.turns[turns_before:])
    if outcome.pending:
        above.waiting_below = state
        return Handover(result=ToolResult(success=False), pending=outcome.pending)
    result = _result(agent, outcome, above.evidence)
    if not result.success:
        calling.warn("tool_failed", f"The agent {agent.name} gave no answer.")
    return Handover(result=result, agent=agent.name, agent_version=agent.version, steps=outcome.steps)


def _opened(agent: AgentDefinition, above: RunState, question: str) -> RunState:
    state = RunState(
        question=question,
        today=above.today,
        knowledge_bases=above.knowledge_bases,
        as_of=above.as_of,
        hops=above.hops,
        topics=above.topics if question == above.question else [],
        attachments=above.attachments,
        evidence=above.evidence,
        earlier_questions=[*above.earlier_questions, above.question],  # for the checks; its model sees none of them
    )
    open_history(state, agent)
    return state


def _result(agent: AgentDefinition, outcome: Outcome, evidence: Evidence) -> ToolResult:
    if not outcome.draft.text.strip() and not outcome.draft.says_not_found:
        return ToolResult(success=False, error=f"The agent gave no answer ({outcome.stop_reason or 'empty reply'}).")
    text, sources = outcome.draft.under_numbers_of(evidence)
    data: dict[str, Any] = {
        "answer": text,
        "status": outcome.status,
        "sources": [{"n": n, "document": each.document, "section": each.section} for n, each in sources.items()],
    }
    data |= doubt_of(outcome.draft.confidence, outcome.draft.is_unsure)
    if agent.provide_run_summary:
        steps = outcome.steps
        data["summary"] = [{"tool": s.tool, "arguments": s.arguments, "success": s.result.success} for s in steps]
    return ToolResult(success=True, data=data)
