import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from sopdesk.errors import ConfigurationError, NewerDataError, StorageError
from sopdesk.settings import load_settings
from sopdesk.store import tables
from sopdesk.store.database import MIGRATIONS, SCHEMA_VERSION, open_database
from tests.support.stores import on_every_store


@pytest.fixture
def settings(store, tmp_path):
    home = tmp_path / "資料 100% #?"
    return load_settings(home=home, **store.settings_for(home))


@pytest.fixture
def database(settings):
    with closing(open_database(settings)) as database:
        yield database


@on_every_store
def test_the_migrations_build_what_tables_declares(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == SCHEMA_VERSION


def test_sqlite_reuses_no_ids_where_that_is_declared(database):
    with database.reading() as connection:
        found = connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")
        assert set(found.scalars()) == {
            name for name, table in tables.metadata.tables.items() if table.kwargs.get("sqlite_autoincrement")
        }


@on_every_store
def test_several_may_open_a_new_database_and_write_at_once(settings):
    def add_one(_):
        with closing(open_database(settings)) as database, database.writing() as connection:
            revision = connection.execute(tables.database_state.select()).one().revision
            connection.execute(tables.database_state.update().values(revision=revision + 1))
        return revision

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(add_one, range(8))) == list(range(8))


def test_only_its_owner_can_read_the_data(database, settings):
    paths = settings.home, settings.home / "sopdesk.db"
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600]


@on_every_store
def test_data_from_a_newer_version_is_refused_untouched(database, settings):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(NewerDataError), database.writing():  # as a replica that is still on the old release
        pass
    database.close()
    before = {file: file.read_bytes() for file in settings.home.glob("*.db*")}
    with pytest.raises(NewerDataError, match="Upgrade sopdesk"):
        open_database(settings)
    assert {file: file.read_bytes() for file in settings.home.glob("*.db*")} == before


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "sopdesk.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match=r"sopdesk\.db cannot be used"):
        open_database(load_settings(home=tmp_path))
    assert (tmp_path / "sopdesk.db").read_bytes() == b"not a database" * 100
    with pytest.raises(StorageError, match="SOPDESK_HOME"):
        open_database(load_settings(home=tmp_path / "sopdesk.db"))


def test_a_bad_database_url_is_explained_without_its_password():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        down = f"postgres://ann:hunter2@127.0.0.1:{ours.getsockname()[1]}/hr"
        for url in (down, "mysql://ann:hunter2@db/hr", "ann:hunter2", "postgresql://ann:p@hunter2@db/hr"):
            with pytest.raises(StorageError if url == down else ConfigurationError) as raised:
                open_database(load_settings(database_url=url))
            assert "hunter2" not in str(raised.value)


@on_every_store
def test_text_that_a_database_would_refuse_is_stored_with_stand_ins(database):
    with database.writing() as connection:
        connection.execute(tables.users.insert().values(name="a\0b\ud800", role="member", groups=[]))
        assert connection.execute(tables.users.select()).one().name == "a\ufffdb?"


@on_every_store
def test_a_reader_keeps_its_snapshot_while_another_writes(database):
    users = tables.users
    with database.reading() as reader:
        assert reader.execute(users.select()).all() == []
        with database.writing() as writer:
            writer.execute(users.insert().values(name="ann", role="member", groups=[]))
        assert reader.execute(users.select()).all() == []
    with database.reading() as reader:
        assert len(reader.execute(users.select()).all()) == 1
