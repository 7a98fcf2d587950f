"""POST /v1/ask, whole or as server-sent events."""

import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from datetime import date

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from sopdesk.agent.answers import EVENT_NAMES, Answer, Event
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.api.problems import problem_of
from sopdesk.errors import SopdeskError

router = APIRouter(tags=["ask"])
log = logging.getLogger(__name__)


class AskRequest(Body):
    question: str
    knowledge_bases: list[str] | None = None
    agent: str | None = None
    conversation_id: str | None = None
    as_of: date | None = None
    stream: bool = False


@router.post("/ask", response_model=Answer, responses={200: {"content": {"text/event-stream": {}}}})
async def ask(request: AskRequest, desk: CallersDesk) -> Answer | StreamingResponse:
    options = request.model_dump(exclude={"stream"})
    if not request.stream:
        return await desk.aask(**options)
    events = desk.ask_stream(**options)
    first = await anext(events)  # so that a bad request still gets its own status code
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(_frames(first, events), media_type="text/event-stream", headers=headers)


async def _frames(first: Event, rest: AsyncGenerator[Event, None]) -> AsyncIterator[str]:
    async with aclosing(rest):
        yield _frame(EVENT_NAMES[type(first)], first.model_dump(mode="json"))
        try:
            async for event in rest:
                yield _frame(EVENT_NAMES[type(event)], event.model_dump(mode="json"))
        except Exception as error:
            if not isinstance(error, SopdeskError):
                log.exception("A streamed run failed")
            yield _frame("error", problem_of(error).body())


def _frame(name: str, data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(data, ensure_ascii=False)}\n\n"
