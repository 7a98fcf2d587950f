"""The thread in each server that takes jobs, one at a time."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sopdesk.encoders.loading import Encoders
from sopdesk.errors import StorageError
from sopdesk.jobs.run import JobRun
from sopdesk.parsing.isolation import IsolatedParser, read_limits
from sopdesk.settings import Settings
from sopdesk.store import jobs, tables
from sopdesk.store.database import Database

_POLL_SECONDS, _PAUSE_AFTER_A_FAULT, _GRACE_SECONDS = 1.0, 10.0, 5.0

log = logging.getLogger(__name__)


class JobWorker:
    def __init__(
        self, database: Database, encoders: Encoders, settings: Settings, when_idle: Callable[[], None]
    ) -> None:
        self._database, self._encoders, self._settings, self._when_idle = database, encoders, settings, when_idle
        self._woken = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        """On leaving, the job in hand is put back. One that is slow to let go is taken up when its lease runs out."""
        stopping = threading.Event()
        thread = threading.Thread(target=self._work, args=(stopping,), name="jobs", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            self.wake()
            thread.join(_GRACE_SECONDS)

    def _work(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._woken.clear()
            try:
                with IsolatedParser(read_limits(self._settings)) as parser:
                    while not stopping.is_set() and (run := self._take(parser, stopping)):
                        run.carry_out()
                if not stopping.is_set():
                    self._when_idle()
            except Exception as error:  # whatever it was, later jobs must still be taken
                cause = {"cause": str(error)} if isinstance(error, StorageError) else {}
                log.error("worker_paused", exc_info=not cause, extra={"fields": cause})
                stopping.wait(_PAUSE_AFTER_A_FAULT)
            if not stopping.is_set():
                self._woken.wait(_POLL_SECONDS)

    def _take(self, parser: IsolatedParser, stopping: threading.Event) -> JobRun | None:
        with self._database.reading() as connection:  # so that an idle server takes no write lock
            if jobs.next_free(connection, self._encoders.embedder_name) is None:
                return None
        with self._database.writing() as connection:
            if (job_id := jobs.next_free(connection, self._encoders.embedder_name)) is None:
                return None
            lease = jobs.take(connection, job_id)
            [job] = jobs.load(connection, tables.jobs.c.id == job_id)
        return JobRun(self._database, self._encoders, self._settings, parser, stopping, job, lease)
