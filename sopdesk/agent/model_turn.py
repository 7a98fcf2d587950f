"""One turn of the model: streams its text, tries again after a passing fault, and falls back on a lasting one."""

import asyncio
import json
import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelRequest,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ToolCallPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from sopdesk.agent.definition import QUOTING, AgentDefinition, ModelChoice
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import Delta, Event, Reset, Turn
from sopdesk.answering.citing import CitedText
from sopdesk.errors import SopdeskError
from sopdesk.llm.faults import ModelFaultError, fault_in, fault_of
from sopdesk.llm.providers import what_to_check, without_secrets
from sopdesk.retrieval.results import Notice
from sopdesk.settings import Settings
from sopdesk.store.database import new_id

log = logging.getLogger("sopdesk.runs")

FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0  # seconds
_END_OF_REASONING = "</think>"  # where the template opens the tag, a server with no reasoning parser sends only this


class Speaker:
    def __init__(
        self,
        agent: AgentDefinition,
        models: Sequence[Model],
        settings: Settings,
        state: RunState,
        emit: Callable[[Event], None],
    ) -> None:
        self.said = CitedText(state.evidence)
        self._agent, self._models, self._settings, self._state, self._emit = agent, models, settings, state, emit
        state.model_index = min(state.model_index, len(models) - 1)  # the settings may have changed while it waited

    @property
    def choice(self) -> ModelChoice:
        return self._agent.models[self._state.model_index]

    @property
    def model(self) -> Model:
        return self._models[self._state.model_index]

    async def speak(self, may_call: bool) -> ModelResponse:
        """Raises the last model's fault if none of them answers."""
        while True:
            try:
                return await self._with_retries(may_call)
            except ModelFaultError:
                if self._state.model_index + 1 == len(self._models):
                    raise
            failed = self.choice.name
            self._state.model_index += 1
            message = f"The model {failed} failed, so {self.choice.name} took over."
            self._state.warnings.append(Notice(code="fallback_model", message=message))
            if self.choice.name == QUOTING:  # it could not read another model's turns, so it starts from the question
                self._state.history[self._state.question_at :] = [ModelRequest.user_text_prompt(self._state.question)]

    def say(self, text: str) -> None:
        if shown := self.said.add(text.encode(errors="replace").decode()):
            self._emit(Delta(text=shown))

    def withdraw(self) -> None:
        if self.said.text:
            self._emit(Reset())
        self.said = CitedText(self._state.evidence)

    def explain(self, fault: ModelFaultError) -> str:
        text = f"The model {self.choice.name} at {self.model.base_url} is unreachable or gave no answer: {fault}"
        return f"{without_secrets(text, self.choice)} {what_to_check(self.choice)}"

    async def _with_retries(self, may_call: bool) -> ModelResponse:
        for attempt in range(self._settings.model_retries):
            try:
                return await self._attempt(may_call)
            except ModelFaultError as fault:
                if fault.kind != "unavailable" or (fault.retry_after or 0) > _LONGEST_PAUSE:
                    raise
                backoff = min(_LONGEST_PAUSE, FIRST_PAUSE * 2**attempt) * random.uniform(0.75, 1.25)
                await asyncio.sleep(backoff if fault.retry_after is None else fault.retry_after)
        return await self._attempt(may_call)

    async def _attempt(self, may_call: bool) -> ModelResponse:
        self.withdraw()
        started, response = time.monotonic(), ModelResponse([])
        try:
            response = await self._streamed(may_call)
            fault = fault_in(response)
        except SopdeskError:
            raise
        except Exception as error:  # a server's malformed reply surfaces as any kind of exception
            if self.choice.name == QUOTING:
                raise
            fault = fault_of(error)
        self._note(response, time.monotonic() - started, fault)
        if fault:
            self.withdraw()
            raise fault
        return _replayable(response)

    async def _streamed(self, may_call: bool) -> ModelResponse:
        # The tools stay on the last turn, since a history with calls to undeclared tools is refused.
        tools = [
            ToolDefinition(name=t.name, description=t.description, parameters_json_schema=t.parameters, strict=False)
            for t in (() if self._agent.retrieve_first else self._agent.tools)
        ]
        async with model_request_stream(
            self.model,
            self._state.history,
            model_settings=self._model_settings(may_call or not tools),
            model_request_parameters=ModelRequestParameters(function_tools=tools),
        ) as stream:
            recent = ""
            async for event in stream:
                text = _text_in(event)
                recent = recent[-len(_END_OF_REASONING) :] + text
                if _END_OF_REASONING in recent:
                    self.withdraw()
                    text = recent = recent.rpartition(_END_OF_REASONING)[2]
                self.say(text)
            response = stream.get()
        if rest := self.said.finish():
            self._emit(Delta(text=rest))
        return response

    def _model_settings(self, may_call: bool) -> ModelSettings:
        if self.choice.name == QUOTING:
            return {}
        settings: dict[str, Any] = {"timeout": self._settings.model_timeout, "max_retries": 0}
        if not may_call:
            settings["tool_choice"] = "none"
        if self._agent.limits.max_output_tokens:
            settings["max_tokens"] = self._agent.limits.max_output_tokens
        if self.model.system not in ("openai-compatible", "ollama"):  # these cache unasked, and refuse strange fields
            settings["cache"] = True
        if self.model.system == "openai":  # it would otherwise keep the documents' text
            settings["openai_store"] = False
        return cast(ModelSettings, settings)

    def _note(self, response: ModelResponse, seconds: float, fault: ModelFaultError | None) -> None:
        usage = ModelResponse([]).usage if self.choice.name == QUOTING else response.usage
        turn = Turn(
            model=self.choice.name,
            duration_ms=round(seconds * 1000),
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cached_tokens=usage.cache_read_tokens,
            error=fault.kind if fault else None,
        )
        self._state.turns.append(turn)
        if fault:
            self._state.tokens += usage.total_tokens
            log.warning("model_failed", extra={"fields": {"model": turn.model, "kind": fault.kind}})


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
