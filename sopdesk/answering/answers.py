"""A run's reply, and the events that lead up to it."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from datetime import date
from itertools import groupby
from typing import Any, Literal

from pydantic import BaseModel, Field

from sopdesk.retrieval.results import Notice, SourceFields

Status = Literal["answered", "not_found", "needs_approval", "stopped", "failed"]
StopReason = Literal[
    "max_steps",
    "max_calls_per_tool",
    "max_identical_calls",
    "max_run_tokens",
    "max_run_seconds",
    "max_output_tokens",
    "context_full",
    "cancelled",
    "refusal",
    "model_failed",
    "interrupted",
    "error",
]
# The warnings of a failed check.
FAULTS = {
    "uncited": "The model's answer cited no passage.",
    "unknown_citation": "The model's answer cited a passage that was not retrieved.",
    "unsupported_figure": "The model's answer gave a figure that its sources lack.",
    "wrong_bracket": "The model's answer gave a figure from the wrong bracket.",
    "misplaced_figure": "The model's answer gave a figure from another rule or row.",
    "unsupported_claim": "The model's answer said something that its sources do not.",
    "wrong_language": "The model's answer was not in the question's language.",
}
FAULT_CODES = tuple(code for code in FAULTS if code != "uncited")
UNSURE = "unsure"  # the warning that the quotes are only the nearest passages
WITHHELD = "withheld"  # the warning that the rule is quoted in place of a model's answer
CONFLICT = "conflict"  # the warning that another document in force says otherwise


def warnings_to_show(warnings: Sequence[Notice]) -> list[Notice]:
    """The faults of an answer that was withheld are no news to its reader."""
    was_withheld = any(warning.code == WITHHELD for warning in warnings)
    return [warning for warning in warnings if not (was_withheld and warning.code in FAULTS)]


def has_faults(warnings: Sequence[Notice]) -> bool:
    """In the text that was shown, as an outside agent's or an earlier release's may."""
    return any(warning.code in FAULT_CODES for warning in warnings_to_show(warnings))


def needs_a_person(status: str, warnings: Sequence[Notice], sensitive_topic: str | None) -> bool:
    """Whether to offer a hand-off."""
    is_in_doubt = any(warning.code in (UNSURE, CONFLICT) for warning in warnings)
    return bool(sensitive_topic) or status == "not_found" or is_in_doubt


class Withheld(BaseModel, frozen=True):
    draft: str
    faults: list[Notice]


class Citation(SourceFields, frozen=True):
    n: int
    quote: str


def by_source(citations: Sequence[Citation]) -> Iterator[tuple[str, list[Citation]]]:
    """Neighbours from one place stand together, under a label such as "[1]-[6] leave.md · Sick leave"."""
    for place, alike in groupby(citations, Citation.in_words):
        first, *rest = alike
        yield f"[{first.n}]{f'-[{rest[-1].n}]' if rest else ''} {place}", [first, *rest]


class ToolResult(BaseModel, frozen=True):
    success: bool
    data: Any = Field(default=None, exclude_if=lambda value: value is None)
    error: str | None = Field(default=None, exclude_if=lambda value: value is None)
    truncated: bool = Field(default=False, exclude_if=lambda value: not value)


class Step(BaseModel, frozen=True):
    tool: str
    arguments: dict[str, Any]
    result: ToolResult
    duration_ms: int = 0
    agent: str | None = Field(default=None, exclude_if=lambda value: value is None)  # if the tool is a collaborator
    agent_version: int | None = Field(default=None, exclude_if=lambda value: value is None)
    steps: list["Step"] = Field(default=[], exclude_if=lambda value: not value)  # a collaborator's own


def every_step(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield from every_step(step.steps)
        yield step


class Turn(BaseModel, frozen=True):
    """One request to a model."""

    model: str
    duration_ms: int
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    error: str | None = None  # the kind of fault, if it failed


class Usage(BaseModel, frozen=True):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # the part of `input_tokens` that was read from the provider's cache


class PendingApproval(BaseModel, frozen=True):
    id: str
    tool: str
    arguments: dict[str, Any]


class Verified(BaseModel, frozen=True):
    id: str
    verified_on: date


class Answer(BaseModel, frozen=True):
    run_id: str
    conversation_id: str
    status: Status
    stop_reason: StopReason | None
    answer: str
    agent: str
    agent_version: int | None  # null: its draft
    model: str
    usage: Usage
    citations: list[Citation]
    steps: list[Step]
    warnings: list[Notice]
    pending_approvals: list[PendingApproval] = []
    confidence: float | None = None  # that the citations hold the answer; null if no search was judged
    verified: Verified | None = None  # if a person wrote the answer
    sensitive_topic: str | None = None
    contact: str | None = None  # whom the answer tells the asker to turn to

    @property
    def needs_a_person(self) -> bool:
        return needs_a_person(self.status, self.warnings, self.sensitive_topic)

    @property
    def is_sure(self) -> bool:
        """It was given as the answer, with no doubt attached."""
        doubts = (each for each in warnings_to_show(self.warnings) if each.code in (UNSURE, CONFLICT, *FAULTS))
        return self.status == "answered" and not any(doubts)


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


async def final_answer(events: AsyncGenerator[Event, None]) -> Answer:
    async with aclosing(events):
        async for event in events:
            last = event
    assert isinstance(last, Answer)
    return last
