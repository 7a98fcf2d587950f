"""Opening the database, and its two kinds of transaction."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from sopdesk.errors import StorageError

SCHEMA_VERSION = "0001"
MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 120


def new_id() -> str:
    return uuid.uuid4().hex


class Database:
    def __init__(self, home: Path) -> None:
        self.path = home / "sopdesk.db"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
        except OSError as error:
            raise StorageError(f"Cannot use {home} as the data folder: {error.strerror}. Set SOPDESK_HOME.") from error
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,  # they hold documents and questions, and errors get logged
        )
        sa.event.listen(self._engine, "connect", _configure)
        with FileLock(home / "migration.lock"):
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One snapshot, which writers neither block nor change."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """All or nothing. It takes the write lock first, so what it reads still holds when it commits."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except sa.exc.DatabaseError as error:
            if isinstance(error, sa.exc.IntegrityError | sa.exc.ProgrammingError):
                raise
            raise StorageError(f"The database {self.path} cannot be used: {error.orig}.") from error

    def _migrate(self) -> None:
        with self.reading() as connection:
            is_new = not sa.inspect(connection).has_table("alembic_version")
            version = "" if is_new else connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if version == SCHEMA_VERSION:
            return
        if str(version) > SCHEMA_VERSION:
            raise StorageError(f"{self.path} was written by a newer sopdesk. Upgrade sopdesk to open it.")
        from alembic import command, config

        setup = config.Config()
        setup.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing() as connection:
            setup.attributes["connection"] = connection
            command.upgrade(setup, "head")


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
