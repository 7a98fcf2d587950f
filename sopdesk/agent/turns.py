"""The one interface behind which a language model and the quoting answerer stand."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from pydantic_ai.messages import ModelResponse

from sopdesk.agent.context import RunContext
from sopdesk.answering.drafts import Draft
from sopdesk.llm.faults import ModelFaultError
from sopdesk.retrieval.results import Notice


@dataclass(frozen=True)
class TurnResult:
    response: ModelResponse  # for the history; it holds the tool calls
    draft: Draft


class Answerer(Protocol):
    name: str
    flags_errors: bool  # whether a failed tool result may be marked as such

    def in_use(self) -> AbstractAsyncContextManager[object]: ...

    async def take_turn(self, context: RunContext, may_call: bool) -> TurnResult:
        """Shows its text as it comes. Raises a ModelFaultError that is fit for an admin to read."""


async def take_turn(context: RunContext, may_call: bool) -> ModelResponse:
    """Falls back on the next answerer, and raises the last one's fault."""
    while True:
        answerer = context.answerer
        context.withdraw()
        try:
            result = await answerer.take_turn(context, may_call)
        except ModelFaultError:
            if answerer is context.answerers[-1]:
                raise
            context.state.model_index += 1
            message = f"The model {answerer.name} failed, so {context.answerer.name} took over."
            context.state.warnings.append(Notice(code="fallback_model", message=message))
        else:
            context.draft = result.draft
            return result.response
