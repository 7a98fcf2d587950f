"""The gap report: what people asked and the documents did not answer, grouped by meaning. It names nobody."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np
from pydantic import BaseModel

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.encoders.protocols import Floats
from sopdesk.errors import InvalidInputError
from sopdesk.runs.gap_vectors import AT_ONCE, UNANSWERED, GapVectors, stored_vector
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.tables import runs as table

_ALIKE = 0.71  # of the way from the cosine of unrelated texts to 1
_EXAMPLES = 5
_BLOCK = 256


class Gap(BaseModel, frozen=True):
    question: str  # the wording asked most often
    count: int
    unanswered: int  # with the unsure ones
    rated_down: int
    last_asked_at: datetime
    other_wordings: list[str]
    comments: list[str]
    unsure: int = 0


class _Asked(BaseModel, frozen=True):
    id: str
    question: str
    vector: bytes | None
    is_unanswered: bool
    unsure: bool
    rating: str | None
    comment: str | None
    created_at: datetime


def find_gaps(
    database: Database, stored: GapVectors, settings: Settings, caller: Caller, days: int | None, quickly: bool
) -> list[Gap]:
    """Most frequent first."""
    rules.require_admin(caller, "read the gap report")
    if days is not None and days < 1:
        raise InvalidInputError(f"days must be 1 or more, not {days}.")
    days = min(days or settings.run_retention_days, settings.run_retention_days)
    columns = UNANSWERED.label("is_unanswered"), *table.c["unsure", "rating", "comment", "created_at"]
    with database.reading() as connection:
        asked = [_Asked(**row) for row in connection.execute(stored.gap_runs(days, *columns)).mappings()]
    if not asked:
        return []
    wordings = [question for question, _ in Counter(each.question for each in asked).most_common()]
    vectors = {each.question: stored_vector(each.vector) for each in asked if each.vector}
    new = set([question for question in wordings if question not in vectors][: AT_ONCE if quickly else None])
    vectors |= stored.add({each.id: each.question for each in asked if each.question in new})
    floor = stored.encoders.embedder.towards(wordings[0]).floor
    leader_of = _leaders({each: vectors[each] for each in wordings if each in vectors}, floor + _ALIKE * (1 - floor))
    groups = defaultdict(list)
    for each in asked:
        groups[leader_of.get(each.question, each.question)].append(each)
    return sorted(map(_gap, groups.values()), key=lambda gap: (gap.count, gap.last_asked_at), reverse=True)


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


def _gap(group: Sequence[_Asked]) -> Gap:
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
    )


def as_csv(gaps: Sequence[Gap]) -> bytes:
    """With a byte order mark, without which Excel garbles Chinese."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(Gap.model_fields)
    for gap in gaps:
        counts = [gap.count, gap.unanswered, gap.rated_down, gap.last_asked_at.isoformat(timespec="seconds")]
        examples = ["\n".join(map(_as_text, texts)) for texts in (gap.other_wordings, gap.comments)]
        writer.writerow([_as_text(gap.question), *counts, *examples, gap.unsure])
    return output.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """A spreadsheet would run =1+1, and turn 1-2 into a date."""
    return cell if cell[:1].isalpha() else f"'{cell}"
