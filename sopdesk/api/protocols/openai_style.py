"""/v1/models and /v1/chat/completions, where each published agent is a model."""

import asyncio
import time
from collections.abc import AsyncGenerator
from datetime import date
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from fastapi import APIRouter, Header, Request, Response
from pydantic import BaseModel, Field

from sopdesk.answering.answers import Answer, Event, Started, Usage, final_answer
from sopdesk.answering.channels import Channel
from sopdesk.api.gate import CallersDesk, site_of
from sopdesk.api.problems import Problem
from sopdesk.api.protocols import open_webui
from sopdesk.api.protocols.as_text import as_text, without_sources
from sopdesk.api.replies import RunReply, frame
from sopdesk.errors import InvalidInputError, NotFoundError
from sopdesk.retrieval.results import LONGEST_QUESTION
from sopdesk.store.database import new_id
from sopdesk.studio.views import PublishedAgent

router = APIRouter(tags=["OpenAI-style"])

PING_SECONDS = 10.0


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str = "sopdesk"
    name: str
    description: str


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


class Part(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        text = self.content if isinstance(self.content, str) else "\n".join(each.text for each in self.content or ())
        return text.encode(errors="replace").decode()


class Completion(BaseModel):
    """Other fields, such as `temperature` and `tools`, are passed over: the agent has its own."""

    model: str
    messages: list[Message] = Field(min_length=1, max_length=1000)
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None
    n: Literal[1] | None = None
    response_format: dict[str, Any] | None = None
    knowledge_bases: list[str] | None = None
    as_of: date | None = None


@router.get("/models")
def list_models(desk: CallersDesk) -> Models:
    return Models(data=[_model(agent) for agent in desk.agents.published()])


@router.get("/models/{agent}")
def show_model(agent: str, desk: CallersDesk) -> Model:
    for each in desk.agents.published():
        if each.name == agent:
            return _model(each)
    raise NotFoundError(f"There is no model named {agent[:80]!r}. See GET /v1/models.")


@router.post("/chat/completions", responses={200: {"content": {"text/event-stream": {}}}})
async def complete(
    asked: Completion, desk: CallersDesk, request: Request, idempotency_key: Annotated[str | None, Header()] = None
) -> Response:
    """The last message is the question. System messages are passed over, so no client can lift the agent's rules."""
    *before, last = [each for each in asked.messages if each.role in ("user", "assistant")] or [Message(role="")]
    if last.role != "user":
        raise InvalidInputError("messages: the last one must be the user's question.")
    if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
        raise InvalidInputError("messages: only text is read here. Send files through /v1/attachments and /v1/ask.")
    if chore := open_webui.reply_to_chore(last.text):
        return CompletionReply(_without_a_run(chore, asked.model), asked, "", "")
    if (asked.response_format or {}).get("type", "text") != "text":
        raise InvalidInputError("response_format: only text can be given. /v1/ask replies in JSON.")
    if email := request.headers.get(open_webui.USER_HEADER):
        desk = await asyncio.to_thread(desk.asking_for, unquote(email))
    await asyncio.to_thread(desk.spend, "questions")
    events = desk.through(Channel("openai", _exchanges(before))).ask_stream(
        last.text,
        agent=asked.model,
        knowledge_bases=asked.knowledge_bases,
        as_of=asked.as_of,
        idempotency_key=idempotency_key,
    )
    return CompletionReply(events, asked, last.text, site_of(request, desk))


@router.post("/responses", include_in_schema=False)
def respond() -> None:
    raise NotFoundError("sopdesk has no Responses API. Set the client to use Chat Completions.")


class CompletionReply(RunReply):
    """The text is sent once it has been checked, since these clients cannot take any back."""

    def __init__(self, events: AsyncGenerator[Event, None], asked: Completion, question: str, site: str) -> None:
        super().__init__(events, bool(asked.stream))
        self._asked, self._question, self._site, self._created = asked, question, site, int(time.time())

    def whole(self, answer: Answer) -> dict[str, Any]:
        message = {"role": "assistant", "content": as_text(answer, self._question, self._site), "refusal": None}
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer), "logprobs": None}
        return self._object(answer, "chat.completion", [choice], usage=_usage(answer), sopdesk=_details(answer))

    async def frames(self, first: Event, rest: AsyncGenerator[Event, None]) -> AsyncGenerator[str, None]:
        assert isinstance(first, Started)
        yield self._chunk(first, {"role": "assistant", "content": ""})
        answering = asyncio.create_task(final_answer(rest))
        try:
            while not (await asyncio.wait([answering], timeout=PING_SECONDS))[0]:
                yield ": working\n\n"  # or a proxy would close the silent connection
        finally:
            answering.cancel()
            await asyncio.wait([answering])
        answer = answering.result()
        for line in as_text(answer, self._question, self._site).splitlines(keepends=True):
            yield self._chunk(first, {"content": line})
        yield self._chunk(first, {}, _finish_reason(answer), sopdesk=_details(answer))
        if (self._asked.stream_options or {}).get("include_usage"):
            yield frame(None, self._object(first, "chat.completion.chunk", [], usage=_usage(answer)))
        yield "data: [DONE]\n\n"

    def failure(self, problem: Problem) -> str:
        return frame(None, problem.for_openai())

    def _chunk(self, run: Started, delta: dict[str, str], finish_reason: str | None = None, **extra: Any) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return frame(None, self._object(run, "chat.completion.chunk", [choice], **extra))

    def _object(self, run: Started | Answer, kind: str, choices: list[Any], **extra: Any) -> dict[str, Any]:
        names = {"id": f"chatcmpl-{run.run_id}", "object": kind, "model": self._asked.model}
        return {**names, "created": self._created, "choices": choices, **extra}


async def _without_a_run(text: str, agent: str) -> AsyncGenerator[Event, None]:
    yield (started := Started(run_id=new_id(), conversation_id=""))
    empty: dict[str, Any] = {"stop_reason": None, "agent_version": None, "citations": [], "steps": [], "warnings": []}
    yield Answer(**dict(started), **empty, status="answered", answer=text, agent=agent, model="", usage=Usage())


def _model(agent: PublishedAgent) -> Model:
    created = int(agent.created_at.timestamp())
    return Model(id=agent.name, created=created, name=agent.display_name or agent.name, description=agent.description)


def _exchanges(messages: list[Message]) -> tuple[tuple[str, str], ...]:
    exchanges: list[tuple[str, str]] = []
    for message in (each for each in messages if each.text.strip()):
        if message.role == "user":
            exchanges.append((message.text[:LONGEST_QUESTION], "…"))  # models refuse an empty turn
        elif exchanges:
            exchanges[-1] = exchanges[-1][0], without_sources(message.text) or "…"
    return tuple(exchanges)


def _finish_reason(answer: Answer) -> str:
    return "content_filter" if answer.stop_reason == "refusal" else "length" if answer.status == "stopped" else "stop"


def _usage(answer: Answer) -> dict[str, int]:
    read, written = answer.usage.input_tokens, answer.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _details(answer: Answer) -> dict[str, Any]:
    fields = {"run_id", "status", "confidence", "verified", "citations", "warnings", "pending_approvals"}
    return answer.model_dump(mode="json", include=fields)
