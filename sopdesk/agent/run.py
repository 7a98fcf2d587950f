"""Starts or resumes an agent's run, and returns its outcome. Every channel and every delegation comes through here."""

import asyncio
from contextlib import AsyncExitStack

from sopdesk.agent.assembly import AgentDefinition
from sopdesk.agent.context import RunContext
from sopdesk.agent.delegation import collaborator_tools
from sopdesk.agent.loop import Loop
from sopdesk.agent.model_turn import LanguageModel
from sopdesk.agent.outcome import Outcome, outcome_of
from sopdesk.agent.quoting.answerer import QuotingAnswerer
from sopdesk.agent.referring import verified_draft
from sopdesk.agent.state import RunState
from sopdesk.agent.turns import Answerer
from sopdesk.llm.choice import QUOTING
from sopdesk.llm.faults import ModelFaultError


def open_answerers(agent: AgentDefinition) -> list[Answerer]:
    """Apart from the run, so that a fault in the set-up is raised before anything is stored."""
    return [QuotingAnswerer() if choice.name == QUOTING else LanguageModel(choice) for choice in agent.models]


async def run_agent(context: RunContext) -> Outcome:
    async def run_collaborator(agent: AgentDefinition, state: RunState) -> Outcome:
        answerers = await asyncio.to_thread(open_answerers, agent)
        return await run_agent(RunContext(context.services, context.run_id, agent, answerers, state))

    if served := context.state.screening.verified:
        context.draft = verified_draft(served, context.state)
        context.show(context.draft.text)
        return outcome_of(context)
    context.tools = [*context.agent.tools, *collaborator_tools(context, run_collaborator)]
    if context.agent.missing_tools:
        message = f"The agent {context.agent.name} lacks tools that it should have. Tell an admin."
        context.for_tools().warn("tool_unavailable", message)
    try:
        async with AsyncExitStack() as opened:
            for answerer in context.answerers:
                await opened.enter_async_context(answerer.in_use())
            return outcome_of(context, pending=await Loop(context).run())
    except ModelFaultError as fault:
        context.withdraw()
        context.state.stop_reason = "model_failed"
        return outcome_of(context, failure=str(fault))
