"""A run's reply, and the events that lead up to it."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from sopdesk.retrieval.results import Notice, SourceFields

Status = Literal["answered", "not_found", "needs_approval", "stopped", "failed"]


class Citation(SourceFields, frozen=True):
    n: int
    quote: str


class ToolResult(BaseModel, frozen=True):
    success: bool
    data: Any = Field(default=None, exclude_if=lambda value: value is None)
    error: str | None = Field(default=None, exclude_if=lambda value: value is None)


class Step(BaseModel, frozen=True):
    tool: str
    arguments: dict[str, Any]
    result: ToolResult


class Usage(BaseModel, frozen=True):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class PendingApproval(BaseModel, frozen=True):
    id: str
    tool: str
    arguments: dict[str, Any]


class Answer(BaseModel, frozen=True):
    run_id: str
    conversation_id: str
    status: Status
    stop_reason: str | None
    answer: str
    model: str
    usage: Usage
    citations: list[Citation]
    steps: list[Step]
    warnings: list[Notice]
    pending_approvals: list[PendingApproval] = []


class Started(BaseModel, frozen=True):
    run_id: str
    conversation_id: str


class Delta(BaseModel, frozen=True):
    text: str


class Reset(BaseModel, frozen=True):
    """Discard the text so far."""


Event = Started | Step | Delta | Reset | Answer

EVENT_NAMES: dict[type[BaseModel], str] = {
    Started: "start",
    Step: "step",
    Delta: "delta",
    Reset: "reset",
    Answer: "done",
}
