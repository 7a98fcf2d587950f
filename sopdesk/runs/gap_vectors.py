"""Which runs are gaps, and their questions' vectors. Those are stored, so that the report opens at once."""

import time
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import sqlalchemy as sa

from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Floats
from sopdesk.errors import SopdeskError
from sopdesk.runs.reported import REPORTED
from sopdesk.settings import Settings
from sopdesk.store import runs
from sopdesk.store.database import Database
from sopdesk.store.tables import question_vectors
from sopdesk.store.tables import runs as table
from sopdesk.text.fold import to_simplified

MOST_RUNS = 5000
AT_ONCE = 64
_PAUSE_SECONDS = 10

_GAVE_UP = (table.c.status == "stopped") & (table.c.stop_reason != "cancelled")
UNANSWERED = (table.c.status == "not_found") | table.c.unsure | _GAVE_UP
IS_GAP = (UNANSWERED | (table.c.rating == "down")) & REPORTED


class GapVectors:
    def __init__(self, database: Database, encoders: Encoders, settings: Settings) -> None:
        self._database, self.encoders, self._settings = database, encoders, settings
        self._next_look = 0.0

    def gap_runs(self, days: int, *columns: sa.ColumnElement) -> sa.Select:  # type: ignore[type-arg]
        """The newest, each with its `id`, its `question`, and its `vector` if that is stored."""
        ours = (question_vectors.c.run_id == table.c.id) & (question_vectors.c.embedder == self.encoders.embedder_name)
        return (
            sa.select(table.c.id, table.c.question, question_vectors.c.vector, *columns)
            .outerjoin_from(table, question_vectors, ours)
            .where(IS_GAP, table.c.created_at >= runs.days_ago(days))
            .order_by(table.c.created_at.desc())
            .limit(MOST_RUNS)
        )

    def add(self, questions: Mapping[str, str]) -> dict[str, Floats]:
        """From run ids and their questions. Returns the vectors by question."""
        if not questions:
            return {}
        embedder, name = self.encoders.embedder, self.encoders.embedder_name
        vectors = {question: embedder.embed_query(to_simplified(question)) for question in set(questions.values())}
        with self._database.writing() as connection:
            connection.execute(question_vectors.delete().where(question_vectors.c.run_id.in_(questions)))
            present = connection.scalars(sa.select(table.c.id).where(table.c.id.in_(questions)))
            rows = [{"run_id": id_, "embedder": name, "vector": vectors[questions[id_]].tobytes()} for id_ in present]
            if rows:
                connection.execute(question_vectors.insert(), rows)
        return vectors

    def catch_up(self) -> None:
        """A server calls this whenever it has no job. It embeds a few."""
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _PAUSE_SECONDS
        newest = self.gap_runs(self._settings.run_retention_days).subquery()
        with self._database.reading() as connection:
            missing = connection.execute(sa.select(newest).where(newest.c.vector.is_(None)).limit(AT_ONCE)).all()
        with suppress(SopdeskError):  # the next question or report meets the same fault, and tells of it
            self.add({row.id: row.question for row in missing})
            if len(missing) == AT_ONCE:
                self._next_look = 0


def stored_vector(data: bytes) -> Floats:
    return np.frombuffer(data, np.float32)
