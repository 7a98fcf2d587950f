"""Tries each configured model with a real tool call, through the same loop as a question."""

import secrets
from dataclasses import replace
from functools import partial
from typing import Any

from sopdesk.access.credentials import Vault
from sopdesk.agent.assembly import AgentDefinition, limits_of
from sopdesk.agent.context import RunContext, Services
from sopdesk.agent.history import open_history
from sopdesk.agent.run import open_answerers, run_agent
from sopdesk.agent.spec import AgentSpec
from sopdesk.agent.state import RunState
from sopdesk.answering.evidence import Evidence
from sopdesk.checkup import Check
from sopdesk.errors import SopdeskError
from sopdesk.llm import models
from sopdesk.llm.choice import QUOTING
from sopdesk.llm.faults import TOOL_CALLING_ADVICE
from sopdesk.tools.base import Tool
from sopdesk.tools.builtin.search_docs import Found, FoundPassage
from sopdesk.tools.context import ToolContext

_QUESTION = "What is the door code of the test room? Search the documents."


async def check_models(services: Services, search: Tool) -> list[Check]:
    """The model in the settings, its fallback, and each named model."""
    vault, settings = Vault(services.database, services.settings), services.settings
    with services.database.reading() as connection:
        named = models.load_models(connection)
    attempts = {
        **{
            name: (partial(models.with_key, choice, vault), settings.retrieve_first)
            for name, choice in zip(("model", "fallback_model"), models.configured(settings), strict=False)
        },
        **{
            f"model {name}": (partial(models.choice_of, each, vault), each.retrieve_first)
            for name, each in named.items()
        },
    }
    checks, limits = [], limits_of(AgentSpec(max_steps=2), settings)
    for name, (choose, retrieve_first) in attempts.items():
        try:
            agent = AgentDefinition(
                "doctor", (replace(search, call=_made_up_search),), limits, (choose(),), retrieve_first
            )
            ok, message = await _try(services, agent)
        except SopdeskError as error:
            ok, message = False, str(error)
        checks.append(Check(name=name, ok=ok, message=message))
    return checks


async def _try(services: Services, agent: AgentDefinition) -> tuple[bool, str]:
    [choice] = agent.models
    if choice.name == QUOTING:
        return True, "No language model is used, so answers quote the documents."
    state = RunState(question=_QUESTION, today=services.settings.today(), evidence=Evidence(), has_mended=True)
    open_history(state, agent)
    outcome = await run_agent(RunContext(services, "doctor", agent, open_answerers(agent), state))
    if not outcome.draft.text:
        return False, outcome.failure or f"{choice.name} gave no answer ({outcome.stop_reason})."
    if not any(step.result.success for step in outcome.steps):
        return False, f"{choice.name} answers, but made no valid tool call. {TOOL_CALLING_ADVICE}"
    did = "answered from a search made for it" if agent.retrieve_first else "called a tool and answered"
    return True, f"{choice.name} {did} in {state.seconds:.1f} s."


async def _made_up_search(arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
    """No real document is sent to a model that is only being tried."""
    text = f"The door code of the test room is {1000 + secrets.randbelow(9000)}."
    passage = FoundPassage(n=1, document="test.md", section="Test room", text=text)
    return Found(passages=[passage], weak=False, also_searched=[]).model_dump(mode="json", exclude_none=True)
