"""Figures on the stored runs, day by day. Trials of a draft and sensitive questions are left out."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from math import ceil
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError
from sopdesk.runs.reported import reported_to
from sopdesk.settings import Settings
from sopdesk.store import runs, tables
from sopdesk.store.database import Database

MOST_DAYS, MOST_STEPS = 366, 10


class Totals(BaseModel, frozen=True):
    questions: int
    answered: int
    not_found: int
    rated_up: int
    rated_down: int
    median_ms: int  # of the runs that ended; 0 with none
    p95_ms: int
    input_tokens: int
    output_tokens: int
    unsure: int = 0  # of those answered


class DayTotals(Totals, frozen=True):
    day: date


class Insights(BaseModel, frozen=True):
    total: Totals
    days: list[DayTotals]  # oldest first
    runs_by_steps: list[int]  # at 0, 1, 2 ... steps; the last counts all longer runs too


def insights(database: Database, settings: Settings, caller: Caller, days: int, knowledge_base: str | None) -> Insights:
    if not 1 <= days <= MOST_DAYS:
        raise InvalidInputError(f"days must be from 1 to {MOST_DAYS}, not {days}.")
    days, zone, columns = min(days, settings.run_retention_days), settings.time_zone, tables.runs.c
    by_day: dict[date, list[Any]] = {settings.today() - timedelta(ago): [] for ago in reversed(range(days))}
    query = sa.select(*columns["created_at", "status", "rating", "duration_ms", "usage", "step_count", "unsure"])
    query = query.where(columns.created_at >= runs.days_ago(days + 1))
    with database.reading() as connection:
        for row in connection.execute(query.where(reported_to(connection, caller, knowledge_base))):
            asked_at: datetime = row.created_at
            by_day.get(asked_at.astimezone(zone).date(), []).append(row)
    every = [row for rows in by_day.values() for row in rows]
    steps = Counter(min(row.step_count, MOST_STEPS) for row in every if row.step_count is not None)
    return Insights(
        total=_totals(every),
        days=[DayTotals(**dict(_totals(rows)), day=day) for day, rows in by_day.items()],
        runs_by_steps=[steps[count] for count in range(MOST_STEPS + 1)],
    )


def _totals(rows: Sequence[Any]) -> Totals:
    statuses, ratings = Counter(row.status for row in rows), Counter(row.rating for row in rows)
    times = sorted(row.duration_ms for row in rows if row.status != "running") or [0]
    return Totals(
        questions=len(rows),
        answered=statuses["answered"],
        unsure=sum(row.unsure for row in rows),
        not_found=statuses["not_found"],
        rated_up=ratings["up"],
        rated_down=ratings["down"],
        median_ms=times[ceil(0.5 * len(times)) - 1],
        p95_ms=times[ceil(0.95 * len(times)) - 1],
        input_tokens=sum(row.usage.get("input_tokens", 0) for row in rows),
        output_tokens=sum(row.usage.get("output_tokens", 0) for row in rows),
    )
