"""A run's record of its calls with side effects."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from sopdesk.answering.answers import ToolResult
from sopdesk.store import side_effects
from sopdesk.store.database import Database


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Ledger:
    database: Database
    run_id: str

    def key(self, tool: str, arguments: dict[str, Any]) -> str:
        return digest(self.run_id, tool, arguments)

    def decisions(self) -> dict[str, bool]:
        with self.database.reading() as connection:
            return side_effects.decisions(connection, self.run_id)

    def claim(self, key: str, tool: str) -> bool:
        with self.database.writing() as connection:
            return side_effects.claim(connection, key, self.run_id, tool)

    def record(self, key: str, result: ToolResult) -> None:
        with self.database.writing() as connection:
            side_effects.record(connection, key, result.model_dump(mode="json"))

    def result_of(self, key: str) -> ToolResult | None:
        with self.database.reading() as connection:
            result = side_effects.result_of(connection, key)
        return None if result is None else ToolResult.model_validate(result)
