"""Finds the verified answer to a question, if there is one that this reader may have on that day."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Floats
from sopdesk.retrieval import same_question
from sopdesk.retrieval.clauses import Clauses
from sopdesk.retrieval.reach import Reach
from sopdesk.retrieval.results import Passage
from sopdesk.retrieval.same_question import Wording, vectors_of
from sopdesk.settings import Settings
from sopdesk.store import verified
from sopdesk.store.changes import curation
from sopdesk.store.database import Database
from sopdesk.store.tables import verified_answers, verified_questions
from sopdesk.store.verified import VerifiedRow

_MOST_LOOKED_AT = 12  # stored questions
_AT_ONCE = 256


class Served(BaseModel, frozen=True):
    id: str
    verified_on: date
    answer: str
    passages: list[Passage]
    chance: float  # that the question means the same as a stored one


@dataclass(frozen=True)
class _Questions:
    curation: tuple[str, str]  # the database's token, and the embedder
    texts: list[str]
    answer_ids: list[str]
    knowledge_base_ids: np.ndarray
    vectors: Floats


class VerifiedLookup:
    """Keeps the stored questions' vectors in memory, until any process changes one."""

    def __init__(self, database: Database, encoders: Encoders, settings: Settings) -> None:
        self._database, self._encoders, self._settings = database, encoders, settings
        self._loading = threading.Lock()
        self._loaded: _Questions | None = None

    def find(self, asked: Wording, reach: Reach, is_follow_up: bool = False) -> Served | None:
        if is_follow_up and not same_question.stands_alone(asked.text, reach):  # "How many days do I get?"
            return None
        if not (nearest := self._nearest(asked, reach)):
            return None
        stored, row, passages = nearest
        chance = 0.99
        if not same_question.is_verbatim(asked.text, stored.text):
            signals = same_question.signals_of(asked, stored, row.answer, reach, self._encoders)
            if not signals or (chance := min(same_question.chance_of_same(signals), chance)) < same_question.SAME_FROM:
                return None
        day = row.verified_at.astimezone(self._settings.time_zone).date()
        return Served(id=row.id, verified_on=day, answer=row.answer, passages=passages, chance=chance)

    def questions(self) -> _Questions:
        with self._loading:
            with self._database.reading() as connection:
                state = curation(connection), self._encoders.embedder_name
                if self._loaded is not None and self._loaded.curation == state:
                    return self._loaded
                query = sa.select(verified_questions, verified_answers.c.knowledge_base_id).join(verified_answers)
                rows = connection.execute(query.order_by(verified_answers.c.verified_at.desc())).all()
            renewed = self._embed_again([*{row.text for row in rows if row.embedder != state[1]}])
            vectors = [np.frombuffer(renewed.get(row.text, row.vector), np.float32) for row in rows]
            self._loaded = _Questions(
                state,
                [row.text for row in rows],
                [row.answer_id for row in rows],
                np.array([row.knowledge_base_id for row in rows], "S32"),
                np.stack(vectors) if rows else np.empty((0, 0), np.float32),
            )
            return self._loaded

    def _nearest(self, asked: Wording, reach: Reach) -> tuple[Wording, VerifiedRow, list[Passage]] | None:
        """Of those that could be served, so that one which the reader may not have displaces none."""
        if not (stored := self.questions()).texts or stored.vectors.shape[1] != len(asked.vector):
            return None
        in_reach = np.isin(stored.knowledge_base_ids, np.array(reach.scope.knowledge_base_ids, "S32"))
        cosines = np.where(in_reach, np.einsum("ij,j", stored.vectors, asked.vector), -1)  # BLAS would start threads
        near = np.flatnonzero(same_question.is_worth_comparing(cosines, self._encoders.embedder))
        best = near[np.argsort(-cosines[near], kind="stable")[:_MOST_LOOKED_AT]]
        verbatim = sorted(at for at in best if same_question.is_verbatim(asked.text, stored.texts[at]))  # newest first
        for at in dict.fromkeys([*verbatim, *best]):
            if same_question.plainly_differ(asked.text, stored.texts[at], reach):
                continue
            with self._database.reading() as connection:
                clauses = Clauses(connection, reach.base_names, reach.scope.groups)
                for row, passages in self._if_in_force(connection, stored.answer_ids[at], clauses, reach.scope.day):
                    if reach.scope.without.isdisjoint(each.document_id for each in passages):
                        return Wording(stored.texts[at], stored.vectors[at]), row, passages
        return None

    def _if_in_force(
        self, connection: sa.Connection, answer_id: str, clauses: Clauses, day: date
    ) -> Iterator[tuple[VerifiedRow, list[Passage]]]:
        for row in verified.load(connection, verified_answers.c.id == answer_id):
            passages = in_force(row, clauses, day) if (row.holds_from or day) <= day else []
            if passages and in_force(row, clauses, row.judged_on(self._settings.today())):
                yield row, passages

    def _embed_again(self, texts: list[str]) -> Mapping[str, bytes]:
        """After a change of embedder."""
        renewed: dict[str, bytes] = {}
        for some in (texts[start : start + _AT_ONCE] for start in range(0, len(texts), _AT_ONCE)):
            renewed |= zip(some, map(np.ndarray.tobytes, vectors_of(some, self._encoders.embedder)), strict=True)
            change = verified_questions.update().where(verified_questions.c.text == sa.bindparam("asked"))
            with self._database.writing() as connection:
                rows = [{"asked": text, "vector": renewed[text]} for text in some]
                connection.execute(change.values(embedder=self._encoders.embedder_name), rows)
        return renewed


def in_force(row: VerifiedRow, clauses: Clauses, day: date) -> list[Passage]:
    """All its passages, or none."""
    found = [passage for clause in row.clauses if (passage := clauses.find(clause, day))]
    return found if len(found) == len(row.clauses) else []
