"""A user's own conversations. Not even an admin gets another's."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access.callers import Caller
from sopdesk.errors import NotFoundError
from sopdesk.runs.records import RunRecord, own_runs, record_of
from sopdesk.settings import Settings
from sopdesk.store import runs, tables
from sopdesk.store.database import Database
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from
from sopdesk.user_files.attachments import Attachment, for_question

MOST_SHOWN = 200
_RUNS = tables.runs.c


class ConversationSummary(BaseModel, frozen=True):
    conversation_id: str
    question: str  # its first
    last_asked_at: datetime


class Conversation(BaseModel, frozen=True):
    conversation_id: str
    runs: list[RunRecord]  # the latest, oldest first
    attachments: list[Attachment]


@dataclass(frozen=True)
class Conversations:
    _database: Database
    _settings: Settings
    _caller: Caller

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[ConversationSummary]:
        """Latest first. Trials of a draft are left out, and so is another program's unless it waits for an approval."""
        offset, last, same = offset_of(cursor, limit), sa.func.max(_RUNS.created_at), tables.runs.alias()
        first = sa.select(same.c.question).where(same.c.conversation_id == tables.conversations.c.id)
        query = (
            sa.select(
                tables.conversations.c.id.label("conversation_id"),
                first.order_by(same.c.created_at).limit(1).scalar_subquery().label("question"),
                last.label("last_asked_at"),
            )
            .select_from(tables.runs.join(tables.conversations))
            .where(own_runs(self._settings, self._caller), _RUNS.agent_version.is_not(None))
            .where(_RUNS.door.is_(None) | (_RUNS.status == "needs_approval"))
            .group_by(tables.conversations.c.id)
            .order_by(last.desc())
        )
        with self._database.reading() as connection:
            rows = connection.execute(query.offset(offset).limit(limit + 1)).mappings()
            return page_from([ConversationSummary(**row) for row in rows], offset, limit)

    def get(self, conversation_id: str) -> Conversation:
        where = own_runs(self._settings, self._caller) & (_RUNS.conversation_id == conversation_id)
        with self._database.reading() as connection:
            if not (rows := runs.load(connection, where, limit=MOST_SHOWN)):
                raise NotFoundError("You have no conversation with that id.")
            return Conversation(
                conversation_id=conversation_id,
                runs=[record_of(connection, self._caller, row) for row in reversed(rows)],
                attachments=for_question(connection, self._caller, conversation_id, ()),
            )
