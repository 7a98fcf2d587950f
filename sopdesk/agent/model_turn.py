"""One turn of a language model: streams its text, and tries again after a passing fault."""

import asyncio
import json
import logging
import random
import time
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import Any, cast

from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ToolCallPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from sopdesk.agent.context import RunContext
from sopdesk.agent.turns import TurnResult
from sopdesk.answering.answers import Turn
from sopdesk.answering.citing import DraftReader
from sopdesk.answering.drafts import Draft
from sopdesk.errors import SopdeskError
from sopdesk.llm.choice import ModelChoice
from sopdesk.llm.faults import ModelFaultError, fault_in, fault_of
from sopdesk.llm.providers import in_use, open_language_model, what_to_check, without_secrets
from sopdesk.llm.written_calls import MAY_START_ONE, with_written_calls
from sopdesk.store.database import new_id

log = logging.getLogger("sopdesk.runs")

FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0  # seconds
_END_OF_REASONING = "</think>"  # where the template opens the tag, a server with no reasoning parser sends only this


class LanguageModel:
    def __init__(self, choice: ModelChoice) -> None:
        self._choice, self._model = choice, open_language_model(choice)
        self.name, self._is_ollama = choice.name, self._model.system == "ollama"
        self.flags_errors = self._model.system == "anthropic"  # for the others, the library would wrap it in a string

    def in_use(self) -> AbstractAsyncContextManager[object]:
        return in_use(self._model)

    async def take_turn(self, context: RunContext, may_call: bool) -> TurnResult:
        attempt = 0
        while isinstance(result := await self._attempt(context, may_call), ModelFaultError):
            is_passing = result.kind == "unavailable" and (result.retry_after or 0) <= _LONGEST_PAUSE
            if not is_passing or attempt == context.services.settings.model_retries:
                raise self._explained(result)
            backoff = min(_LONGEST_PAUSE, FIRST_PAUSE * 2**attempt) * random.uniform(0.75, 1.25)
            await asyncio.sleep(backoff if result.retry_after is None else result.retry_after)
            attempt += 1
        return result

    def _explained(self, fault: ModelFaultError) -> ModelFaultError:
        text = f"The model {self.name} at {self._model.base_url} is unreachable or gave no answer: {fault}"
        return ModelFaultError(fault.kind, f"{without_secrets(text, self._choice)} {what_to_check(self._choice)}")

    async def _attempt(self, context: RunContext, may_call: bool) -> TurnResult | ModelFaultError:
        started, response, draft = time.monotonic(), ModelResponse([]), Draft()
        try:
            response, draft = await self._streamed(context, may_call)
            fault = fault_in(response)
        except SopdeskError:
            raise
        except Exception as error:  # a server's malformed reply surfaces as any kind of exception
            fault = fault_of(error)
        turn = Turn(
            model=self.name,
            duration_ms=round((time.monotonic() - started) * 1000),
            input_tokens=response.usage.input_tokens,
            output_tokens=response.usage.output_tokens,
            cached_tokens=response.usage.cache_read_tokens,
            error=fault.kind if fault else None,
        )
        context.state.turns.append(turn)
        if not fault:
            return TurnResult(_replayable(response), draft)
        context.state.tokens += response.usage.total_tokens
        log.warning("model_failed", extra={"fields": {"model": turn.model, "kind": fault.kind}})
        context.withdraw()
        return fault

    async def _streamed(self, context: RunContext, may_call: bool) -> tuple[ModelResponse, Draft]:
        # The tools stay on the last turn, since a history with calls to undeclared tools is refused. But Ollama takes
        # such a history, and ignores `tool_choice`.
        tools = [
            ToolDefinition(name=t.name, description=t.description, parameters_json_schema=t.parameters, strict=False)
            for t in (() if context.agent.retrieve_first or (self._is_ollama and not may_call) else context.tools)
        ]
        async with model_request_stream(
            self._model,
            context.state.history,
            model_settings=self._model_settings(context, may_call or not tools),
            model_request_parameters=ModelRequestParameters(function_tools=tools),
        ) as stream:
            reader, recent, held = DraftReader(context.state.evidence), "", ""
            async for event in stream:
                text = _text_in(event)
                recent = recent[-len(_END_OF_REASONING) :] + text
                if _END_OF_REASONING in recent:
                    context.withdraw()
                    reader, held = DraftReader(context.state.evidence), ""
                    text = recent = recent.rpartition(_END_OF_REASONING)[2]
                if held or MAY_START_ONE.search(text):  # a call that is written as text must never be seen
                    held += text
                else:
                    context.show(reader.add(text))
            response = stream.get()
        # A tool that acts must be named: its arguments alone are no call.
        schemas = {tool.name: {} if tool.has_side_effects else tool.parameters for tool in context.tools}
        if not (fault_in(response) or (response := with_written_calls(response, schemas)).tool_calls):
            context.show(reader.add(held))
        context.show(reader.finish())
        return response, reader.draft

    def _model_settings(self, context: RunContext, may_call: bool) -> ModelSettings:
        settings: dict[str, Any] = {"timeout": context.services.settings.model_timeout, "max_retries": 0}
        if not may_call:
            settings["tool_choice"] = "none"
        if context.agent.limits.max_output_tokens:
            settings["max_tokens"] = context.agent.limits.max_output_tokens
        if self._model.system not in ("openai-compatible", "ollama"):  # these cache unasked, and refuse strange fields
            settings["cache"] = True
        if self._is_ollama:  # it would use 1.0, and not the model's own
            settings["temperature"] = 0
        if self._model.system == "openai":  # it would otherwise keep the documents' text
            settings["openai_store"] = False
        return cast(ModelSettings, settings)


def _replayable(response: ModelResponse) -> ModelResponse:
    """Some servers give every call the same id, and the results could then not be told apart."""
    shares_ids = len({call.tool_call_id for call in response.tool_calls}) < len(response.tool_calls)

    def mended(call: ToolCallPart) -> ToolCallPart:
        call_id = f"call_{new_id()[:24]}" if shares_ids else call.tool_call_id
        return replace(call, tool_call_id=call_id, args=_sendable(call.args))

    return replace(response, parts=[mended(p) if isinstance(p, ToolCallPart) else p for p in response.parts])


def _sendable(arguments: str | dict[str, Any] | None) -> str | dict[str, Any] | None:
    """The library wraps broken JSON before it sends it back, but lets NaN through, so that is broken further."""
    if not isinstance(arguments, str):
        return arguments
    arguments = arguments.encode(errors="replace").decode()
    try:
        json.dumps(json.loads(arguments), allow_nan=False)
    except json.JSONDecodeError:
        pass
    except (ValueError, RecursionError):
        return f"{arguments}…"
    return arguments


def _text_in(event: object) -> str:
    if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
        return event.part.content
    if isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
        return event.delta.content_delta
    return ""
