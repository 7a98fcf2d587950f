"""Writing, reviewing and deleting verified answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import get_args

import sqlalchemy as sa

from sopdesk.access import audit
from sopdesk.access.callers import Caller
from sopdesk.cautions import ask_first, caution
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import ConflictError, InvalidInputError
from sopdesk.helpdesk.review import Review, VerifiedAnswer, VerifiedStatus
from sopdesk.helpdesk.texts import checked_lines, checked_text
from sopdesk.retrieval.same_question import vectors_of
from sopdesk.settings import Settings
from sopdesk.store import verified
from sopdesk.store.database import Database, new_id
from sopdesk.store.knowledge_bases import DEFAULT
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.tables import verified_answers, verified_questions
from sopdesk.store.verified import VerifiedRow
from sopdesk.text.fold import has_words

MOST_QUESTIONS, LONGEST_QUESTION, LONGEST_ANSWER = 20, 500, 4000


@dataclass(frozen=True)
class VerifiedAnswers:
    """Each method is for those who edit the knowledge base, and may read all the answer's passages."""

    _database: Database
    _encoders: Encoders
    _settings: Settings
    _caller: Caller

    def list(
        self,
        knowledge_base: str = DEFAULT,
        *,
        status: VerifiedStatus | None = None,
        search: str = "",
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[VerifiedAnswer]:
        """Those that need review first, then the latest."""
        if status not in (None, *get_args(VerifiedStatus)):
            raise InvalidInputError(f"status is current or needs_review, not {status!r:.40}.")
        with self._database.reading() as connection:
            review = self._review(connection, knowledge_base)
            rows = [(review.status(row), row) for row in review.rows() if has_words(search, row.answer, *row.questions)]
            rows = sorted((each for each in rows if status in (None, each[0])), key=lambda each: each[0] == "current")
            page = page_of([row for _, row in rows], cursor, limit)
            return Page(items=[review.shown(row) for row in page.items], next_cursor=page.next_cursor)

    def get(self, answer_id: str, knowledge_base: str = DEFAULT) -> VerifiedAnswer:
        with self._database.reading() as connection:
            review = self._review(connection, knowledge_base)
            return review.shown(review.row(answer_id))

    def create(
        self, questions: Sequence[str] | str, answer: str, passage_ids: Sequence[str], knowledge_base: str = DEFAULT
    ) -> VerifiedAnswer:
        """`passage_ids` come from a search, an answer's citations or a hand-off."""
        return self._save(
            None, knowledge_base, [questions] if isinstance(questions, str) else questions, answer, passage_ids
        )

    def update(
        self,
        answer_id: str,
        knowledge_base: str = DEFAULT,
        *,
        questions: Sequence[str] | None = None,
        answer: str | None = None,
        passage_ids: Sequence[str] | None = None,
    ) -> VerifiedAnswer:
        """What is left out stays as it was. One that needs review is current again only with `passage_ids`."""
        return self._save(answer_id, knowledge_base, questions, answer, passage_ids)

    def confirm(
        self, answer_id: str, knowledge_base: str = DEFAULT, *, passage_ids: Sequence[str] | None = None
    ) -> VerifiedAnswer:
        """The answer holds for the new text too. Pass the ids that you were shown, in case it has changed again."""
        if passage_ids is None:
            passages = self.get(answer_id, knowledge_base).passages
            if gone := [each.document for each in passages if each.now is None]:
                raise ConflictError(f"Nothing stands in the place of its passage in {gone[0]}. Choose other passages.")
            passage_ids = [each.now.passage_id for each in passages if each.now]
        return self._save(answer_id, knowledge_base, None, None, passage_ids)

    def delete(self, answer_id: str, knowledge_base: str = DEFAULT) -> None:
        with self._database.writing() as connection:
            row = self._review(connection, knowledge_base).row(answer_id)
            ask_first(lambda: [f"This erases the verified answer to: {row.questions[0]}"])
            verified.delete(connection, row.id)
            audit.record(connection, self._caller, "verified.delete", row.id, knowledge_base=knowledge_base)
        self._database.backend.erase_deleted()

    def _save(
        self,
        answer_id: str | None,
        knowledge_base: str,
        questions: Sequence[str] | None,
        answer: str | None,
        passage_ids: Sequence[str] | None,
    ) -> VerifiedAnswer:
        with self._database.reading() as connection:
            review = self._review(connection, knowledge_base)
            before = review.row(answer_id) if answer_id else None
        asked = checked_questions(before.questions if before and questions is None else questions or ())
        vectors = [each.tobytes() for each in vectors_of(asked, self._encoders.embedder)]
        _ = self._encoders.entailer  # so that its first download holds up no employee
        with self._database.writing() as connection:
            review = self._review(connection, knowledge_base)
            stored: dict[str, object]
            stored = dict(review.row(answer_id)) if answer_id else {"id": new_id(), "knowledge_base_id": review.base.id}
            if answer is not None or not answer_id:
                stored["answer"] = checked_answer(answer or "")
            if passage_ids is not None or not answer_id:
                stored["clauses"], stored["holds_from"] = review.clauses_named(passage_ids or ())
            if passage_ids is not None or (before and stored["answer"] != before.answer):
                stored |= {"verified_by": self._caller.shown_name, "verified_at": datetime.now(UTC)}
            row = VerifiedRow.model_validate({**stored, "questions": asked})
            warnings = caution(*_repeats(review, row))
            verified.save(connection, row, self._encoders.embedder_name, vectors)
            action = "verified.update" if answer_id else "verified.create"
            audit.record(connection, self._caller, action, row.id, knowledge_base=knowledge_base)
            return review.shown(row).with_warnings(warnings)

    def _review(self, connection: sa.Connection, knowledge_base: str) -> Review:
        return Review(connection, self._settings, self._caller, knowledge_base)


def checked_questions(questions: Sequence[str]) -> list[str]:
    return checked_lines([*questions], "question", MOST_QUESTIONS, LONGEST_QUESTION)


def checked_answer(answer: str) -> str:
    return checked_text(answer, "answer", LONGEST_ANSWER)


def _repeats(review: Review, row: VerifiedRow) -> list[str]:
    alike = sa.select(verified_questions.c.answer_id).where(verified_questions.c.text.in_(row.questions))
    others = review.rows(verified_answers.c.id.in_(alike) & (verified_answers.c.id != row.id))
    return [
        f"The verified answer {other.id} has the same question. Where both hold, the later one is given."
        for other in others
        if review.status(other) == "current" and other.holds_from == row.holds_from
    ]
