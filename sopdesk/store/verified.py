"""Rows of verified answers, with their questions and the clauses that they rest on."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.store.changes import record_curation
from sopdesk.store.tables import (
    document_groups,
    editions,
    sections,
    verified_answers,
    verified_passages,
    verified_questions,
)


class Place(BaseModel, frozen=True):
    """Where a clause stood in its section."""

    headings: list[str] = []  # without their numbers
    header_length: int = 0  # of the table's header that its text starts with
    is_first: bool = False
    is_last: bool = False
    is_lost: bool = False  # it had lapsed where it was exported


class Clause(BaseModel, frozen=True):
    """A passage as it read when it was verified. Its text is erased with the document's."""

    document_id: str | None  # None once that is deleted
    document: str
    section: str
    text: str
    place: Place
    groups: list[str] = []  # that a deleted document had


class VerifiedRow(BaseModel, frozen=True):
    id: str
    knowledge_base_id: str
    questions: list[str]
    answer: str
    clauses: list[Clause]
    verified_by: str
    verified_at: datetime
    holds_from: date | None  # if it was written for an edition to come

    def judged_on(self, today: date) -> date:
        return max(today, self.holds_from or today)


def load(connection: sa.Connection, where: sa.ColumnElement[bool]) -> list[VerifiedRow]:
    """Newest first."""
    questions, clauses = defaultdict(list), defaultdict(list)
    asked = sa.select(*verified_questions.c["answer_id", "text"]).join(verified_answers).where(where)
    for answer_id, text in connection.execute(asked.order_by(verified_questions.c.position)):
        questions[answer_id].append(text)
    cited = sa.select(verified_passages).join(verified_answers).where(where).order_by(verified_passages.c.position)
    for row in connection.execute(cited).mappings():
        clauses[row["answer_id"]].append(Clause(**row))
    newest = verified_answers.select().where(where).order_by(verified_answers.c.verified_at.desc(), "id")
    return [
        VerifiedRow(**row, questions=questions[row["id"]], clauses=clauses[row["id"]])
        for row in connection.execute(newest).mappings()
    ]


def save(connection: sa.Connection, row: VerifiedRow, embedder: str, vectors: Sequence[bytes]) -> None:
    """`vectors` are those of its questions."""
    delete(connection, row.id)
    connection.execute(verified_answers.insert(), row.model_dump(exclude={"questions", "clauses"}))
    questions = [
        {"answer_id": row.id, "position": at, "text": text, "embedder": embedder, "vector": vector}
        for at, (text, vector) in enumerate(zip(row.questions, vectors, strict=True))
    ]
    connection.execute(verified_questions.insert(), questions)
    clauses = [{"answer_id": row.id, "position": at, **each.model_dump()} for at, each in enumerate(row.clauses)]
    connection.execute(verified_passages.insert(), clauses)


def delete(connection: sa.Connection, answer_id: str) -> None:
    connection.execute(verified_answers.delete().where(verified_answers.c.id == answer_id))
    record_curation(connection)


def count(connection: sa.Connection, where: sa.ColumnElement[bool]) -> int:
    """Of those that match, or that have a clause which does."""
    counted = sa.select(sa.func.count(verified_answers.c.id.distinct())).join_from(verified_answers, verified_passages)
    return connection.execute(counted.where(where)).scalar_one()


def erase_clauses(connection: sa.Connection, document_id: str) -> None:
    """Before a document is deleted. The answers stay, for review by those who could read it."""
    groups = connection.scalars(sa.select(document_groups.c.name).where(document_groups.c.document_id == document_id))
    _blank(connection, verified_passages.c.document_id == document_id, groups=sorted(groups))


def erase_former_texts(connection: sa.Connection, document_id: str | None = None) -> None:
    """After an erasure: those that no edition has any more, of one document or of all."""
    own = verified_passages.c
    theirs = own.document_id == document_id if document_id else own.document_id.is_not(None)
    texts: dict[str, str] = {}
    for row in connection.execute(verified_passages.select().where(theirs)).all():
        if row.document_id not in texts:
            its = sa.select(sections.c.text).join(editions).where(editions.c.document_id == row.document_id)
            texts[row.document_id] = "\n".join(connection.scalars(its))
        if row.text[Place(**row.place).header_length :] not in texts[row.document_id]:
            _blank(connection, (own.answer_id == row.answer_id) & (own.position == row.position))


def _blank(connection: sa.Connection, where: sa.ColumnElement[bool], **columns: object) -> None:
    connection.execute(verified_passages.update().where(where).values(section="", text="", place={}, **columns))
