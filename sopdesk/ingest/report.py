"""What an ingest did, file by file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel, computed_field

Status = Literal["added", "updated", "unchanged", "removed", "skipped", "failed"]


class FileOutcome(BaseModel, frozen=True):
    document: str
    status: Status
    document_id: str | None = None
    chunks: int | None = None
    reason: str | None = None  # why it failed or was skipped
    warnings: list[str] = []


class IngestReport(BaseModel, frozen=True):
    knowledge_base: str
    files: list[FileOutcome]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[str, int]:
        statuses = [file.status for file in self.files]
        return {status: statuses.count(status) for status in get_args(Status)}

    @property
    def failures(self) -> list[FileOutcome]:
        return [file for file in self.files if file.status == "failed"]


@dataclass(frozen=True)
class Progress:
    document: str
    done: float  # files, including the finished share of this one
    total: int


OnProgress = Callable[[Progress], None]
