"""Sending, watching and cancelling jobs. A job is stored before it is acknowledged, and any server may carry it out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit, readers, rules
from sopdesk.access.callers import Caller, checked_groups
from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError, RateLimitedError
from sopdesk.ingest.fetch import is_url, without_credentials
from sopdesk.ingest.planning import SAME_NAME, UPLOADS, Upload, upload_path
from sopdesk.ingest.report import FileOutcome, IngestReport
from sopdesk.ingest.succession import ONE_FILE
from sopdesk.parsing import archives
from sopdesk.settings import Day, Settings, checked_day
from sopdesk.store import documents, jobs, runs, tables
from sopdesk.store.database import Database
from sopdesk.store.knowledge_bases import DEFAULT, KnowledgeBase
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from

MOST_WAITING = 1000  # of one user


class Job(IngestReport, frozen=True):
    """`files` are those that have been dealt with so far."""

    job_id: str
    kind: Literal["ingest", "reindex"]
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    error: str | None  # why it failed, or why it is queued again
    done: float  # files, including the finished share of the one in hand
    total: int
    document: str | None  # the one in hand
    created_at: datetime
    finished_at: datetime | None


class RecentUploads(BaseModel, frozen=True):
    failures: list[FileOutcome]
    waiting: int
    holdups: list[str]  # why they wait


@dataclass(frozen=True)
class Jobs:
    """A job is shown to the user who sent it, and to admins."""

    _database: Database
    _settings: Settings
    _caller: Caller
    _embedder: str
    _on_sent: Callable[[], None]

    def ingest(
        self,
        inputs: Sequence[Upload | str],
        *,
        knowledge_base: str = DEFAULT,
        groups: Sequence[str] | None = None,
        effective_from: Day = None,
        supersedes: str | None = None,
        applies_to: Sequence[str] | None = None,
    ) -> Job:
        """Queue uploads and URLs. A running server takes them up."""
        day = checked_day(effective_from)
        options = {
            "groups": None if groups is None else checked_groups(groups),
            "effective_from": day and day.isoformat(),
            "supersedes": None,
            "applies_to": None if applies_to is None else checked_groups(applies_to),
        }
        with self._database.writing() as connection:
            base = rules.editable(connection, self._caller, knowledge_base)
            base.require_embedder(self._embedder)
            if not inputs:
                raise InvalidInputError("Send multipart/form-data with at least one `file` or `url` field.")
            if supersedes is not None:
                if len(inputs) > 1:
                    raise InvalidInputError(ONE_FILE)
                options["supersedes"] = rules.editable_document(
                    connection, self._caller, supersedes, base.name
                ).document_id
            if groups is not None:
                self._foresee(connection, base, inputs, checked_groups(groups))
            job_id = self._insert(connection, base, "ingest", options, _file_rows(inputs))
        self._on_sent()
        return self.get(job_id)

    def reindex(self, knowledge_base: str = DEFAULT) -> Job:
        with self._database.writing() as connection:
            job_id = self._insert(connection, rules.owned(connection, self._caller, knowledge_base), "reindex", {}, [])
        self._on_sent()
        return self.get(job_id)

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[Job]:
        """Newest first."""
        offset = offset_of(cursor, limit)
        with self._database.reading() as connection:
            rows = jobs.load(connection, self._readable(connection), offset, limit + 1)
            return page_from([_job(connection, row) for row in rows], offset, limit)

    def recent_uploads(self, knowledge_base: str) -> RecentUploads:
        """What has yet to go in from the last week's jobs."""
        all_jobs, files = tables.jobs.c, tables.job_files.c
        with self._database.reading() as connection:
            [base] = rules.readable(connection, self._caller, [knowledge_base])
            query = sa.select(files.name, files.outcome, all_jobs.finished_at, all_jobs.error)
            query = query.join_from(tables.job_files, tables.jobs).where(self._readable(connection))
            query = query.where(all_jobs.knowledge_base_id == base.id, all_jobs.created_at >= runs.days_ago(7))
            latest = {row.name: row for row in connection.execute(query.order_by(all_jobs.number))}.values()
        waiting = [row for row in latest if row.outcome is None and row.finished_at is None]
        return RecentUploads(
            failures=[each for row in latest for each in _outcomes(row.outcome) if each["status"] == "failed"],
            waiting=len(waiting),
            holdups=sorted({row.error for row in waiting if row.error}),
        )

    def get(self, job_id: str) -> Job:
        with self._database.reading() as connection:
            return self._one(connection, job_id)

    def cancel(self, job_id: str) -> Job:
        """The files that have gone in stay."""
        with self._database.writing() as connection:
            job = self._one(connection, job_id)
            if job.status in ("done", "failed"):
                raise ConflictError("That job has already ended.")
            if job.status != "cancelled":
                jobs.finish(connection, job_id, "cancelled")
                audit.record(connection, self._caller, "job.cancel", job_id, knowledge_base=job.knowledge_base)
            return self._one(connection, job_id)

    def _foresee(
        self, connection: sa.Connection, base: KnowledgeBase, inputs: Sequence[Upload | str], groups: Sequence[str]
    ) -> None:
        """Whoever sends it can be asked only now."""
        uploads = [upload_path(each.name) for each in inputs if isinstance(each, Upload)]
        urls = [without_credentials(each) for each in inputs if isinstance(each, str) and is_url(each)]
        path = tables.documents.c.path
        inside = [
            path.startswith(f"{each}/", autoescape=True) for each in uploads if each.lower().endswith(archives.SUFFIX)
        ]
        named = rules.readable_documents(self._caller, [base]) & sa.or_(path.in_([*uploads, *urls]), *inside)
        stored = [each for each in documents.load(connection, named) if each.source in (UPLOADS, each.document)]
        readers.foresee(connection, self._caller, stored, groups)

    def _insert(
        self,
        connection: sa.Connection,
        base: KnowledgeBase,
        kind: str,
        options: dict[str, Any],
        files: Sequence[dict[str, Any]],
    ) -> str:
        jobs.delete(connection, tables.jobs.c.finished_at < runs.days_ago(self._settings.run_retention_days))
        if jobs.count(connection, jobs.UNFINISHED & (tables.jobs.c.user == self._caller.name)) >= MOST_WAITING:
            raise RateLimitedError(f"You have {MOST_WAITING:,} jobs waiting. Send more when some have ended.", 60)
        changes_to = None if base.embedder in (None, self._embedder) else self._embedder
        sender = {"embedder": changes_to, "user": self._caller.name, "caller": asdict(self._caller)}
        return jobs.insert(
            connection, files, kind=kind, knowledge_base_id=base.id, options=options, total=len(files), **sender
        )

    def _one(self, connection: sa.Connection, job_id: str) -> Job:
        found = jobs.load(connection, self._readable(connection) & (tables.jobs.c.id == job_id))
        if not found:
            raise NotFoundError("You have no job with that id. See: sopdesk job list")
        return _job(connection, found[0])

    def _readable(self, connection: sa.Connection) -> sa.ColumnElement[bool]:
        if self._caller.is_admin:
            return sa.true()
        bases = [base.id for base in rules.readable(connection, self._caller)]
        return (tables.jobs.c.user == self._caller.name) & tables.jobs.c.knowledge_base_id.in_(bases)


def _file_rows(inputs: Iterable[Upload | str]) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    taken: set[str] = set()
    for given in inputs:
        if isinstance(given, Upload):
            row: dict[str, Any] = {"name": given.name, "is_url": False, "data": given.data}
            if (path := upload_path(given.name)) in taken:
                row |= {
                    "data": None,
                    "outcome": FileOutcome(document=path, status="failed", reason=SAME_NAME).model_dump(),
                }
            taken.add(path)
        elif is_url(given):
            row = {"name": without_credentials(given), "is_url": True, "data": given.encode(errors="replace")}
        else:  # it would be read as a path on the server
            raise InvalidInputError("Each url must start with http:// or https://.")
        rows.append(row)
    return rows


def _outcomes(stored: dict[str, Any] | None) -> list[Any]:
    """An archive's further files stand under "more"."""
    return [stored, *stored.get("more", ())] if stored else []


def _job(connection: sa.Connection, row: sa.RowMapping) -> Job:
    files = [each for file in jobs.files_of(connection, row["id"]) for each in _outcomes(file["outcome"])]
    done = row["total"] if row["status"] == "done" else round(row["done"], 2)
    return Job.model_validate({**row, "job_id": row["id"], "files": files, "done": done})
