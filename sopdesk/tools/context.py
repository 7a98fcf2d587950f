"""What a run's tools know about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from sopdesk.access.callers import Caller
from sopdesk.answering.evidence import Evidence
from sopdesk.queueing import Ticket
from sopdesk.retrieval.results import Notice
from sopdesk.user_files.attachments import Attachment


@dataclass(frozen=True)
class ToolContext:
    caller: Caller
    today: date
    knowledge_bases: Sequence[str] | None = None
    as_of: date | None = None
    evidence: Evidence = field(default_factory=Evidence)
    warnings: list[Notice] = field(default_factory=list)
    attachments: Sequence[Attachment] = ()
    hops: int = 0
    question: str = ""  # in the asker's own words
    earlier: Sequence[str] = ()  # what it may follow on from
    idempotency_key: str | None = None  # of the call in hand, if it has side effects
    ticket: Ticket | None = None  # the run's place in line

    def warn(self, code: str, message: str) -> None:
        if (notice := Notice(code=code, message=message)) not in self.warnings:
            self.warnings.append(notice)
