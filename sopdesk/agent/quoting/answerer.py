"""The quoting model, behind the same interface as any other."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

from pydantic_ai.messages import ModelMessage, ToolReturnPart, UserPromptPart
from pydantic_ai.models import Model
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel
from pydantic_ai.tools import ToolDefinition

from sopdesk.agent.definition import QUOTING
from sopdesk.agent.prompt import LAST_TURN, NOT_FOUND_MARK
from sopdesk.agent.quoting import relay
from sopdesk.agent.quoting.reply import not_found, quote
from sopdesk.answering.answers import ToolResult
from sopdesk.answering.intent import is_small_talk, standalone
from sopdesk.answering.phrases import phrases_for
from sopdesk.encoders.loading import Encoders
from sopdesk.text.brackets import find_asked, subject_of, words_shared
from sopdesk.text.terms import terms
from sopdesk.tools.base import COLLABORATOR_PREFIX
from sopdesk.tools.builtin.arithmetic import find_arithmetic
from sopdesk.tools.builtin.search_docs import Found


def quoting_model(encoders: Encoders) -> Model:
    async def respond(messages: list[ModelMessage], info: AgentInfo) -> AsyncIterator[str | DeltaToolCalls]:
        parts = [part for message in messages for part in message.parts]
        questions = [
            str(part.content) for part in parts if isinstance(part, UserPromptPart) and part.content != LAST_TURN
        ]
        returned = [part for part in parts if isinstance(part, ToolReturnPart)]
        tools = {tool.name for tool in info.function_tools}
        others = [tool for tool in info.function_tools if tool.name.startswith(COLLABORATOR_PREFIX)]
        if (
            "search_docs" not in tools
            and not is_small_talk(questions[-1])
            and not ("calculator" in tools and find_arithmetic(questions[-1]))
        ):
            yield await asyncio.to_thread(_pass_on, questions, others, returned, encoders)
        elif len(returned) == 1 and (query := _without_figures(questions, returned[0])):
            yield _call("search_docs", query=query)
        elif returned:
            text = await asyncio.to_thread(_answer, questions, returned[-1], encoders)
            for line in text.splitlines(keepends=True):
                yield line
        elif expression := find_arithmetic(questions[-1]):
            yield _call("calculator", expression=expression)
        elif is_small_talk(questions[-1]):
            yield phrases_for(questions[-1]).greeting
        else:
            yield _call("search_docs", query=standalone(questions))

    return FunctionModel(stream_function=respond, model_name=QUOTING)


def _call(tool: str, **arguments: Any) -> DeltaToolCalls:
    return {0: DeltaToolCall(tool, json.dumps(arguments))}


def _pass_on(
    questions: list[str], others: list[ToolDefinition], returned: list[ToolReturnPart], encoders: Encoders
) -> str | DeltaToolCalls:
    results, question = [ToolResult.model_validate(part.content) for part in returned], standalone(questions)
    if results and relay.has_answered(results[-1]):
        return relay.relayed(results[-1])
    if others and (unasked := relay.by_likeness(question, others, encoders.embedder)[len(results) :]):
        return _call(unasked[0], question=question)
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
