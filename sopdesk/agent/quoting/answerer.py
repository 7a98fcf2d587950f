"""Decides the quoting answerer's next step: search, calculate, ask a collaborator, or answer."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart

from sopdesk.agent.context import RunContext
from sopdesk.agent.quoting import relay
from sopdesk.agent.quoting.reply import laid_out, not_found
from sopdesk.agent.state import RunState
from sopdesk.agent.turns import TurnResult
from sopdesk.answering.answers import ToolResult, Turn
from sopdesk.answering.drafts import Draft
from sopdesk.answering.phrases import phrases_for
from sopdesk.answering.small_talk import is_small_talk
from sopdesk.llm.choice import QUOTING
from sopdesk.retrieval.results import Finding
from sopdesk.text.follow_ups import completed
from sopdesk.tools.base import COLLABORATOR_PREFIX
from sopdesk.tools.builtin.arithmetic import find_arithmetic
from sopdesk.tools.builtin.calculator import CALCULATOR
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS


class QuotingAnswerer:
    name, flags_errors = QUOTING, False

    def in_use(self) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    async def take_turn(self, context: RunContext, may_call: bool) -> TurnResult:
        started = time.monotonic()
        step = await asyncio.to_thread(_next_step, context)
        context.state.turns.append(Turn(model=QUOTING, duration_ms=round((time.monotonic() - started) * 1000)))
        if isinstance(step, ToolCallPart):
            return TurnResult(ModelResponse([step], model_name=QUOTING), Draft(is_copied=True))
        draft = replace(step, is_copied=True)
        for line in draft.text.splitlines(keepends=True):
            context.show(line)
        return TurnResult(ModelResponse([TextPart(draft.text)], model_name=QUOTING), draft)


def _next_step(context: RunContext) -> Draft | ToolCallPart:
    question, phrases = context.state.question, phrases_for(context.state.question)
    returned, tools = _own_results(context.state), {tool.name for tool in context.tools}
    expression = find_arithmetic(question)
    if SEARCH_DOCS not in tools and not is_small_talk(question) and not (CALCULATOR.name in tools and expression):
        return _pass_on(context, [ToolResult.model_validate(part.content) for part in returned])
    if returned:
        return _answer(context, returned[-1])
    if expression:
        return ToolCallPart(CALCULATOR.name, {"expression": expression})
    return Draft(phrases.greeting) if is_small_talk(question) else ToolCallPart(SEARCH_DOCS, {"query": question})


def _own_results(state: RunState) -> list[ToolReturnPart]:
    """A language model may have made other calls before it failed."""
    own = [each for each in state.history if isinstance(each, ModelResponse) and each.model_name == QUOTING]
    ids = {call.tool_call_id for response in own for call in response.tool_calls}
    parts = [part for message in state.history for part in message.parts]
    return [part for part in parts if isinstance(part, ToolReturnPart) and part.tool_call_id in ids]


def _pass_on(context: RunContext, results: list[ToolResult]) -> Draft | ToolCallPart:
    """To each collaborator in turn, until one is sure."""
    state = context.state
    drafts = [relay.relayed(result, state.evidence) for result in results]
    best = relay.best_of(drafts) if drafts else not_found(phrases_for(state.question))
    others = [tool for tool in context.tools if tool.name.startswith(COLLABORATOR_PREFIX)]
    if others and (best.says_not_found or best.is_unsure):
        question = (state.topics and completed(state.topics[-1], state.question)) or state.question
        if unasked := relay.by_likeness(question, others, context.services.encoders.embedder)[len(results) :]:
            return ToolCallPart(unasked[0], {"question": question})
    return best


def _answer(context: RunContext, returned: ToolReturnPart) -> Draft:
    result, evidence = ToolResult.model_validate(returned.content), context.state.evidence
    if not result.success:
        return Draft(result.error or "", says_not_found=True)
    if returned.tool_name == CALCULATOR.name:
        return Draft("{expression} = {result}".format_map(result.data))
    note = result.data.get("note") if isinstance(result.data, dict) else None
    return laid_out(evidence.finding or Finding(), evidence, phrases_for(context.state.question), note)
