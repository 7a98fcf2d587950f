"""Tries each configured model through the same loop as a question, and says what it can do."""

import asyncio
import secrets
from dataclasses import replace
from functools import partial
from typing import Any

from sopdesk.access.credentials import Vault
from sopdesk.agent.assembly import AgentDefinition, context_tokens_of, limits_of
from sopdesk.agent.context import RunContext, Services
from sopdesk.agent.history import open_history
from sopdesk.agent.run import open_answerers, run_agent
from sopdesk.agent.spec import AgentSpec
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import FAULTS
from sopdesk.answering.drafts import Draft
from sopdesk.answering.evidence import Evidence
from sopdesk.checkup import Check
from sopdesk.errors import SopdeskError
from sopdesk.llm import models
from sopdesk.llm.choice import QUOTING, ModelChoice
from sopdesk.llm.faults import TOOL_CALLING_ADVICE
from sopdesk.retrieval.results import ELSEWHERE, Passage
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
            name: (partial(models.with_key, choice, vault), None)
            for name, choice in zip(("model", "fallback_model"), models.configured(settings), strict=False)
        },
        **{f"model {name}": (partial(models.choice_of, each, vault), each) for name, each in named.items()},
    }
    checks = []
    for name, (choose, own) in attempts.items():
        try:
            ok, message = await _try(services, replace(search, call=_made_up_search), choose(), own)
        except SopdeskError as error:
            ok, message = False, str(error)
        checks.append(Check(name=name, ok=ok, message=message))
    return checks


async def _try(
    services: Services, search: Tool, choice: ModelChoice, own: models.NamedModel | None
) -> tuple[bool, str]:
    if choice.name == QUOTING:
        return True, "No language model is used, so answers quote the documents."
    settings = services.settings
    limits, retrieve_first = limits_of(AgentSpec(max_steps=2), settings), (own or settings).retrieve_first
    agent = AgentDefinition("doctor", (search,), limits, (choice,), retrieve_first)
    state = RunState(question=_QUESTION, today=settings.today(), evidence=Evidence())
    open_history(state, agent)
    outcome = await run_agent(RunContext(services, "doctor", agent, open_answerers(agent), state))
    if not outcome.draft.text:
        return False, outcome.failure or f"{choice.name} gave no answer ({outcome.stop_reason})."
    context = await asyncio.to_thread(context_tokens_of, [choice], settings, own) or settings.context_tokens
    said = [
        _on_answering(state, outcome.draft),
        f"It took {state.seconds:.1f} s. Runs keep to a context of {context:,} tokens.",
    ]
    if retrieve_first:
        return True, " ".join([f"{choice.name} answered from a search made for it.", *said])
    if state.was_searched_for or not any(step.result.success for step in outcome.steps):
        lack = f"{choice.name} answers, but made no valid tool call, so each question would cost it a wasted turn."
        return False, " ".join([lack, TOOL_CALLING_ADVICE, *said])
    return True, " ".join([f"{choice.name} called a tool and answered, so the default mode suits it.", *said])


def _on_answering(state: RunState, draft: Draft) -> str:
    if not state.evidence.withheld:
        if draft.says_not_found or not draft.cited:
            return "It overlooked the answer in its passage, so quoting with no model may suit you better."
        return f"It cited its source in the question's language{', at the second try' if state.has_mended else ''}."
    faults = dict.fromkeys(FAULTS[fault.code] for fault in state.evidence.withheld[-1].faults)
    return f"{' '.join(faults)} Such answers are withheld, so quoting with no model may suit you better."


async def _made_up_search(arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
    """No real document is sent to a model that is only being tried. This one is not in the question's language."""
    text = f"測試室的門禁密碼是 {1000 + secrets.randbelow(9000)}。"
    source = {"document": "test.md", "section": "測試室", "text": text}
    ids = {"passage_id": "test", "knowledge_base": "", "document_id": ELSEWHERE, "edition": 1}
    passage = Passage.model_validate({**source, **ids, "effective_from": None, "page": None, "score": 0})
    found = FoundPassage(n=context.evidence.number(passage), **dict(passage))
    return Found(passages=[found], weak=False, also_searched=[]).model_dump(mode="json", exclude_none=True)
