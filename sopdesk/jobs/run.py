"""Carries out one job under a lease. A file's outcome is stored with its document, so no file goes in twice."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

import sqlalchemy as sa

from sopdesk.access import rules, users
from sopdesk.access.callers import FROM_PROVIDER, Caller
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import (
    ConfigurationError,
    EmbedderMismatchError,
    EncoderUnavailableError,
    SopdeskError,
    StorageError,
)
from sopdesk.ingest.pipeline import Ingestion
from sopdesk.ingest.planning import Upload
from sopdesk.ingest.reindex import reindex
from sopdesk.ingest.report import FileOutcome, Progress
from sopdesk.parsing.isolation import IsolatedParser
from sopdesk.settings import Settings, checked_day
from sopdesk.store import jobs
from sopdesk.store.database import Database

MOST_ATTEMPTS = 3
PAUSE = timedelta(seconds=30)
_BEAT_SECONDS = 1.0
_KILLED_THE_SERVER = f"The server stopped {MOST_ATTEMPTS} times while it read this file. Try it with: sopdesk parse"
_UNEXPECTED = "Something went wrong. The server's log has the cause."

log = logging.getLogger(__name__)


class _InterruptedError(Exception):
    """The server is stopping, the job was cancelled, or another worker has taken it over."""


@dataclass
class JobRun:
    database: Database
    encoders: Encoders
    settings: Settings
    parser: IsolatedParser
    stopping: threading.Event
    job: sa.RowMapping
    lease: str
    _progress: dict[str, object] = field(default_factory=dict)
    _in_hand: int | None = None
    _over: threading.Event = field(default_factory=threading.Event)

    def carry_out(self) -> None:
        threading.Thread(target=self._beat, daemon=True).start()
        try:
            self._reindex() if self.job["kind"] == "reindex" else self._ingest()
            self._finish("done")
        except _InterruptedError:
            self._put_back(timedelta(0))
        except (StorageError, EncoderUnavailableError, ConfigurationError, EmbedderMismatchError) as error:
            # An admin can mend the first three. After a reindex, another server must do the job.
            self._put_back(PAUSE, str(error))
        except SopdeskError as error:
            self._finish("failed", str(error))
        except Exception:
            log.exception("job_failed", extra={"fields": {"job_id": self.job["id"]}})
            self._finish("failed", _UNEXPECTED)
        finally:
            self._over.set()

    def _reindex(self) -> None:
        with self.database.reading() as connection:
            caller = self._caller(connection)
            base = rules.owned(connection, caller, self.job["knowledge_base"])
        if not self.job["embedder"] and base.embedder not in (None, self.encoders.embedder_name):
            raise _InterruptedError
        reindex(self.database, self.encoders, self.settings, caller, base.name, self._report)

    def _ingest(self) -> None:
        with self.database.reading() as connection:
            files = jobs.files_of(connection, self.job["id"])
        for file in (file for file in files if file["outcome"] is None):
            self._report(Progress(file["name"], file["position"], len(files)))
            if file["attempts"] < MOST_ATTEMPTS:
                outcomes = self._ingest_file(file)
            else:
                outcomes = [FileOutcome(document=file["name"], status="failed", reason=_KILLED_THE_SERVER)]
            with self.database.writing() as connection:
                self._settle(file["position"], connection, *outcomes)

    def _ingest_file(self, file: sa.RowMapping) -> list[FileOutcome]:
        """An archive has many. It is settled at its end, and after a crash finds its first files unchanged."""
        position, options = file["position"], self.job["options"]
        with self.database.writing() as connection:
            self._hold(connection)
            caller, data = self._caller(connection), jobs.start_file(connection, self.job["id"], position)
        self._in_hand = position
        ingestion = Ingestion(
            self.database,
            self.encoders,
            self.settings,
            caller,
            self.job["knowledge_base"],
            options["groups"],
            checked_day(options["effective_from"]),
            options["supersedes"],
            on_saving=partial(self._settle, position),
            applies_to=options.get("applies_to"),
        )
        outcomes = ingestion.run(
            [data.decode() if file["is_url"] else Upload(file["name"], data)],
            self.parser,
            lambda now: self._report(Progress(now.document, position + now.done / now.total, self.job["total"])),
            allow_private=self.settings.allow_private_urls,
        ).files
        self._in_hand = None
        return outcomes

    def _caller(self, connection: sa.Connection) -> Caller:
        """A key's user with the rights that they have now. The provider cannot be asked again."""
        sent = self.job["caller"]
        user = None if sent["name"].startswith(FROM_PROVIDER) else users.load(connection, sent["name"])
        return user.as_caller() if user else Caller(**{**sent, "groups": tuple(sent["groups"])})

    def _settle(self, position: int, connection: sa.Connection, first: FileOutcome, *more: FileOutcome) -> None:
        self._hold(connection)
        outcome = first.model_dump() | ({"more": [each.model_dump() for each in more]} if more else {})
        jobs.settle_file(connection, self.job["id"], position, outcome)

    def _hold(self, connection: sa.Connection) -> None:
        if not jobs.renew(connection, self.lease, **self._progress):
            raise _InterruptedError

    def _report(self, progress: Progress) -> None:
        if self.stopping.is_set() or self._over.is_set():
            raise _InterruptedError
        self._progress = {"done": progress.done, "total": progress.total, "document": progress.document}

    def _beat(self) -> None:
        while not self._over.wait(_BEAT_SECONDS):
            with suppress(StorageError), self.database.writing() as connection:
                if not jobs.renew(connection, self.lease, **self._progress):
                    self._over.set()

    def _finish(self, status: str, error: str | None = None) -> None:
        with self.database.writing() as connection:
            if jobs.renew(connection, self.lease, **self._progress):
                jobs.finish(connection, self.job["id"], status, error)
        log.info("job", extra={"fields": {"job_id": self.job["id"], "kind": self.job["kind"], "status": status}})

    def _put_back(self, pause: timedelta, error: str | None = None) -> None:
        with self.database.writing() as connection:
            if jobs.renew(connection, self.lease):
                if self._in_hand is not None:  # the file was not to blame
                    jobs.count_attempt(connection, self.job["id"], self._in_hand, -1)
                jobs.release(connection, self.lease, pause, error)
