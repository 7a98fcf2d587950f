"""This process's own copy of the index, kept level with SQL.

Only one process can open an embedded shard. So writers touch SQL alone, and each process that searches takes the
first copy that no other holds and applies what changed since that copy was last used.
"""

import hashlib
import itertools
import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from sopdesk.errors import StorageError
from sopdesk.store.changes import Position, changed_since, position
from sopdesk.store.database import Database
from sopdesk.store.index.edge import EdgeIndex
from sopdesk.store.index.points import point_batches
from sopdesk.store.index.protocol import Index

# Raise this when terms, weights or payloads change, and every copy is rebuilt.
INDEX_FORMAT = 1

_DOCUMENTS_AT_ONCE = 200
_POINTS_AT_ONCE = 128  # Qdrant's calls hold the GIL, so other requests run only between batches

log = logging.getLogger(__name__)


class _Stamp(BaseModel, frozen=True):
    format: int
    position: Position


class IndexCopy:
    def __init__(self, database: Database, home: Path, embedder: str, dimension: int) -> None:
        self._database, self._embedder, self._dimension = database, embedder, dimension
        space = hashlib.sha256(f"{embedder} {dimension}".encode()).hexdigest()[:12]
        self._folder, self._claim = _claim_free_copy(home / "index" / space)
        self._stamp_file = self._folder / "stamp.json"
        self._in_use = threading.Lock()
        self._index: Index | None = None
        self._reached: Position | None = None
        self._reopen()

    @contextmanager
    def level(self) -> Iterator[tuple[Index, sa.Connection]]:
        """The index, and a snapshot of SQL that it matches exactly, so a search never meets a stale hit."""
        with self._in_use, self._database.reading() as connection:
            yield self._catch_up(connection), connection

    def close(self) -> None:
        with self._in_use:
            self._drop_index()
            self._claim.release()

    def _reopen(self) -> None:
        with suppress(OSError, ValidationError):
            stamp = _Stamp.model_validate_json(self._stamp_file.read_bytes())
            if stamp.format == INDEX_FORMAT:
                try:
                    self._index, self._reached = EdgeIndex.load(self._folder / "shard"), stamp.position
                except Exception as error:  # Qdrant raises nothing narrower
                    log.warning("The search index in %s did not open (%s). Rebuilding it.", self._folder, error)

    def _catch_up(self, connection: sa.Connection) -> Index:
        goal = position(connection)
        if self._index and self._reached == goal:
            return self._index
        try:
            if self._index and self._reached and _leads_to(self._reached, goal):
                self._apply(connection, self._index, changed_since(connection, self._reached.revision), replace=True)
            else:
                self._drop_index()
                shutil.rmtree(self._folder, ignore_errors=True)
                self._index = EdgeIndex.create(self._folder / "shard", self._dimension)
                self._apply(connection, self._index, changed_since(connection, 0), replace=False)
            self._index.flush()
            self._stamp_file.write_text(_Stamp(format=INDEX_FORMAT, position=goal).model_dump_json(), "utf-8")
        except Exception as error:
            self._drop_index()  # the next search starts afresh
            raise StorageError(f"Could not update the search index in {self._folder}: {error}") from error
        self._reached = goal
        return self._index

    def _apply(self, connection: sa.Connection, index: Index, document_ids: list[str], replace: bool) -> None:
        for start in range(0, len(document_ids), _DOCUMENTS_AT_ONCE):
            some = document_ids[start : start + _DOCUMENTS_AT_ONCE]
            if replace:
                index.remove_documents(some)
            for points in point_batches(connection, some, self._embedder, self._dimension, _POINTS_AT_ONCE):
                index.add(points)

    def _drop_index(self) -> None:
        index, self._index, self._reached = self._index, None, None
        if index:
            with suppress(Exception):  # nothing in it is lost that SQL does not hold
                index.close()


def _leads_to(reached: Position, goal: Position) -> bool:
    return (reached.database_id, reached.epoch) == (goal.database_id, goal.epoch) and reached.revision <= goal.revision


def _claim_free_copy(parent: Path) -> tuple[Path, BaseFileLock]:
    parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count():
        claim = FileLock(parent / f"{number}.lock", thread_local=False)
        with suppress(Timeout):
            claim.acquire(blocking=False)
            break
    return parent / str(number), claim
