"""Mends the streams of servers that speak Chat Completions only roughly."""

from collections.abc import AsyncIterator

from openai.types.chat import ChatCompletionChunk
from pydantic_ai.exceptions import ModelConnectionError
from pydantic_ai.models.ollama import OllamaModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


class _MendedStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        current: dict[int | None, tuple[int, str | None]] = {}  # the server's index -> ours, and the call's id
        calls, has_finished = 0, False
        async for chunk in super().validate_chunks():
            for choice in (chunk.choices or [])[:1]:
                has_finished = has_finished or bool(choice.finish_reason)
                for call in (choice.delta and choice.delta.tool_calls) or []:
                    # Parallel calls may all carry index 0, or none. A name under a new id starts another call.
                    index, call_id = current.get(call.index, (None, None))
                    if index is None or (call.function and call.function.name and (not call.id or call.id != call_id)):
                        index, calls = calls, calls + 1
                        current[call.index] = index, call.id
                    call.index = index
            yield chunk
        if not has_finished:  # half an answer would otherwise pass for a whole one
            raise ModelConnectionError(self.model_name, "The stream ended before the answer did.")


class CompatibleModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _MendedStream


class MendedOllamaModel(CompatibleModel, OllamaModel):
    pass
