"""The gap report: what people asked and the documents did not answer, grouped by meaning. It names nobody."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit
from sopdesk.access.callers import Caller
from sopdesk.encoders.protocols import Floats
from sopdesk.errors import InvalidInputError, NotFoundError
from sopdesk.parsing.spreadsheets import as_text, to_csv
from sopdesk.retrieval.same_question import Wording
from sopdesk.runs.gap_vectors import AT_ONCE, UNANSWERED, GapVectors, stored_vector
from sopdesk.runs.reported import reported_to
from sopdesk.runs.retrying import GapRetries
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.tables import knowledge_bases
from sopdesk.store.tables import runs as table
from sopdesk.tools.ledger import digest

GapStatus = Literal["open", "closed", "done"]  # closed: the desk answers it now. done: a person has said so

_ALIKE = 0.71  # of the way from the cosine of unrelated texts to 1
_EXAMPLES = 5
_BLOCK = 256
_TRIED_QUICKLY, _MOST_TRIED = 3, 50  # wordings, while the reader waits


class Gap(BaseModel, frozen=True):
    question: str  # the wording asked most often
    count: int
    unanswered: int  # with the unsure ones
    rated_down: int
    last_asked_at: datetime
    other_wordings: list[str]
    comments: list[str]
    unsure: int = 0
    id: str = ""
    status: GapStatus = "open"
    knowledge_base: str | None = None  # that most of its questions came nearest to


class _Asked(BaseModel, frozen=True):
    id: str
    question: str
    vector: bytes | None
    is_unanswered: bool
    unsure: bool
    rating: str | None
    comment: str | None
    created_at: datetime
    knowledge_base: str | None


@dataclass(frozen=True)
class GapReport:
    """For editors, of the knowledge bases that they edit."""

    _database: Database
    _vectors: GapVectors
    _retries: GapRetries
    _settings: Settings
    _caller: Caller

    def find(self, days: int | None, knowledge_base: str | None, status: GapStatus, quickly: bool) -> list[Gap]:
        """Most frequent first."""
        where = self._reported(knowledge_base)
        if days is not None and days < 1:
            raise InvalidInputError(f"days must be 1 or more, not {days}.")
        if status not in get_args(GapStatus):
            raise InvalidInputError(f"status is open, closed or done, not {status!r:.40}.")
        self._retries.retry(where, _TRIED_QUICKLY if quickly else _MOST_TRIED)
        gaps = (_gap(group, status) for group in self._groups(where, status, days, quickly))
        return sorted(gaps, key=lambda gap: (gap.count, gap.last_asked_at), reverse=True)

    def get(self, gap_id: str, knowledge_base: str | None = None) -> Gap:
        return _gap(*self._named(gap_id, knowledge_base))

    def retry(self, gap_id: str, knowledge_base: str | None = None) -> Gap:
        """Ask its questions again now. What comes back is those that are still open, if there are any."""
        group, status = self._named(gap_id, knowledge_base)
        theirs = table.c.id.in_([each.id for each in group])
        if status == "done":
            self._mark(theirs, None)
        self._retries.retry(theirs, _MOST_TRIED, even_if_fresh=True)
        with self._database.reading() as connection:
            still = set(connection.scalars(sa.select(table.c.id).where(theirs, table.c.gap_status.is_(None))))
        return _gap([each for each in group if each.id in still], "open") if still else _gap(group, "closed")

    def mark_done(self, gap_id: str, knowledge_base: str | None = None) -> Gap:
        """It leaves the report until someone asks it again in vain."""
        group, _ = self._named(gap_id, knowledge_base)
        self._mark(table.c.id.in_([each.id for each in group]), "done")
        return _gap(group, "done")

    def _mark(self, where: sa.ColumnElement[bool], status: GapStatus | None) -> None:
        with self._database.writing() as connection:
            marked = connection.execute(table.update().where(where).values(gap_status=status)).rowcount
            audit.record(connection, self._caller, "gap.done" if status else "gap.reopen", "", questions=marked)

    def _reported(self, knowledge_base: str | None) -> sa.ColumnElement[bool]:
        with self._database.reading() as connection:
            return reported_to(connection, self._caller, knowledge_base)

    def _named(self, gap_id: str, knowledge_base: str | None) -> tuple[list[_Asked], GapStatus]:
        """Groups form anew each time, so a gap is known by any of its wordings."""
        where = self._reported(knowledge_base)
        for status in get_args(GapStatus):
            for group in self._groups(where, status, None, quickly=True):
                if gap_id in map(_id_of, {each.question for each in group}):
                    return group, status
        raise NotFoundError("There is no gap with that id. See: sopdesk gaps")

    def _groups(
        self, where: sa.ColumnElement[bool], status: GapStatus, days: int | None, quickly: bool
    ) -> list[list[_Asked]]:
        stored, kept = self._vectors, self._settings.run_retention_days
        base = sa.select(knowledge_bases.c.name).where(knowledge_bases.c.id == table.c.knowledge_base_id)
        columns = UNANSWERED.label("is_unanswered"), *table.c["unsure", "rating", "comment", "created_at"]
        query = stored.gap_runs(min(days or kept, kept), *columns, base.scalar_subquery().label("knowledge_base"))
        query = query.where(where, table.c.gap_status == (None if status == "open" else status))
        with self._database.reading() as connection:
            asked = [_Asked(**row) for row in connection.execute(query).mappings()]
        if not asked:
            return []
        wordings = [question for question, _ in Counter(each.question for each in asked).most_common()]
        vectors = {each.question: stored_vector(each.vector) for each in asked if each.vector}
        new = set([question for question in wordings if question not in vectors][: AT_ONCE if quickly else None])
        vectors |= stored.add({each.id: each.question for each in asked if each.question in new})
        # Its topic may have been listed since it was asked.
        topics = self._retries.trial.topics.of_each([Wording(*each) for each in vectors.items()])
        sensitive = {question for question, topic in zip(vectors, topics, strict=True) if topic}
        floor = stored.encoders.embedder.floor
        leader_of = _leaders(
            {each: vectors[each] for each in wordings if each in vectors}, floor + _ALIKE * (1 - floor)
        )
        groups = defaultdict(list)
        for each in (each for each in asked if each.question not in sensitive):
            groups[leader_of.get(each.question, each.question)].append(each)
        return [*groups.values()]


def _leaders(vectors: Mapping[str, Floats], least: float) -> dict[str, str]:
    """Each wording joins the nearest commoner one that leads a group, so groups cannot drift from topic to topic."""
    wordings, matrix = [*vectors], np.stack([*vectors.values()])
    leads, leader_of = np.zeros(len(wordings), bool), {}
    for start in range(0, len(wordings), _BLOCK):
        for index, cosines in enumerate(matrix[start : start + _BLOCK] @ matrix[: start + _BLOCK].T, start):
            nearest = int(np.where(leads[: len(cosines)], cosines, -1).argmax())
            leads[index] = not (leads[nearest] and cosines[nearest] >= least)
            leader_of[wordings[index]] = wordings[index if leads[index] else nearest]
    return leader_of


def _gap(group: Sequence[_Asked], status: GapStatus) -> Gap:
    commonest, *others = (question for question, _ in Counter(each.question for each in group).most_common())
    rated_down = [each for each in group if each.rating == "down"]
    return Gap(
        question=commonest,
        count=len(group),
        unanswered=sum(each.is_unanswered for each in group),
        rated_down=len(rated_down),
        last_asked_at=max(each.created_at for each in group),
        other_wordings=others[:_EXAMPLES],
        comments=[each.comment for each in rated_down if each.comment][:_EXAMPLES],
        unsure=sum(each.unsure for each in group),
        id=_id_of(commonest),
        status=status,
        knowledge_base=Counter(each.knowledge_base for each in group).most_common(1)[0][0],
    )


def _id_of(question: str) -> str:
    return digest(question)[:12]


def as_csv(gaps: Sequence[Gap]) -> bytes:
    def row(gap: Gap) -> list[object]:
        counts = [gap.count, gap.unanswered, gap.rated_down, gap.last_asked_at.isoformat(timespec="seconds")]
        examples = ["\n".join(map(as_text, texts)) for texts in (gap.other_wordings, gap.comments)]
        names = map(as_text, (gap.id, gap.status, gap.knowledge_base or ""))
        return [as_text(gap.question), *counts, *examples, gap.unsure, *names]

    return to_csv([[*Gap.model_fields], *map(row, gaps)])
