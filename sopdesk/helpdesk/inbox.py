"""Who sees a hand-off, and what they see of it."""

from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.answering.answers import every_step
from sopdesk.runs.records import HandoffReply, HandoffStatus, answer_of
from sopdesk.store import runs, tables
from sopdesk.store.runs import RunRow
from sopdesk.store.tables import handoff_recipients, handoffs
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS


class FoundPassage(BaseModel, frozen=True):
    passage_id: str | None  # null for a run of an earlier release
    document: str
    section: str
    text: str


class Enquiry(BaseModel, frozen=True):
    """What is sent."""

    question: str
    follows: str | None  # the earlier question that it follows on from
    asked_by: str
    answer: str  # the desk's
    passages: list[FoundPassage]  # of those found, the ones that the reader may read
    knowledge_base: str | None
    topic: str | None  # if it is sensitive


class HandoffPreview(Enquiry, frozen=True):
    goes_to: Literal["editors", "people", "admins"]
    people: list[str]
    ticket_system: bool  # whether the webhook gets the question, the note and the asker's name too


class Handoff(Enquiry, frozen=True):
    id: str
    status: HandoffStatus
    note: str | None
    reply: str | None  # the latest
    replies: list[HandoffReply]
    taken_by: str | None
    created_at: datetime
    waited_seconds: int  # until its first reply or its closing, or so far
    may_answer: bool
    run_id: str | None  # these two are for the asker alone
    conversation_id: str | None


def in_inbox_of(connection: sa.Connection, caller: Caller) -> sa.ColumnElement[bool]:
    """A sensitive one goes to the people whom its topic named when it was sent, and to admins only if none is left."""
    named = sa.exists().where(handoff_recipients.c.handoff_id == handoffs.c.id)
    is_named = named.where(handoff_recipients.c.user == caller.name)
    if caller.is_admin:
        return is_named | ~named
    edited = [base.id for base in rules.edited_by(connection, caller)]
    return is_named | (handoffs.c.topic.is_(None) & handoffs.c.knowledge_base_id.in_(edited))


def load(
    connection: sa.Connection, caller: Caller, where: sa.ColumnElement[bool], offset: int = 0, limit: int = 1
) -> list[Handoff]:
    """The open ones first, longest waiting at the top, and then the others, latest first."""
    inbox, is_open = in_inbox_of(connection, caller), handoffs.c.status == "open"
    query = sa.select(handoffs, tables.knowledge_bases.c.name.label("base"), inbox.label("may_answer"))
    query = query.outerjoin(tables.knowledge_bases).where(where, inbox | (handoffs.c.user == caller.name))
    order = sa.case((is_open, 0), else_=1), sa.case((is_open, handoffs.c.created_at)), handoffs.c.created_at.desc()
    rows = connection.execute(query.order_by(*order, handoffs.c.id).offset(offset).limit(limit)).all()
    return [_shown(connection, caller, row) for row in rows]


def found_by(connection: sa.Connection, reader: Caller, run: RunRow | None) -> dict[str, Any]:
    """The run's `answer` and `passages`. They are read from its trace, so they go when a document is erased."""
    if run is None or run.reply is None:
        return {"answer": "", "passages": []}
    reply, ids = answer_of(connection, reader, run), dict(enumerate(run.reply.get("passage_ids", []), 1))
    found = {}
    for step in (step for step in every_step(reply.steps) if step.tool == SEARCH_DOCS):
        for each in step.result.data.get("passages", []) if isinstance(step.result.data, dict) else ():
            if isinstance(each, dict) and {"n", "document", "section", "text"} <= each.keys():
                found[each["n"]] = FoundPassage(passage_id=ids.get(each["n"]), **each)
    passages = [*found.values()]
    unlisted = (each for each in reply.citations if not any(each.quote in passage.text for passage in passages))
    return {"answer": reply.answer, "passages": [*(FoundPassage(**dict(c), text=c.quote) for c in unlisted), *passages]}


def _shown(connection: sa.Connection, caller: Caller, row: Any) -> Handoff:
    run = next(iter(runs.load(connection, tables.runs.c.id == row.run_id)), None) if row.run_id else None
    replies, own_run = [HandoffReply(**each) for each in row.replies], run if row.user == caller.name else None
    waited_until = replies[0].created_at if replies else row.ended_at or datetime.now(UTC)
    return Handoff(
        **{name: getattr(row, name) for name in ("id", "status", "question", "follows", "note", "topic", "taken_by")},
        **found_by(connection, caller, run),
        asked_by=row.shown_name or row.user,
        knowledge_base=row.base,
        reply=replies[-1].text if replies else None,
        replies=replies,
        created_at=row.created_at,
        waited_seconds=max(round((waited_until - row.created_at).total_seconds()), 0),
        may_answer=bool(row.may_answer),
        run_id=own_run.id if own_run else None,
        conversation_id=own_run.conversation_id if own_run else None,
    )
