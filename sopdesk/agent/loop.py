"""The loop: the model speaks, its tool calls run, and it speaks again, until it answers or runs out of steps."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    SystemPromptPart,
    TextPart,
    TextPartDelta,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from sopdesk.agent.answers import Delta, Reset, Step, Usage
from sopdesk.agent.citing import MARKER, CitedText
from sopdesk.agent.context import RunContext
from sopdesk.agent.prompt import LAST_TURN, instructions
from sopdesk.agent.tools.base import Tool, run_call
from sopdesk.store.runs import Exchange


class Loop:
    """One run. Its history is only ever appended to, because providers sign their reasoning over it."""

    def __init__(self, tools: Sequence[Tool], context: RunContext, max_steps: int, timeout: float) -> None:
        self.steps: list[Step] = []
        self.usage = Usage()
        self.said = CitedText(context.evidence)
        self.stop_reason: str | None = None
        self._tools = {tool.name: tool for tool in tools}
        self._context, self._max_steps, self._timeout = context, max_steps, timeout
        self._history: list[ModelMessage] = []

    async def run(
        self, model: Model, earlier: Sequence[Exchange], question: str
    ) -> AsyncIterator[Step | Delta | Reset]:
        self._start(earlier, question)
        for step in range(self._max_steps + 1):
            is_last = step == self._max_steps
            if is_last:
                self.stop_reason = "max_steps"
                self._history.append(ModelRequest([UserPromptPart(LAST_TURN)]))
            async for delta in self._model_turn(model, may_call=not is_last):
                yield delta
            calls = [part for part in self._history[-1].parts if isinstance(part, ToolCallPart)]
            if is_last or not calls:
                return
            if self.said.text:  # it was only thinking aloud
                yield Reset()
            for done in await self._tool_turn(calls):
                yield done

    def _start(self, earlier: Sequence[Exchange], question: str) -> None:
        self._history.append(ModelRequest([SystemPromptPart(instructions(self._context.today, self._context.as_of))]))
        for exchange in earlier:
            self._history.append(ModelRequest([UserPromptPart(exchange.question)]))
            self._history.append(ModelResponse([TextPart(MARKER.sub("", exchange.answer))]))  # numbers start afresh
        self._history.append(ModelRequest([UserPromptPart(question)]))

    async def _model_turn(self, model: Model, may_call: bool) -> AsyncIterator[Delta]:
        self.said = CitedText(self._context.evidence)
        definitions = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
            )
            for tool in self._tools.values()
        ]
        # The tools stay on the last turn, since a history with calls to undeclared tools is refused.
        settings = ModelSettings(timeout=self._timeout, tool_choice="auto" if may_call else "none")
        parameters = ModelRequestParameters(function_tools=definitions)
        async with model_request_stream(
            model, self._history, model_settings=settings, model_request_parameters=parameters
        ) as stream:
            async for event in stream:
                if shown := self.said.add(_text_in(event)):
                    yield Delta(text=shown)
            response = stream.get()
        if shown := self.said.finish():
            yield Delta(text=shown)
        self._history.append(response)
        self.usage = Usage(
            requests=self.usage.requests + 1,
            input_tokens=self.usage.input_tokens + response.usage.input_tokens,
            output_tokens=self.usage.output_tokens + response.usage.output_tokens,
        )

    async def _tool_turn(self, calls: Sequence[ToolCallPart]) -> list[Step]:
        steps = await asyncio.gather(*(run_call(self._tools, c.tool_name, c.args, self._context) for c in calls))
        self.steps += steps
        returns = [
            ToolReturnPart(
                call.tool_name,
                step.result.model_dump(mode="json"),
                call.tool_call_id,
                outcome="success" if step.result.success else "failed",
            )
            for call, step in zip(calls, steps, strict=True)
        ]
        self._history.append(ModelRequest(returns))
        return steps


def _text_in(event: object) -> str:
    if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
        return event.part.content
    if isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
        return event.delta.content_delta
    return ""
