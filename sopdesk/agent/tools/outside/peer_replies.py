"""An outside agent's reply, and how it becomes a tool result that can be cited."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from sopdesk.agent.citing import MARKER
from sopdesk.agent.context import RunContext
from sopdesk.agent.fitting import cut
from sopdesk.agent.prompt import NOT_FOUND_MARK
from sopdesk.agent.tools.ledger import digest
from sopdesk.errors import ToolError
from sopdesk.retrieval.results import ELSEWHERE, Notice, Passage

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


def as_result(name: str, reply: PeerReply, context: RunContext) -> dict[str, Any]:
    """In the shape of a collaborator's. What it cites gets this run's numbers, and never one of our documents' ids."""
    if reply.state.endswith("_required"):  # no model may give the approval that a person was asked for
        raise ToolError(f"The outside agent needs a person's reply, so it was stopped. It said: {reply.text[:1000]}")
    if reply.state != "completed" or not reply.text:
        raise ToolError(f"The outside agent gave no answer ({reply.state}). {reply.text[:1000]}".strip())
    sourced = _sourced(reply)
    text = cut((sourced.answer if sourced else reply.text).replace(NOT_FOUND_MARK, ""), _MOST_TOKENS)
    cited = sourced.citations if sourced else []
    numbers = {each.n: context.evidence.number(_passage(name, each)) for each in cited}

    def renumbered(marker: re.Match[str]) -> str:
        theirs = map(int, re.findall(r"\d+", marker[1]))
        return "".join(f"[{numbers[n]}]" if n in numbers else f"［{n}］" for n in theirs)

    text = MARKER.sub(renumbered, text)
    if not sourced and text.strip():  # its own words are then the only source
        numbers = {0: context.evidence.number(_passage(name, _Cited(n=0, document="", quote=text)))}
        text += f" [{numbers[0]}]"
    for warning in sourced.warnings if sourced else ():
        context.warn(warning.code[:40], f"{name}: {warning.message[:300]}")
    passages = {n: context.evidence.passages[n - 1] for n in numbers.values()}
    return {
        "answer": text,
        "status": sourced.status if sourced and sourced.status in ("not_found", "stopped") else "answered",
        "sources": [{"n": n, "document": each.document, "section": each.section} for n, each in passages.items()],
    }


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
