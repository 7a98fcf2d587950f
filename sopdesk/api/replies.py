"""Sends a run's events, whole or as server-sent events. A client that disconnects cancels its run."""

import asyncio
import json
import logging
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing
from typing import Any, TypeVar

from fastapi import Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from sopdesk.answering.answers import EVENT_NAMES, Answer, Event, final_answer
from sopdesk.api.problems import Problem, log_if_unexpected, problem_of

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_CLIENT_LEFT = 499


class RunReply(Response):
    """Another protocol overrides `whole`, `frames` and `failure`."""

    def __init__(self, events: AsyncGenerator[Event, None], stream: bool) -> None:
        super().__init__()
        self._events, self._stream, self._has_started = events, stream, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not await _unless_left(receive, self._send(scope, receive, send)) and not self._has_started:
            await Response(status_code=_CLIENT_LEFT)(scope, receive, send)

    def whole(self, answer: Answer) -> dict[str, Any]:
        return answer.model_dump(mode="json")

    async def frames(self, first: Event, rest: AsyncGenerator[Event, None]) -> AsyncGenerator[str, None]:
        yield frame(EVENT_NAMES[type(first)], first.model_dump(mode="json"))
        async for event in rest:
            yield frame(EVENT_NAMES[type(event)], event.model_dump(mode="json"))

    def failure(self, problem: Problem) -> str:
        return frame("error", problem.body())

    async def _send(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._events):
            if not self._stream:
                answer = await final_answer(self._events)
                self._has_started = True
                return await JSONResponse(self.whole(answer))(scope, receive, send)
            first = await anext(self._events)  # so that a bad request still gets its own status code
            self._has_started = True
            headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            async with aclosing(self._frames_or_failure(first)) as frames:
                reply = StreamingResponse(frames, headers=headers, media_type="text/event-stream")
                return await reply.stream_response(send)

    async def _frames_or_failure(self, first: Event) -> AsyncGenerator[str, None]:
        try:
            async with aclosing(self.frames(first, self._events)) as frames:
                async for each in frames:
                    yield each
        except Exception as error:
            log_if_unexpected(log, error, "A streamed run failed")
            yield self.failure(problem_of(error))


def frame(name: str | None, data: object) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data, ensure_ascii=False)}\n\n"


async def while_awaited(request: Request, work: Coroutine[Any, Any, Result]) -> Result | Response:
    """Work that waits its turn is dropped if its client leaves."""
    ended = await _unless_left(request.receive, work)
    return ended.result() if ended else Response(status_code=_CLIENT_LEFT)


async def _unless_left(receive: Receive, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result] | None:
    working, leaving = asyncio.create_task(work), asyncio.create_task(_left(receive))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        leaving.cancel()
        await asyncio.wait([working])
    if working.cancelled():
        return None
    working.result()
    return working


async def _left(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
