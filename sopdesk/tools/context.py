"""What a run's tools know about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from sopdesk.access.callers import Caller
from sopdesk.retrieval.results import Notice, Passage
from sopdesk.user_files.attachments import Attachment


@dataclass
class Evidence:
    """The passages that a conversation has retrieved, under the numbers by which the model cites them."""

    passages: list[Passage] = field(default_factory=list)
    searches: int = 0
    hits: int = 0  # passages that this run's searches returned

    def number(self, passage: Passage) -> int:
        for index, known in enumerate(self.passages):
            if known.passage_id == passage.passage_id and known.text in passage.text:
                self.passages[index] = passage
                return index + 1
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
    attachments: Sequence[Attachment] = ()
    idempotency_key: str | None = None  # of the call in hand, if it has side effects
    hops: int = 0

    def warn(self, code: str, message: str) -> None:
        if (notice := Notice(code=code, message=message)) not in self.warnings:
            self.warnings.append(notice)
