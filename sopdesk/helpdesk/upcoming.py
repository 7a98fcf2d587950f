"""What a coming edition or expiry will change: the verified answers that lapse, and frequent questions' answers."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError
from sopdesk.helpdesk.review import Review, VerifiedAnswer
from sopdesk.retrieval.reach import Search
from sopdesk.retrieval.results import SourceFields
from sopdesk.runs.reported import reported_to
from sopdesk.runs.retrying import Attempt, Trial
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.tables import documents, editions, runs

USUAL_QUESTIONS, MOST_QUESTIONS = 30, 200


class ExpectedAnswer(BaseModel, frozen=True):
    """What the desk says with no language model."""

    text: str  # the quotes, or the verified answer; empty if it finds nothing
    sources: list[SourceFields]
    is_sure: bool
    is_verified: bool


class ChangedAnswer(BaseModel, frozen=True):
    question: str
    count: int  # how often it was asked
    today: ExpectedAnswer
    then: ExpectedAnswer


class Upcoming(BaseModel, frozen=True):
    on: date | None  # null: no change is to come
    dates: list[date]  # every day to come on which an edition starts or ends
    documents: list[str]  # that change between today and `on`
    lapsing: list[VerifiedAnswer]  # as they will be on that day
    changed: list[ChangedAnswer]
    questions_tried: int


@dataclass(frozen=True)
class Forecast:
    database: Database
    trial: Trial
    settings: Settings
    caller: Caller

    def of(self, knowledge_base: str, on: date | None, questions: int) -> Upcoming:
        if not 0 <= questions <= MOST_QUESTIONS:
            raise InvalidInputError(f"questions must be from 0 to {MOST_QUESTIONS}, not {questions}.")
        with self.database.reading() as connection:
            review = Review(connection, self.settings, self.caller, knowledge_base)
            if on and on <= review.today:
                raise InvalidInputError(f"{on} is not a day to come. Today is {review.today}.")
            changes = self._changes(connection, review)
            dates = sorted({day for day, _, _ in changes})
            on = on or min(dates, default=None)
            changing = {id_: path for day, id_, path in changes if on and day <= on}
            current = (row for row in review.rows() if changing and review.status(row) == "current")
            lapsing = [review.shown(row, on) for row in current if review.status(row, on) != "current"]
            asked = self._most_asked(connection, knowledge_base, [*changing], questions) if changing else {}
        asked = {question: count for question, count in asked.items() if not self.trial.topics.among([question])}
        changed = []
        for question, count in sorted(asked.items(), key=lambda each: -each[1]):
            now, then = (self.trial.of(self.caller, Search(question, [knowledge_base], as_of=d)) for d in (None, on))
            rests_on_them = any(each.document_id in changing for each in (*now.passages, *then.passages))
            if rests_on_them and (now.is_sure or then.is_sure) and (now.text, now.is_sure) != (then.text, then.is_sure):
                changed.append(ChangedAnswer(question=question, count=count, today=_shown(now), then=_shown(then)))
        paths = sorted(changing.values())
        return Upcoming(
            on=on, dates=dates, documents=paths, lapsing=lapsing, changed=changed, questions_tried=len(asked)
        )

    def _changes(self, connection: sa.Connection, review: Review) -> list[tuple[date, str, str]]:
        readable = rules.readable_documents(self.caller, [review.base])
        queries = (
            sa.select(day, documents.c.id, documents.c.path).join(documents).where(readable, day > review.today)
            for day in editions.c["effective_from", "effective_until"]
        )
        return [(day, id_, path) for day, id_, path in connection.execute(sa.union(*queries))]

    def _most_asked(self, connection: sa.Connection, name: str, changing: list[str], limit: int) -> dict[str, int]:
        """First those whose answer came from a document that changes."""
        count, hits = sa.func.count(), sa.func.max(sa.case((runs.c.nearest_document_id.in_(changing), 1), else_=0))
        query = sa.select(runs.c.question, count).where(
            reported_to(connection, self.caller, name), runs.c.as_of.is_(None)
        )
        query = query.group_by(runs.c.question).order_by(hits.desc(), count.desc(), runs.c.question).limit(limit)
        return {row[0]: row[1] for row in connection.execute(query)}


def _shown(attempt: Attempt) -> ExpectedAnswer:
    sources = [SourceFields(**dict(each)) for each in attempt.passages]
    return ExpectedAnswer(text=attempt.text, sources=sources, is_sure=attempt.is_sure, is_verified=attempt.is_verified)
