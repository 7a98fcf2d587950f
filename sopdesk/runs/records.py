"""Reading and rating stored runs.

A run belongs to its user; an admin may read one that is not sensitive, without the name.
"""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.answering.answers import (
    Answer,
    Citation,
    PendingApproval,
    Status,
    Step,
    StopReason,
    Turn,
    Usage,
    Verified,
    Withheld,
    needs_a_person,
)
from sopdesk.answering.channels import ChannelName
from sopdesk.errors import InvalidInputError, NotFoundError, TooLargeError
from sopdesk.retrieval.results import Notice
from sopdesk.retrieval.sensitive import TopicLookup
from sopdesk.settings import Settings
from sopdesk.store import runs, side_effects, tables, traces
from sopdesk.store.database import Database
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from
from sopdesk.store.runs import RunRow
from sopdesk.store.searching import holding
from sopdesk.tools.guards import unknown_outcome

Rating = Literal["up", "down"]
RunStatus = Literal[Status, "running"]
HandoffStatus = Literal["open", "answered", "closed"]

LONGEST_COMMENT = 2000
_REMOVED = Notice(
    code="trace_removed", message="A document that this run relied on was deleted, and its trace with it."
)
_WITHHELD = Notice(code="trace_withheld", message="This run relied on a document that you may no longer read.")
_INTERRUPTED = Notice(code="interrupted", message="The process ended before this run did.")


class Feedback(BaseModel, frozen=True):
    rating: Rating
    comment: str | None = None


class HandoffReply(BaseModel, frozen=True):
    text: str
    by: str
    created_at: datetime


class HandedOff(BaseModel, frozen=True):
    id: str
    status: HandoffStatus
    note: str | None
    replies: list[HandoffReply]


class RunSummary(BaseModel, frozen=True):
    run_id: str
    conversation_id: str
    agent: str
    agent_version: int | None  # null: its draft
    question: str
    status: RunStatus
    stop_reason: StopReason | None
    model: str
    usage: Usage
    duration_ms: int
    feedback: Feedback | None
    created_at: datetime
    as_of: date | None = None
    door: ChannelName | None = None  # null: sopdesk's own API, console or command line
    confidence: float | None = None
    unsure: bool = False


class RunRecord(RunSummary, frozen=True):
    answer: str
    citations: list[Citation]
    steps: list[Step]
    turns: list[Turn]
    warnings: list[Notice]
    pending_approvals: list[PendingApproval]
    withheld: list[Withheld] = []  # for admins
    verified: Verified | None = None
    sensitive_topic: str | None = None
    contact: str | None = None
    handoff: HandedOff | None = None  # for its asker

    @property
    def needs_a_person(self) -> bool:
        is_rated_down = self.feedback is not None and self.feedback.rating == "down"
        return is_rated_down or needs_a_person(self.status, self.warnings, self.sensitive_topic)


