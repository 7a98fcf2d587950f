"""Sets up the loop of an agent, with each of its collaborators as a tool.

Collaborators work inside their caller's run. They share its rights, its ledger of approvals, the numbers of its
passages, and what is left of its tokens and time.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic_ai.models import Model

from sopdesk.access.callers import Caller
from sopdesk.agent.definition import AgentDefinition
from sopdesk.agent.history import open_history
from sopdesk.agent.loop import Loop
from sopdesk.agent.model_turn import Speaker
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import Event, ToolResult
from sopdesk.answering.citing import CitedText
from sopdesk.encoders.loading import Encoders
from sopdesk.llm.faults import ModelFaultError
from sopdesk.llm.providers import in_use, open_model
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.tools.base import COLLABORATOR_PREFIX, Handover, Question, Tool
from sopdesk.tools.context import RunContext
from sopdesk.tools.executor import Toolbox
from sopdesk.tools.ledger import Ledger, digest


@dataclass(frozen=True)
class Services:
    database: Database
    encoders: Encoders
    settings: Settings
    caller: Caller


@dataclass(frozen=True)
class Crew:
    services: Services
    ledger: Ledger

    def prepare(
        self, agent: AgentDefinition, models: Sequence[Model], state: RunState, emit: Callable[[Event], None]
    ) -> tuple[Loop, Speaker]:
        tools, deadline = list(agent.tools), time.monotonic() - state.seconds + agent.limits.max_run_seconds
        for other in agent.collaborators:
            name = f"{COLLABORATOR_PREFIX}{other.name}"
            while any(tool.name == name for tool in tools):
                name = f"{name[:55]}_{digest(name)[:8]}"
            call = partial(self._hand_over, other, state, agent.limits.max_run_tokens, deadline)
            description = f"Ask the agent {other.name}. {other.description}".strip()
            tools.append(Tool(name, description, Question.model_json_schema(), call, hands_over=True))
        agent = replace(agent, tools=tuple(tools))
        context = RunContext(
            self.services.caller,
            state.today,
            state.knowledge_bases,
            state.as_of,
            state.evidence,
            state.warnings,
            attachments=state.attachments,
            hops=state.hops,
        )
        if agent.missing_tools:
            context.warn("tool_unavailable", f"The agent {agent.name} lacks tools that it should have. Tell an admin.")
        speaker = Speaker(agent, models, self.services.settings, state, emit)
        return Loop(
            agent, state, speaker, Toolbox(agent.tools, context, self.ledger, agent.limits.tool_timeout), emit
        ), speaker

    async def _hand_over(
        self,
        agent: AgentDefinition,
        above: RunState,
        most_tokens: int,
        deadline: float,
        arguments: dict[str, Any],
        context: RunContext,
    ) -> Handover:
        state, above.waiting_below = above.waiting_below or _opened(agent, above, arguments["question"]), None
        state.evidence, state.warnings = above.evidence, above.warnings
        limits = replace(
            agent.limits,
            max_run_tokens=min(agent.limits.max_run_tokens, state.tokens + most_tokens - above.tokens),
            max_run_seconds=min(agent.limits.max_run_seconds, state.seconds + deadline - time.monotonic()),
        )
        if state.phase != "waiting" and min(limits.max_run_tokens, limits.max_run_seconds) <= 0:
            return Handover(result=ToolResult(success=False, error="The run's budget is spent, so it was not asked."))
        tokens_before, turns_before = state.tokens, len(state.turns)
        models = await asyncio.to_thread(lambda: [open_model(each, self.services.encoders) for each in agent.models])
        loop, speaker = self.prepare(replace(agent, limits=limits), models, state, lambda event: None)
        try:
            async with AsyncExitStack() as opened:
                for model in models:
                    await opened.enter_async_context(in_use(model))
                await loop.run()
        except ModelFaultError:
            speaker.withdraw()
            state.stop_reason = "model_failed"
        finally:
            above.tokens += state.tokens - tokens_before
            above.turns.extend(state.turns[turns_before:])
        if state.phase == "waiting":
            above.waiting_below = state
            return Handover(result=ToolResult(success=False), pending=loop.pending)
        result = _result(agent, state, speaker.said)
        if not result.success:
            context.warn("tool_failed", f"The agent {agent.name} gave no answer.")
        return Handover(result=result, agent=agent.name, agent_version=agent.version, steps=state.steps)


def _opened(agent: AgentDefinition, above: RunState, question: str) -> RunState:
    state = RunState(
        question=question,
        today=above.today,
        knowledge_bases=above.knowledge_bases,
        as_of=above.as_of,
        hops=above.hops,
        attachments=above.attachments,
        evidence=above.evidence,
        earlier_questions=[*above.earlier_questions, above.question],  # for the checks; its model sees none of them
    )
    open_history(state, agent)
    return state


def _result(agent: AgentDefinition, state: RunState, said: CitedText) -> ToolResult:
    if not said.text.strip() and not said.says_not_found:
        return ToolResult(success=False, error=f"The agent gave no answer ({state.stop_reason or 'empty reply'}).")
    text, sources = said.under_evidence_numbers()
    data: dict[str, Any] = {
        "answer": text,
        "status": "stopped" if state.stop_reason else "not_found" if said.says_not_found else "answered",
        "sources": [{"n": n, "document": each.document, "section": each.section} for n, each in sources.items()],
    }
    if agent.provide_run_summary:
        data["summary"] = [{"tool": s.tool, "arguments": s.arguments, "success": s.result.success} for s in state.steps]
    return ToolResult(success=True, data=data)
