"""The gap report: what people asked and the documents did not answer, grouped by meaning. It names nobody."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Embedder
from sopdesk.errors import InvalidInputError
from sopdesk.settings import Settings
from sopdesk.store import runs
from sopdesk.store.database import Database
from sopdesk.store.tables import runs as table
from sopdesk.text.fold import to_simplified

MOST_RUNS = 5000
_ALIKE = 0.71  # of the way from the cosine of unrelated texts to 1
_EXAMPLES = 5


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
    question: str
    is_unanswered: bool
    unsure: bool
    rating: str | None
    comment: str | None
    created_at: datetime


def find_gaps(
    database: Database, encoders: Encoders, settings: Settings, caller: Caller, days: int | None
) -> list[Gap]:
    """Most frequent first."""
    rules.require_admin(caller, "read the gap report")
    if days is not None and days < 1:
        raise InvalidInputError(f"days must be 1 or more, not {days}.")
    days = min(days or settings.run_retention_days, settings.run_retention_days)
    gave_up = (table.c.status == "stopped") & (table.c.stop_reason != "cancelled")
    unanswered = (table.c.status == "not_found") | table.c.unsure | gave_up
    query = (
        sa.select(unanswered.label("is_unanswered"), *table.c["question", "unsure", "rating", "comment", "created_at"])
        .where(unanswered | (table.c.rating == "down"), table.c.created_at >= runs.days_ago(days))
        .where(table.c.agent_version.is_not(None))  # trying a draft is not an employee's question
        .order_by(table.c.created_at.desc())
    )
    with database.reading() as connection:
        asked = [_Asked(**row) for row in connection.execute(query.limit(MOST_RUNS)).mappings()]
    gaps = [_gap(group) for group in _grouped(asked, encoders.embedder)] if asked else []
    return sorted(gaps, key=lambda gap: (gap.count, gap.last_asked_at), reverse=True)


def _grouped(asked: Sequence[_Asked], embedder: Embedder) -> list[list[_Asked]]:
    """Each wording joins the nearest commoner one that leads a group, so groups cannot drift from topic to topic."""
    wordings = [question for question, _ in Counter(each.question for each in asked).most_common()]
    vectors = np.stack([embedder.embed_query(to_simplified(question)) for question in wordings])
    floor = embedder.towards(wordings[0]).floor
    leaders: list[int] = []
    leader_of: dict[str, int] = {}
    for index, wording in enumerate(wordings):
        likeness = (vectors[leaders] @ vectors[index] - floor) / (1 - floor)
        if leaders and likeness.max() >= _ALIKE:
            leader_of[wording] = leaders[int(likeness.argmax())]
        else:
            leaders.append(index)
            leader_of[wording] = index
    groups: dict[int, list[_Asked]] = {leader: [] for leader in leaders}
    for each in asked:
        groups[leader_of[each.question]].append(each)
    return list(groups.values())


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
