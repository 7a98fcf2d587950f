"""Decides the quoting answerer's next step: search, calculate, ask a collaborator, or answer."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart, UserPromptPart

from sopdesk.agent.context import RunContext
from sopdesk.agent.quoting import relay
from sopdesk.agent.quoting.reply import not_found, quote
from sopdesk.agent.state import RunState
from sopdesk.agent.turns import TurnResult
from sopdesk.answering.answers import ToolResult, Turn
from sopdesk.answering.citing import read_draft
from sopdesk.answering.drafts import NOT_FOUND_MARK, Draft
from sopdesk.answering.intent import is_small_talk, standalone
from sopdesk.answering.phrases import phrases_for
from sopdesk.encoders.loading import Encoders
from sopdesk.llm.choice import QUOTING
from sopdesk.text.brackets import find_asked, subject_of, words_shared
from sopdesk.text.terms import terms
from sopdesk.tools.base import COLLABORATOR_PREFIX, Tool
from sopdesk.tools.builtin.arithmetic import find_arithmetic
from sopdesk.tools.builtin.search_docs import Found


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
        draft = replace(read_draft(step, context.state.evidence), is_copied=True)
        for line in draft.text.splitlines(keepends=True):
            context.show(line)
        return TurnResult(ModelResponse([TextPart(draft.text)], model_name=QUOTING), draft)


def _next_step(context: RunContext) -> str | ToolCallPart:
    state, encoders = context.state, context.services.encoders
    earlier = [part for message in state.history[: state.question_at] for part in message.parts]
    questions = [*(str(part.content) for part in earlier if isinstance(part, UserPromptPart)), state.question]
    returned, tools = _own_results(state), {tool.name for tool in context.tools}
    expression = find_arithmetic(state.question)
    if "search_docs" not in tools and not is_small_talk(state.question) and not ("calculator" in tools and expression):
        others = [tool for tool in context.tools if tool.name.startswith(COLLABORATOR_PREFIX)]
        return _pass_on(questions, others, returned, encoders)
    if len(returned) == 1 and (query := _without_figures(questions, returned[0])):
        return ToolCallPart("search_docs", {"query": query})
    if returned:
        return _answer(questions, returned[-1], encoders)
    if expression:
        return ToolCallPart("calculator", {"expression": expression})
    if is_small_talk(state.question):
        return phrases_for(state.question).greeting
    return ToolCallPart("search_docs", {"query": standalone(questions)})


def _own_results(state: RunState) -> list[ToolReturnPart]:
    """A language model may have made other calls before it failed."""
    own = [each for each in state.history if isinstance(each, ModelResponse) and each.model_name == QUOTING]
    ids = {call.tool_call_id for response in own for call in response.tool_calls}
    parts = [part for message in state.history for part in message.parts]
    return [part for part in parts if isinstance(part, ToolReturnPart) and part.tool_call_id in ids]


def _pass_on(
    questions: list[str], others: list[Tool], returned: list[ToolReturnPart], encoders: Encoders
) -> str | ToolCallPart:
    results, question = [ToolResult.model_validate(part.content) for part in returned], standalone(questions)
    if results and relay.has_answered(results[-1]):
        return relay.relayed(results[-1])
    if others and (unasked := relay.by_likeness(question, others, encoders.embedder)[len(results) :]):
        return ToolCallPart(unasked[0], {"question": question})
    return relay.nearest_of_all(results) if results else not_found(phrases_for(questions[-1]), None)


def _without_figures(questions: list[str], returned: ToolReturnPart) -> str | None:
    """A second query, for when the question's figures drew the search to rules on other subjects."""
    result = ToolResult.model_validate(returned.content)
    if returned.tool_name != "search_docs" or not result.success:
        return None
    question, found = standalone(questions), Found.model_validate(result.data)
    if not found.passages or not find_asked(question) or not terms(subject := subject_of(question)):
        return None
    best = found.passages[0]
    is_astray = found.weak or not words_shared(question, found.also_searched, f"{best.section}\n{best.text}")
    return subject if is_astray else None


def _answer(questions: list[str], returned: ToolReturnPart, encoders: Encoders) -> str:
    result, phrases = ToolResult.model_validate(returned.content), phrases_for(questions[-1])
    if not result.success:
        return f"{NOT_FOUND_MARK}{result.error}"
    if returned.tool_name == "calculator":
        return "{expression} = {result}".format_map(result.data)
    found = Found.model_validate(result.data)
    if not found.passages:
        return not_found(phrases, found.note)
    return quote(standalone(questions), found, encoders.reranker, phrases)
