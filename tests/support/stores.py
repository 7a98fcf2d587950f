"""Runs a test on SQLite with embedded Qdrant, and again on PostgreSQL with a Qdrant server.

SOPDESK_TEST_DATABASE_URL names a PostgreSQL server on which the tests may create databases. SOPDESK_TEST_QDRANT_URL
and SOPDESK_TEST_QDRANT_KEY name a real Qdrant server; without them it is faked.
"""

import os
import uuid
from contextlib import closing

import pytest
import sqlalchemy as sa

from sopdesk.store.index.shared import connect
from tests.support import fake_qdrant
from tests.support.programs import missing
from tests.support.serving import serving

on_every_store = pytest.mark.parametrize("store", ["embedded", "servers"], indirect=True)
on_servers = pytest.mark.parametrize("store", ["servers"], indirect=True)


class Embedded:
    def settings_for(self, home):
        return {}


class Servers:
    """Each data folder stands for a database of its own."""

    def __init__(self, engine, qdrant):
        self._engine, self._qdrant, self._names = engine, qdrant, {}

    def settings_for(self, home):
        if home not in self._names:
            self._names[home] = f"sopdesk_test_{uuid.uuid4().hex}"
            self._execute(f"CREATE DATABASE {self._names[home]}")
        url = self._engine.url.set(database=self._names[home]).render_as_string(hide_password=False)
        return {"database_url": url, "secret_key": "a-secret-key-for-tests-and-nothing-else", **self._qdrant}

    def close(self):
        for name in self._names.values():
            self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _execute(self, statement):
        with self._engine.connect() as connection:
            connection.exec_driver_sql(statement)


def as_environment(settings):
    return {f"SOPDESK_{name.upper()}": str(value) for name, value in settings.items()}


@pytest.fixture(scope="session")
def postgres():
    if not (url := os.environ.get("SOPDESK_TEST_DATABASE_URL")):
        missing("PostgreSQL is not named by SOPDESK_TEST_DATABASE_URL")
    engine = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def faked_qdrant():
    app = fake_qdrant.fake_qdrant()
    with serving(app) as url:
        app.state.settings = {"qdrant_url": url, "qdrant_key": fake_qdrant.KEY}
        yield app.state


@pytest.fixture(scope="session")
def qdrant(request):
    """The settings that reach a Qdrant server."""
    if not (url := os.environ.get("SOPDESK_TEST_QDRANT_URL")):
        yield request.getfixturevalue("faked_qdrant").settings
        return
    key = os.environ.get("SOPDESK_TEST_QDRANT_KEY")
    with closing(connect(url, key)) as client:
        before = {each.name for each in client.get_collections().collections}
        yield {"qdrant_url": url} | ({"qdrant_key": key} if key else {})
        for name in {each.name for each in client.get_collections().collections} - before:
            if name.startswith("sopdesk_"):
                client.delete_collection(name)


@pytest.fixture
def store(request):
    if getattr(request, "param", "embedded") == "embedded":
        yield Embedded()
    else:
        with closing(Servers(request.getfixturevalue("postgres"), request.getfixturevalue("qdrant"))) as servers:
            yield servers
