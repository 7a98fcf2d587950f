"""The index on a Qdrant server, which every replica reads and any may bring level with SQL.

Searches share a lock in the database, and catching up holds it alone, so no search meets a half-applied change.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TypeVar

import sqlalchemy as sa
from qdrant_client import QdrantClient
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from sopdesk.errors import ConfigurationError, StorageError
from sopdesk.settings import Settings
from sopdesk.store.changes import Position, leads_here, position
from sopdesk.store.database import Database
from sopdesk.store.index.catching_up import INDEX_FORMAT, Space, catch_up
from sopdesk.store.index.protocol import Index
from sopdesk.store.index.server import ServerIndex

Result = TypeVar("Result")

_OLDEST_SERVER = (1, 19)  # before it, IDF counts text that the user may not read
_SEARCHES_AT_ONCE = 4  # each holds two database connections


def connect(url: str, key: str | None) -> QdrantClient:
    with warnings.catch_warnings(action="ignore"):  # about a key over plain HTTP, as inside a private network
        return QdrantClient(url=url, port=None, api_key=key, timeout=60, check_compatibility=False)


class SharedIndexes:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self.name = f"Qdrant at {settings.qdrant_url}"
        key = settings.qdrant_key.get_secret_value() if settings.qdrant_key else None
        self._client = connect(str(settings.qdrant_url), key)
        self._room = threading.Semaphore(_SEARCHES_AT_ONCE)
        self._is_new_enough = False

    def use(self, space: Space, work: Callable[[Index, sa.Connection], Result]) -> Result:
        with self._room, self._explaining():
            self._require_new_enough()
            with self._database.lock("index", shared=True), self._database.reading() as connection:
                index, reached, goal = self._open(connection, space)
                if reached == goal:
                    return work(index, connection)
            with self._database.lock("index"), self._database.reading() as connection:
                index, reached, goal = self._open(connection, space)
                if reached != goal:
                    if reached is None:
                        index.create(space.dimension, self._settings.qdrant_shards, self._settings.qdrant_replicas)
                    catch_up(connection, index, space, reached)
                    index.write_stamp(asdict(goal))
                return work(index, connection)

    def refresh(self) -> None:
        """There is no copy that could fall behind unseen."""

    def discard(self) -> None:
        with self._explaining(), self._database.lock("index"), self._database.reading() as connection:
            for collection in self._client.get_collections().collections:
                if collection.name.startswith(_prefix(position(connection))):
                    self._client.delete_collection(collection.name)

    def close(self) -> None:
        self._client.close()

    def _open(self, connection: sa.Connection, space: Space) -> tuple[ServerIndex, Position | None, Position]:
        """The index, where it stands if it can be caught up from there, and where SQL stands."""
        goal = position(connection)
        index = ServerIndex(self._client, f"{_prefix(goal)}{space.name}_{INDEX_FORMAT}")
        reached = Position(**stamp) if (stamp := index.read_stamp()) else None
        return index, reached if reached and leads_here(connection, reached) else None, goal

    def _require_new_enough(self) -> None:
        if not self._is_new_enough:
            version = self._client.info().version
            if tuple(map(int, version.split(".")[:2])) < _OLDEST_SERVER:
                oldest = ".".join(map(str, _OLDEST_SERVER))
                raise ConfigurationError(f"{self.name} is version {version}. Upgrade it to {oldest} or later.")
            self._is_new_enough = True

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (ApiException, QdrantException) as error:
            cause = str(error)[:200]
            if isinstance(error, UnexpectedResponse):
                cause = f"it answered {error.status_code} {error.content[:200].decode(errors='replace')}"
            raise StorageError(
                f"{self.name} cannot be used: {cause}. Check it, SOPDESK_QDRANT_URL and SOPDESK_QDRANT_KEY."
            ) from error


def _prefix(of: Position) -> str:
    return f"sopdesk_{of.database_id[:12]}_"
