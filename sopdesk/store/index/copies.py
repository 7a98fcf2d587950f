"""This process's own copies of the index, kept level with SQL.

Only one process can open an embedded shard. So writers touch SQL alone, and each process that searches takes the
first copy that no other holds and applies what changed since that copy was last used.
"""

import itertools
import logging
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from sopdesk.errors import SopdeskError, StorageError
from sopdesk.store.changes import Position, leads_here, position
from sopdesk.store.database import Database
from sopdesk.store.index.catching_up import INDEX_FORMAT, Space, catch_up
from sopdesk.store.index.edge import EdgeIndex
from sopdesk.store.index.protocol import DamagedIndexError, Index

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class _Stamp(BaseModel, frozen=True):
    format: int
    position: Position
    points: int  # a shard that has lost files may still open


class EmbeddedIndexes:
    def __init__(self, database: Database, home: Path) -> None:
        self._database, self._folder = database, home / "index"
        self.name = str(self._folder)
        self._copies: dict[Space, _Copy] = {}
        self._in_use = threading.Lock()

    def use(self, space: Space, work: Callable[[Index, sa.Connection], Result]) -> Result:
        with self._in_use, self._database.reading() as connection:
            try:
                return work(self._copy(space).level(connection), connection)
            except DamagedIndexError as error:
                log.warning("%s Rebuilding it.", error)
                self._copies.pop(space).discard()
                return work(self._copy(space).level(connection), connection)

    def refresh(self) -> None:
        for space in list(self._copies):
            self.use(space, lambda index, connection: None)

    def discard(self) -> None:
        self.close()
        for claim in self._folder.glob("*/*.lock"):
            with suppress(Timeout), FileLock(claim, timeout=0):  # its holder sees the new epoch and rebuilds it
                shutil.rmtree(claim.with_suffix(""), ignore_errors=True)

    def close(self) -> None:
        with self._in_use:
            while self._copies:
                self._copies.popitem()[1].close()

    def _copy(self, space: Space) -> "_Copy":
        if space not in self._copies:
            self._copies[space] = _Copy(self._folder / space.name, space)
        return self._copies[space]


class _Copy:
    def __init__(self, parent: Path, space: Space) -> None:
        self._space = space
        self._folder, self._claim = _claim_free_copy(parent)
        self._stamp_file = self._folder / "stamp.json"
        self._index: EdgeIndex | None = None
        self._reached: Position | None = None
        try:
            self._reopen()
        except StorageError:
            self.close()
            raise

    def level(self, connection: sa.Connection) -> Index:
        goal = position(connection)
        if self._index and self._reached == goal:
            return self._index
        try:
            if not (self._index and self._reached and leads_here(connection, self._reached)):
                self._delete()
                self._index = EdgeIndex.create(self._folder / "shard", self._space.dimension)
            catch_up(connection, self._index, self._space, self._reached)
            self._index.flush()
            stamp = _Stamp(format=INDEX_FORMAT, position=goal, points=self._index.count())
            self._stamp_file.write_text(stamp.model_dump_json(), "utf-8")
        except (SopdeskError, sa.exc.SQLAlchemyError):  # not the index's fault: the next search carries on
            raise
        except Exception as error:  # Qdrant raises nothing narrower
            self._drop_index()
            raise DamagedIndexError(f"Could not update the search index in {self._folder}: {error}.") from error
        self._reached = goal
        return self._index

    def discard(self) -> None:
        if Path(self._claim.lock_file).exists():  # else the folder was deleted, and may be another process's by now
            self._delete()
        self.close()

    def close(self) -> None:
        self._drop_index()
        self._claim.release()

    def _reopen(self) -> None:
        with suppress(OSError, ValidationError):
            stamp = _Stamp.model_validate_json(self._stamp_file.read_bytes())
            if stamp.format == INDEX_FORMAT:
                try:
                    self._index = EdgeIndex.load(self._folder / "shard")
                    self._reached = stamp.position if self._index.count() == stamp.points else None
                except StorageError:
                    raise
                except Exception as error:
                    log.warning("The search index in %s did not open (%s). Rebuilding it.", self._folder, error)

    def _delete(self) -> None:
        self._drop_index()
        self._stamp_file.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _drop_index(self) -> None:
        index, self._index, self._reached = self._index, None, None
        if index:
            with suppress(Exception):  # nothing in it is lost that SQL does not hold
                index.close()


def _claim_free_copy(parent: Path) -> tuple[Path, BaseFileLock]:
    try:
        parent.parents[1].mkdir(mode=0o700, parents=True, exist_ok=True)
        parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count():
            claim = FileLock(parent / f"{number}.lock", thread_local=False)
            with suppress(Timeout):
                claim.acquire(blocking=False)
                break
    except OSError as error:
        raise StorageError(f"Cannot keep the search index in {parent}: {error.strerror}.") from error
    return parent / str(number), claim
