"""An outside agent's reply, and how it becomes a tool result that can be cited."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from sopdesk.answering.answers import UNSURE
from sopdesk.answering.citing import ANY_MARK
from sopdesk.errors import ToolError
from sopdesk.retrieval.results import ELSEWHERE, Notice, Passage
from sopdesk.tools.base import doubt_of
from sopdesk.tools.context import ToolContext
from sopdesk.tools.fitting import cut
from sopdesk.tools.ledger import digest

_MOST_TOKENS = 4000


class PeerReply(BaseModel, frozen=True):
    state: str  # of its task: completed, input_required, failed, and so on
    text: str
    data: list[Any]
    context_id: str | None  # send it back to continue the conversation
    task_id: str | None  # and this too, to answer input_required


class _Cited(BaseModel, frozen=True):
    n: int
    document: str = Field(max_length=2000)
    quote: str = Field(min_length=1, max_length=20_000)
    section: str = Field(default="", max_length=2000)
    edition: int = 1
    effective_from: date | None = None
    page: int | None = None


class _Sourced(BaseModel, frozen=True):
    """What another sopdesk sends as data."""

    answer: str
    status: str
    citations: list[_Cited] = Field(max_length=100)
    warnings: list[Notice] = Field([], max_length=100)
    confidence: float | None = Field(None, ge=0, le=1)


def as_result(name: str, reply: PeerReply, context: ToolContext) -> dict[str, Any]:
    """In the shape of a collaborator's. What it cites gets this run's numbers, and never one of our documents' ids."""
    if reply.state.endswith("_required"):  # no model may give the approval that a person was asked for
        raise ToolError(f"The outside agent needs a person's reply, so it was stopped. It said: {reply.text[:1000]}")
    if reply.state != "completed" or not reply.text:
        raise ToolError(f"The outside agent gave no answer ({reply.state}). {reply.text[:1000]}".strip())
    sourced = _sourced(reply)
    status = sourced.status if sourced and sourced.status in ("not_found", "stopped") else "answered"
    cited = {each.n: each for each in sourced.citations} if sourced else {}
    passages: dict[int, Passage] = {}

    def marker_of(source: _Cited) -> str:
        number = context.evidence.number(passage := _passage(name, source))
        passages[number] = passage
        return f"[{number}]"

    def renumbered(mark: re.Match[str]) -> str:
        theirs = map(int, re.findall(r"\d+", mark[1] or ""))
        # Never nothing, or what stood around a mark could close into a new one.
        return "".join(marker_of(cited[n]) if n in cited else f"［{n}］" for n in theirs) or "…"

    text = ANY_MARK.sub(renumbered, cut(sourced.answer, _MOST_TOKENS) if sourced else _end_of(reply.text))
    if not text.strip():
        raise ToolError("The outside agent gave no answer that can be read.")
    if status == "answered" and not passages:  # its own words are then the only source
        text += f" {marker_of(_Cited(n=0, document='', quote=text[:20_000]))}"
    context.evidence.searches += 1
    context.evidence.hits += len(passages)
    warnings = sourced.warnings if sourced else []
    for warning in (each for each in warnings if each.code != UNSURE):  # another collaborator may yet be sure
        context.warn(warning.code[:40], f"{name}: {warning.message[:300]}")
    return {
        "answer": text,
        "status": status,
        "sources": [{"n": n, "document": each.document, "section": each.section} for n, each in passages.items()],
        **doubt_of(sourced.confidence if sourced else None, any(each.code == UNSURE for each in warnings)),
    }


def _end_of(text: str) -> str:
    """An agent's reasoning and logs come before its answer."""
    return str(cut(text[::-1], _MOST_TOKENS))[::-1]


def _sourced(reply: PeerReply) -> _Sourced | None:
    for data in reply.data:
        with suppress(ValidationError):
            return _Sourced.model_validate(data)
    return None


def _passage(name: str, cited: _Cited) -> Passage:
    return Passage(
        **cited.model_dump(exclude={"n", "quote", "document"}),
        passage_id=digest(name, cited.document, cited.section, cited.quote),
        knowledge_base=f"a2a:{name}",
        document_id=ELSEWHERE,
        document=f"{name}: {cited.document}" if cited.document else name,
        text=cited.quote,
        score=0,
    )