@dataclass(frozen=True)
class Runs:
    _database: Database
    _settings: Settings
    _caller: Caller
    _topics: TopicLookup

    def list(
        self,
        *,
        status: RunStatus | None = None,
        conversation_id: str | None = None,
        search: str = "",
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[RunSummary]:
        """Newest first. `search` is words of the question."""
        offset, where = offset_of(cursor, limit), self._readable() & holding(search, tables.runs.c.question)
        if status is not None:
            if status not in get_args(RunStatus):
                raise InvalidInputError(f"status is one of {', '.join(get_args(RunStatus))}, not {status!r:.40}.")
            where &= runs.has_status(status)
        if conversation_id is not None:
            where &= tables.runs.c.conversation_id == conversation_id
        with self._database.reading() as connection:
            rows = runs.load(connection, where, offset, limit + 1)
        return page_from([RunSummary(**_summary(row)) for row in rows], offset, limit)

    def get(self, run_id: str) -> RunRecord:
        with self._database.reading() as connection:
            return record_of(connection, self._caller, _one(connection, run_id, self._readable()))

    def rate(self, run_id: str, rating: Rating, comment: str | None = None) -> Feedback:
        """A later rating replaces an earlier one."""
        if rating not in get_args(Rating):
            raise InvalidInputError(f"A rating is up or down, not {rating!r:.40}.")
        if comment and len(comment) > LONGEST_COMMENT:
            raise TooLargeError(f"The comment is over {LONGEST_COMMENT:,} characters. Shorten it.")
        feedback = Feedback(rating=rating, comment=(comment or "").encode(errors="replace").decode().strip() or None)
        topic = self._topics.among([feedback.comment]) if feedback.comment else None  # the gap report would show it
        with self._database.writing() as connection:
            row = own_run(connection, self._caller, run_id)
            runs.update(connection, row.id, **dict(feedback), topic=row.topic or topic)
        return feedback

    def delete(self, run_id: str) -> None:
        """For admins. It also leaves the gap report."""
        rules.require_admin(self._caller, "delete a run")
        with self._database.writing() as connection:
            if _one(connection, run_id, sa.true()).user != self._caller.name:
                audit.record(connection, self._caller, "run.delete", run_id)
            runs.delete(connection, tables.runs.c.id == run_id)

    def _readable(self) -> sa.ColumnElement[bool]:
        own = own_runs(self._settings, self._caller)
        return own | (_kept(self._settings) & tables.runs.c.topic.is_(None)) if self._caller.is_admin else own


def own_runs(settings: Settings, caller: Caller) -> sa.ColumnElement[bool]:
    return _kept(settings) & (tables.conversations.c.user == caller.name)


def own_run(connection: sa.Connection, caller: Caller, run_id: str) -> RunRow:
    return _one(connection, run_id, tables.conversations.c.user == caller.name)


def answer_of(connection: sa.Connection, caller: Caller, row: RunRow) -> Answer:
    return Answer.model_validate({**_trace(connection, caller, row), **_summary(row)})


def record_of(connection: sa.Connection, caller: Caller, row: RunRow) -> RunRecord:
    hidden: dict[str, Any] = {} if caller.is_admin else {"withheld": []}
    theirs = (tables.handoffs.c.run_id == row.id) & (tables.handoffs.c.user == caller.name)
    sent = connection.execute(tables.handoffs.select().where(theirs)).mappings().first()
    shown = {**_trace(connection, caller, row), **_summary(row), **hidden}
    return RunRecord.model_validate({**shown, "handoff": sent and dict(sent)})


def closed_since(connection: sa.Connection, caller: Caller, run_id: str) -> set[str]:
    """Rights are judged now: a document that is narrowed after a mistake must not live on in old answers."""
    return set() if caller.is_admin else runs.seen_among(connection, run_id, ~rules.documents_in(connection, caller))


def _kept(settings: Settings) -> sa.ColumnElement[bool]:
    return tables.runs.c.created_at >= runs.days_ago(settings.run_retention_days)


def _one(connection: sa.Connection, run_id: str, allowed: sa.ColumnElement[bool]) -> RunRow:
    found = runs.load(connection, allowed & (tables.runs.c.id == run_id)) if run_id.isalnum() else []
    if not found:
        raise NotFoundError("You have no run with that id. See: sopdesk run list")
    return found[0]


def _summary(row: RunRow) -> dict[str, Any]:
    feedback = {"rating": row.rating, "comment": row.comment} if row.rating else None
    return {
        **row.model_dump(exclude={"user", "reply"}),
        "run_id": row.id,
        "feedback": feedback,
        "sensitive_topic": row.topic,
    }


def _trace(connection: sa.Connection, caller: Caller, row: RunRow) -> dict[str, Any]:
    reply = row.reply or {}
    if closed := closed_since(connection, caller, row.id):
        reply = traces.without(reply, lambda origin: origin.document_id in closed) or {"warnings": [_WITHHELD]}
    trace: dict[str, Any] = {
        "answer": "",
        "citations": [],
        "steps": [],
        "warnings": [],
        "pending_approvals": [],
        **reply,
    }
    decided = side_effects.decisions(connection, row.id)
    pending = [approval for approval in trace["pending_approvals"] if approval["id"] not in decided]
    warnings = [Notice.model_validate(warning) for warning in trace["warnings"]]
    if row.stop_reason == "interrupted":
        warnings.append(_INTERRUPTED)
    elif row.reply is None and row.status != "running":
        warnings.append(_REMOVED)
    if row.stop_reason in ("cancelled", "interrupted", "error", "model_failed"):  # no answer tells what it did
        warnings += [_outcome(tool, result) for tool, result in side_effects.of_run(connection, row.id)]
    answer = "" if row.status == "running" or row.stop_reason == "interrupted" else trace["answer"]
    return {**trace, "answer": answer, "warnings": [*dict.fromkeys(warnings)], "pending_approvals": pending}


def _outcome(tool: str, result: dict[str, Any] | None) -> Notice:
    if result is None:
        return Notice(code="outcome_unknown", message=unknown_outcome(tool))
    if result["success"]:
        return Notice(code="side_effect_done", message=f"The tool {tool} had finished before the run ended.")
    return Notice(code="tool_failed", message=f"The tool {tool} failed.")
