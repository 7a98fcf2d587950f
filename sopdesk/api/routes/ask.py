"""Asking a question, and deciding on the calls that its run waits for."""

import asyncio
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Response
from pydantic import StrictBool

from sopdesk.answering.answers import Answer
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.api.replies import RunReply

router = APIRouter(tags=["ask"])

_ANSWERS: dict[str, Any] = {"response_model": Answer, "responses": {200: {"content": {"text/event-stream": {}}}}}


class AskRequest(Body):
    question: str
    knowledge_bases: list[str] | None = None
    agent: str | None = None
    agent_version: int | Literal["draft"] | None = None
    attachments: tuple[str, ...] = ()
    conversation_id: str | None = None
    as_of: date | None = None
    stream: bool = False


class Decision(Body):
    approve: StrictBool
    stream: bool = False


@router.post("/ask", **_ANSWERS)
async def ask(
    request: AskRequest, desk: CallersDesk, idempotency_key: Annotated[str | None, Header()] = None
) -> Response:
    await asyncio.to_thread(desk.spend, "questions")
    options = request.model_dump(exclude={"stream"})
    return RunReply(desk.ask_stream(**options, idempotency_key=idempotency_key), request.stream)


@router.post("/runs/{run_id}/approvals/{approval_id}", **_ANSWERS)
async def decide(run_id: str, approval_id: str, decision: Decision, desk: CallersDesk) -> Response:
    """Only the user who asked may decide. Sending the same decision again gets the first result."""
    return RunReply(desk.decide_stream(run_id, approval_id, approve=decision.approve), decision.stream)


@router.post("/runs/{run_id}/cancel")
async def cancel(run_id: str, desk: CallersDesk) -> Answer:
    """Stop your own run, or withdraw the calls that it waits for. One that has ended stays as it is."""
    return await desk.acancel(run_id)
