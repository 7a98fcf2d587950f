"""Handing a question to a person, and their taking, answering and closing it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import get_args

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.cautions import caution
from sopdesk.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from sopdesk.helpdesk import inbox, notices
from sopdesk.helpdesk.inbox import Handoff, HandoffPreview
from sopdesk.helpdesk.texts import checked_text
from sopdesk.retrieval import sensitive
from sopdesk.retrieval.sensitive import TopicLookup
from sopdesk.runs.records import HandoffReply, HandoffStatus, own_run
from sopdesk.settings import Settings
from sopdesk.store import tables
from sopdesk.store.database import Database, new_id
from sopdesk.store.knowledge_bases import DEFAULT, KnowledgeBase
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from
from sopdesk.store.runs import RunRow
from sopdesk.store.tables import handoff_recipients, handoffs

LONGEST_NOTE, LONGEST_REPLY, MOST_REPLIES = 4000, 10_000, 50
MOST_OPEN = 50  # for one asker


@dataclass(frozen=True)
class Handoffs:
    _database: Database
    _topics: TopicLookup
    _settings: Settings
    _caller: Caller

    def preview(self, run_id: str, knowledge_base: str | None = None) -> HandoffPreview:
        """What `send` would send, and to whom."""
        topic = self._topic_of(run_id)
        with self._database.reading() as connection:
            run = own_run(connection, self._caller, run_id)
            people = _people(connection, topic)
            return HandoffPreview(
                **inbox.found_by(connection, self._caller, run),
                question=run.question,
                follows=(run.reply or {}).get("follows"),
                asked_by=self._caller.shown_name,
                knowledge_base=self._base_of(connection, run, knowledge_base).name,
                topic=topic,
                goes_to="people" if people else "admins" if topic else "editors",
                people=[*people.values()],
                ticket_system=bool(self._settings.handoff_webhook_url) and not topic,
            )

    def send(self, run_id: str, note: str | None = None, knowledge_base: str | None = None) -> Handoff:
        """Hand a run of yours to a person. Sending it again changes nothing."""
        note = checked_text(note or "", "note", LONGEST_NOTE, may_be_empty=True) or None
        topic = self._topic_of(run_id, note)
        with self._database.writing() as connection:
            run = own_run(connection, self._caller, run_id)
            for sent in inbox.load(connection, self._caller, handoffs.c.run_id == run.id):
                if note not in (None, sent.note):
                    raise ConflictError("This question was sent already. To add something, ask again and send that.")
                return sent
            if run.status == "running":
                raise ConflictError("That question is still being answered. Send it when the reply is there.")
            if _count(connection, (handoffs.c.user == run.user) & (handoffs.c.status == "open")) >= MOST_OPEN:
                raise ConflictError(f"{MOST_OPEN} of your questions wait for a reply, which is the limit. Close some.")
            row = {
                "id": (handoff_id := new_id()),
                "run_id": run.id,
                "knowledge_base_id": self._base_of(connection, run, knowledge_base).id,
                "user": run.user,
                "shown_name": self._caller.shown_name,
                "question": run.question,
                "follows": (run.reply or {}).get("follows"),
            }
            connection.execute(
                handoffs.insert(), {**row, "note": note, "topic": topic, "status": "open", "replies": []}
            )
            connection.execute(tables.runs.update().where(tables.runs.c.id == run.id).values(topic=topic))
            for name in _people(connection, topic):
                connection.execute(handoff_recipients.insert(), {"handoff_id": handoff_id, "user": name})
            notices.queue(connection, self._settings, handoff_id, "opened")
            return self._one(connection, handoff_id)

    def list(
        self,
        *,
        status: HandoffStatus | None = None,
        mine: bool | None = None,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[Handoff]:
        """Your inbox and what you sent. `mine` keeps to what you sent, or if false to your inbox."""
        if status not in (None, *get_args(HandoffStatus)):
            raise InvalidInputError(f"status is open, answered or closed, not {status!r:.40}.")
        offset, where = offset_of(cursor, limit), handoffs.c.status == status if status else sa.true()
        with self._database.reading() as connection:
            if mine is not None:
                where &= handoffs.c.user == self._caller.name if mine else inbox.in_inbox_of(connection, self._caller)
            return page_from(inbox.load(connection, self._caller, where, offset, limit + 1), offset, limit)

    def waiting(self) -> int:
        """How many in your inbox are open."""
        with self._database.reading() as connection:
            return _count(connection, inbox.in_inbox_of(connection, self._caller) & (handoffs.c.status == "open"))

    def get(self, handoff_id: str) -> Handoff:
        with self._database.reading() as connection:
            return self._one(connection, handoff_id)

    def take(self, handoff_id: str, *, release: bool = False) -> Handoff:
        """So that colleagues see who is on it. `release` puts it back."""
        me = self._caller.shown_name
        with self._answering(handoff_id, "release" if release else "take") as (connection, found):
            if found.taken_by not in (None, me):
                caution(f"{found.taken_by} had taken this question.")
            _update(connection, handoff_id, taken_by=None if release else me)
            return self._one(connection, handoff_id)

    def reply(self, handoff_id: str, text: str) -> Handoff:
        """A further reply is added to the earlier ones."""
        text, me, now = checked_text(text, "reply", LONGEST_REPLY), self._caller.shown_name, datetime.now(UTC)
        with self._answering(handoff_id, "reply") as (connection, found):
            if text == found.reply:  # a retry
                return found
            if len(found.replies) >= MOST_REPLIES:
                raise ConflictError(f"It has {MOST_REPLIES} replies, which is the limit.")
            replies = [*found.replies, HandoffReply(text=text, by=me, created_at=now)]
            stored = [each.model_dump(mode="json") for each in replies]
            changes = {"status": "answered", "replies": stored, "taken_by": found.taken_by or me, "ended_at": now}
            _update(connection, handoff_id, **changes)
            notices.queue(connection, self._settings, handoff_id, "answered")
            return self._one(connection, handoff_id)

    def close(self, handoff_id: str) -> Handoff:
        """For HR, or for the asker who no longer needs a reply."""
        with self._database.writing() as connection:
            if (found := self._one(connection, handoff_id)).status != "closed":
                if found.may_answer and not found.replies:
                    caution("It has no reply. The asker will see only that it was closed.")
                _update(connection, handoff_id, status="closed", ended_at=datetime.now(UTC))
                self._audit(connection, "close", found)
                notices.queue(connection, self._settings, handoff_id, "closed")
            return self._one(connection, handoff_id)

    def deliver(self) -> None:
        """Send the mails and webhooks that are due. A server does this by itself."""
        rules.require_admin(self._caller, "send notices")
        notices.deliver(self._database, self._settings)

    @contextmanager
    def _answering(self, handoff_id: str, action: str) -> Iterator[tuple[sa.Connection, Handoff]]:
        with self._database.writing() as connection:
            if not (found := self._one(connection, handoff_id)).may_answer:
                raise ForbiddenError("Only those to whom this question was sent may do that.")
            if found.status == "closed":
                raise ConflictError("This question is closed.")
            self._audit(connection, action, found)
            yield connection, found

    def _audit(self, connection: sa.Connection, action: str, found: Handoff) -> None:
        """Every admin reads the log, so it tells nothing of a sensitive one, nor who asked."""
        if found.may_answer and not found.topic:
            audit.record(connection, self._caller, f"handoff.{action}", found.id)

    def _one(self, connection: sa.Connection, handoff_id: str) -> Handoff:
        if not (found := inbox.load(connection, self._caller, handoffs.c.id == handoff_id)):
            raise NotFoundError("You have no hand-off with that id. See: sopdesk handoff list")
        return found[0]

    def _topic_of(self, run_id: str, note: str | None = None) -> str | None:
        """The topic may have been listed since the question was asked, or show only in the note."""
        with self._database.reading() as connection:
            run = own_run(connection, self._caller, run_id)
        return run.topic or self._topics.among([run.question, *([note] if note else [])])

    def _base_of(self, connection: sa.Connection, run: RunRow, name: str | None) -> KnowledgeBase:
        bases = rules.readable(connection, self._caller, [name] if name else None)
        return max(bases, key=lambda base: (base.id == run.knowledge_base_id, base.name == DEFAULT))


def _people(connection: sa.Connection, topic: str | None) -> dict[str, str]:
    """The names that they show, by user."""
    named = [name for each in sensitive.load(connection) if each.name == topic for name in each.people]
    rows = connection.execute(tables.users.select().where(tables.users.c.name.in_(named)))
    return {row.name: row.display_name or row.name for row in rows}


def _update(connection: sa.Connection, handoff_id: str, **columns: object) -> None:
    connection.execute(handoffs.update().where(handoffs.c.id == handoff_id).values(**columns))


def _count(connection: sa.Connection, where: sa.ColumnElement[bool]) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(handoffs).where(where)).scalar_one()
