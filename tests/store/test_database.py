import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from sopdesk.errors import StorageError
from sopdesk.store import tables
from sopdesk.store.database import MIGRATIONS, SCHEMA_VERSION, Database


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "資料 100% #?")) as database:
        yield database


def test_the_migrations_build_what_tables_declares(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        never_reusing_ids = connection.exec_driver_sql(
            "SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"
        )
        assert set(never_reusing_ids.scalars()) == {
            name for name, table in tables.metadata.tables.items() if table.kwargs.get("sqlite_autoincrement")
        }
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == SCHEMA_VERSION


def test_only_its_owner_can_read_the_data(database):
    assert [stat.S_IMODE(path.stat().st_mode) for path in (database.path.parent, database.path)] == [0o700, 0o600]


def test_data_from_a_newer_version_is_refused(database):
    with closing(sqlite3.connect(database.path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer sopdesk"):
        Database(database.path.parent)


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "sopdesk.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match=r"sopdesk\.db cannot be used"):
        Database(tmp_path)
    assert (tmp_path / "sopdesk.db").read_bytes() == b"not a database" * 100
    with pytest.raises(StorageError, match="SOPDESK_HOME"):
        Database(tmp_path / "sopdesk.db")


def test_a_reader_keeps_its_snapshot_while_another_writes(database):
    users = tables.users
    with database.reading() as reader:
        assert reader.execute(users.select()).all() == []
        with database.writing() as writer:
            writer.execute(users.insert().values(name="ann", role="member", groups=[]))
        assert reader.execute(users.select()).all() == []
    with database.reading() as reader:
        assert len(reader.execute(users.select()).all()) == 1
