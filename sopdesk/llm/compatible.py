"""Mends the streams of servers that speak Chat Completions only roughly."""

import json
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from openai.types.chat import ChatCompletionChunk
from pydantic_ai.exceptions import ModelConnectionError
from pydantic_ai.models.ollama import OllamaModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


class StreamingClient(httpx2.AsyncClient):
    """A server that ignores `stream` replies with one JSON body. That becomes a stream of one chunk."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(request, **options)
        if response.status_code != 200 or not response.headers.get("content-type", "").startswith("application/json"):
            return response
        content = await response.aread()
        if content.lstrip().startswith(b"{"):  # otherwise it is a stream under the wrong name
            body = json.loads(content)
            for choice in body.get("choices") or []:
                choice |= {"delta": choice.pop("message", {}), "finish_reason": choice.get("finish_reason") or "stop"}
            content = f"data: {json.dumps(body)}\n\n".encode()
        return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=content, request=request)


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
            raise ModelConnectionError(self.model_name, "The stream ended early, with no finish_reason.")


class CompatibleModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _MendedStream


class MendedOllamaModel(CompatibleModel, OllamaModel):
    pass
