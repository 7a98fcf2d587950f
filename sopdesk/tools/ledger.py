"""A run's record of its calls with side effects."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from sopdesk.answering.answers import ToolResult
from sopdesk.store import runs, side_effects
from sopdesk.store.database import Database

Repeat = Literal["is_retry", "is_repeat", "may_be_repeat"]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Ledger:
    database: Database
    run_id: str
    user: str

    def key(self, tool: str, arguments: dict[str, Any]) -> str:
        return digest(self.run_id, tool, arguments)

    def decisions(self) -> dict[str, bool]:
        with self.database.reading() as connection:
            return side_effects.decisions(connection, self.run_id)

    def claim(self, tool: str, arguments: dict[str, Any], spans_runs: bool) -> Literal["run", "done", "done_earlier"]:
        """With `spans_runs`, a retry of a call whose run broke off takes over that call's result."""
        key = self.key(tool, arguments)
        with self.database.writing() as connection:
            if not side_effects.claim(connection, key, self.run_id, tool, deed := digest(tool, arguments)):
                return "done"
            last = next((each for each in self._recent(connection, tool) if each.deed == deed), None)
            if not spans_runs or last is None or last.was_told:
                return "run"
            if last.result:
                side_effects.record(connection, key, last.result)
            return "done_earlier"

    def repeats(self, tool: str, arguments: dict[str, Any]) -> Repeat | None:
        """How a call that waits for approval stands to what its user did in the last day."""
        with self.database.reading() as connection:
            recent, deed = self._recent(connection, tool), digest(tool, arguments)
        if last := next((each for each in recent if each.deed == deed), None):
            return "is_repeat" if last.was_told else "is_retry"
        return "may_be_repeat" if recent and not recent[0].was_told else None  # a model may word it differently

    def record(self, key: str, result: ToolResult) -> None:
        with self.database.writing() as connection:
            side_effects.record(connection, key, result.model_dump(mode="json"))

    def result_of(self, key: str) -> ToolResult | None:
        with self.database.reading() as connection:
            result = side_effects.result_of(connection, key)
        return None if result is None else ToolResult.model_validate(result)

    def _recent(self, connection: sa.Connection, tool: str) -> list[side_effects.Deed]:
        return side_effects.in_other_runs(connection, self.run_id, self.user, tool, runs.days_ago(1))
