"""What a run's tools know about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from sopdesk.access.callers import Caller
from sopdesk.retrieval.results import Notice, Passage


@dataclass
class Evidence:
    """The passages that a run has retrieved, under the numbers by which the model cites them."""

    passages: list[Passage] = field(default_factory=list)
    searches: int = 0

    def number(self, passage: Passage) -> int:
        known = [known.passage_id for known in self.passages]
        if passage.passage_id in known:
            return known.index(passage.passage_id) + 1
        self.passages.append(passage)
        return len(self.passages)

    def get(self, number: int) -> Passage | None:
        return self.passages[number - 1] if 1 <= number <= len(self.passages) else None


@dataclass(frozen=True)
class RunContext:
    caller: Caller
    today: date
    knowledge_bases: Sequence[str] | None = None
    as_of: date | None = None
    evidence: Evidence = field(default_factory=Evidence)
    warnings: list[Notice] = field(default_factory=list)
