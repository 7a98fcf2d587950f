"""Each user's allowance of requests and questions. A minute's worth may be spent at once, and it refills evenly."""

import math
import threading
import time
from typing import Literal

import sqlalchemy as sa

from sopdesk.access.callers import OPERATOR, Caller
from sopdesk.errors import RateLimitedError
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.tables import rate_limits

Kind = Literal["requests", "questions"]

_MINUTE = 60.001  # so that rounding never costs the last of an allowance


class RateLimits:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._is_shared = database, settings.database_url is not None
        self._per_minute = {"requests": settings.requests_per_minute, "questions": settings.questions_per_minute}
        self._full_at: dict[str, float] = {}
        self._spending = threading.Lock()

    def spend(self, caller: Caller, kind: Kind) -> None:
        allowed = self._per_minute[kind]
        if not allowed or caller == OPERATOR:
            return
        key, now, cost = f"{kind} {caller.name}", time.time(), 60 / allowed
        # With SQLite a write for each request would make searches wait for an ingest.
        full_at = (self._spend_shared if self._is_shared else self._spend_here)(key, now, cost)
        if full_at is not None:
            seconds = max(1, math.ceil(full_at + cost - _MINUTE - now))
            raise RateLimitedError(f"You may send {allowed:,} {kind} a minute. Try again in {seconds} s.", seconds)

    def _spend_here(self, key: str, now: float, cost: float) -> float | None:
        """None if it was spent; else the time at which the allowance is whole again."""
        with self._spending:
            full_at = max(self._full_at.get(key, 0), now)
            if full_at + cost > now + _MINUTE:
                return full_at
            self._full_at[key] = full_at + cost
            return None

    def _spend_shared(self, key: str, now: float, cost: float) -> float | None:
        from sqlalchemy.dialects.postgresql import insert

        full_at = rate_limits.c.full_at
        spend = (
            insert(rate_limits)
            .values(key=key, full_at=now + cost)
            .on_conflict_do_update(
                index_elements=["key"],
                set_={"full_at": sa.func.greatest(full_at, now) + cost},
                where=full_at + cost <= now + _MINUTE,
            )
        )
        with self._database.counting() as connection:
            if connection.scalar(spend.returning(full_at)) is not None:
                return None
            return float(connection.execute(sa.select(full_at).where(rate_limits.c.key == key)).scalar_one())
