"""Backing up, restoring, and writing the stored files afresh."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.cautions import caution
from sopdesk.settings import Settings
from sopdesk.store import kept_texts, knowledge_bases, verified
from sopdesk.store.backups import restore_backup, write_backup
from sopdesk.store.changes import outdate_indexes
from sopdesk.store.database import Database
from sopdesk.store.index.catching_up import Space
from sopdesk.store.index.opening import Indexes


class BackupContents(BaseModel, frozen=True):
    knowledge_bases: int
    documents: int
    editions: int
    users: int
    runs: int
    credentials: int


@dataclass(frozen=True)
class Upkeep:
    _database: Database
    _indexes: Indexes
    _settings: Settings
    _caller: Caller
    _on_restored: Callable[[], None]

    def __post_init__(self) -> None:
        rules.require_admin(self._caller, "back up, restore or purge")

    def backup(self, file: str | os.PathLike[str]) -> BackupContents:
        """One snapshot of everything but the index and the encryption key. The service may go on running."""
        contents = BackupContents(**write_backup(self._database, Path(file).expanduser()))
        with self._database.writing() as connection:
            audit.record(connection, self._caller, "backup", Path(file).name)
        return contents

    def restore(self, file: str | os.PathLike[str]) -> BackupContents:
        """Into an empty database. Nothing is embedded again."""

        def record(connection: sa.Connection) -> None:
            audit.record(connection, self._caller, "restore", Path(file).name)

        counts = restore_backup(self._database, Path(file).expanduser(), self._settings.home, record)
        self._on_restored()
        return BackupContents(**counts)

    def purge(self, *, kept_texts_too: bool = True) -> None:
        """Write the database's and the index's files again, so that nothing deleted or overwritten is left in them."""
        with self._database.writing() as connection:
            audit.record(connection, self._caller, "purge", "")
            if erased := kept_texts_too and kept_texts.erase(connection):
                caution(f"This erases the texts that an undo could bring back: {erased:,}.")
            if kept_texts_too:
                verified.erase_former_texts(connection)
        self._database.compact()
        self.rebuild_index()

    def rebuild_index(self) -> None:
        """From the stored vectors. A running server rebuilds its own copy within seconds."""
        with self._database.writing() as connection:
            outdate_indexes(connection)
        self._indexes.discard()
        self.build_index()

    def build_index(self) -> None:
        """Now, rather than in the next search."""
        with self._database.reading() as connection:
            bases = knowledge_bases.load_all(connection)
        for space in {Space(base.embedder, base.dimension) for base in bases if base.embedder and base.dimension}:
            self._indexes.use(space, lambda index, connection: None)
