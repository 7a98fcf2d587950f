"""A knowledge base's verified answers as one editor sees them: whether each still holds, and what has changed."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.cautions import Warned
from sopdesk.errors import InvalidInputError, NotFoundError
from sopdesk.retrieval.clauses import Clauses
from sopdesk.retrieval.results import Passage
from sopdesk.retrieval.verified import in_force
from sopdesk.settings import Settings
from sopdesk.store import documents, verified
from sopdesk.store.tables import verified_answers
from sopdesk.store.verified import Clause, VerifiedRow

VerifiedStatus = Literal["current", "needs_review"]

MOST_PASSAGES = 10


class VerifiedPassage(BaseModel, frozen=True):
    document: str
    section: str
    text: str  # as it was verified; empty once that text is erased
    state: Literal["unchanged", "changed", "expired", "deleted"]
    now: Passage | None  # the same text, or what stands in its place


class VerifiedAnswer(Warned, frozen=True):
    id: str
    status: VerifiedStatus
    knowledge_base: str
    questions: list[str]
    answer: str
    passages: list[VerifiedPassage]
    verified_on: date
    verified_by: str
    holds_from: date | None  # if it was written for an edition to come


class Review:
    """The status is worked out and never stored, so no way of changing a document can leave it stale."""

    def __init__(self, connection: sa.Connection, settings: Settings, caller: Caller, knowledge_base: str) -> None:
        self._connection, self._zone, self._caller, self.today = (
            connection,
            settings.time_zone,
            caller,
            settings.today(),
        )
        self.base = rules.editable(connection, caller, knowledge_base)
        self.clauses = Clauses(connection, {self.base.id: self.base.name}, rules.document_groups(caller))

    def rows(self, where: sa.ColumnElement[bool] | None = None) -> list[VerifiedRow]:
        inside = verified_answers.c.knowledge_base_id == self.base.id
        found = verified.load(self._connection, inside if where is None else inside & where)
        return [row for row in found if all(map(self._may_read, row.clauses))]

    def row(self, answer_id: str) -> VerifiedRow:
        if not (found := self.rows(verified_answers.c.id == answer_id)):
            raise NotFoundError(f"'{self.base.name}' has no verified answer with that id. See: sopdesk verified list")
        return found[0]

    def status(self, row: VerifiedRow, day: date | None = None) -> VerifiedStatus:
        return "current" if in_force(row, self.clauses, row.judged_on(day or self.today)) else "needs_review"

    def shown(self, row: VerifiedRow, day: date | None = None) -> VerifiedAnswer:
        """As it is today, or will be on that day."""
        return VerifiedAnswer(
            **row.model_dump(include={"id", "questions", "answer", "verified_by", "holds_from"}),
            status=self.status(row, day),
            knowledge_base=self.base.name,
            passages=[self._passage(clause, row.judged_on(day or self.today)) for clause in row.clauses],
            verified_on=row.verified_at.astimezone(self._zone).date(),
        )

    def clauses_named(self, passage_ids: Sequence[str]) -> tuple[list[Clause], date | None]:
        """With the day from which they all hold, if that is still to come."""
        if not 1 <= len(passage_ids) <= MOST_PASSAGES:
            raise InvalidInputError(f"Choose 1 to {MOST_PASSAGES} passages that the answer rests on.")
        found = []
        for passage_id in dict.fromkeys(passage_ids):
            if not (named := self.clauses.named(passage_id, self.today)):
                raise NotFoundError(
                    f"'{self.base.name}' has no passage {passage_id[:40]!r} in force. "
                    "Its document may have changed since: search again."
                )
            found.append(named)
        return self.together(found)

    def together(self, found: Sequence[tuple[Clause, date]]) -> tuple[list[Clause], date | None]:
        clauses, day = [clause for clause, _ in found], max(day for _, day in found)
        if not all(self.clauses.find(clause, day) for clause in clauses):
            raise InvalidInputError("These passages are never in force on the same day. Choose from one edition.")
        return clauses, day if day > self.today else None

    def _passage(self, clause: Clause, day: date) -> VerifiedPassage:
        same = self.clauses.find(clause, day)
        is_in_force = bool(self.clauses.sections(clause.document_id, day))
        return VerifiedPassage(
            **clause.model_dump(include={"document", "section", "text"}),
            state="unchanged" if same else "changed" if is_in_force else "expired" if clause.document_id else "deleted",
            now=same or self.clauses.successor(clause, day),
        )

    def _may_read(self, clause: Clause) -> bool:
        return (
            clause.document_id in self.readable if clause.document_id else self._caller.may_use(clause.groups or None)
        )

    @cached_property
    def readable(self) -> set[str]:
        return documents.ids_where(self._connection, rules.readable_documents(self._caller, [self.base]))
