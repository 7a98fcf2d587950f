"""Tests run on real SQLite, real Qdrant and the real default encoders. The first run downloads the encoders."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from sopdesk import Desk
from sopdesk.encoders.loading import Encoders
from sopdesk.settings import load_settings
from tests.support.asking import fake, model_desk, model_server, policies_home  # noqa: F401
from tests.support.mail import mailbox  # noqa: F401
from tests.support.reuse import keeping_readers, remember_encodings
from tests.support.stores import faked_qdrant, postgres, qdrant, store  # noqa: F401
from tests.support.waiting import clock, make_patient, time_out_when  # noqa: F401

HANDBOOK = Path(__file__).parents[1] / "data" / "handbook"

hypothesis_settings.register_profile("patient", deadline=None, suppress_health_check=[HealthCheck.too_slow])
hypothesis_settings.load_profile("patient")


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """No setting, key or `.env` of the developer's reaches a test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            is_ours = name.startswith("SOPDESK_") and name != "SOPDESK_CACHE" and not name.startswith("SOPDESK_TEST_")
            if is_ours or name.startswith(("ANTHROPIC_", "OPENAI_")) or name.endswith("_API_KEY"):
                patch.delenv(name)
        patch.setenv("SOPDESK_HOME", str(tmp_path_factory.mktemp("default-home")))
        make_patient(patch)
        patch.setattr(
            "sopdesk.knowledge.conflicts.process.QUIET_SECONDS", 10**6
        )  # or it would start in slow tests only
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        remember_encodings(patch)
        with keeping_readers(patch):
            yield


@pytest.fixture(scope="session")
def encoders(clean_environment):
    return Encoders(load_settings())


@pytest.fixture(scope="session")
def open_desk(encoders):
    """Opens a Desk. With the default encoders, all desks share one loaded copy of them."""

    def open_(home, **settings):
        with pytest.MonkeyPatch.context() as patch:
            if not any(name.startswith(("embedder", "reranker", "encoder", "cache")) for name in settings):
                patch.setattr("sopdesk.desk.Encoders", lambda *_: encoders)
            return Desk(home, **settings)

    return open_


@pytest.fixture
def make_desk(open_desk, store, tmp_path):  # noqa: F811
    """make_desk(**settings): a desk on this test's data folder, closed when the test ends."""
    opened = []

    def make(home=tmp_path / "home", **settings):
        servers = store.settings_for(home)
        opened.append(open_desk(home, **servers | settings))
        if servers and (prepared := home / "sopdesk.db").exists():  # a fixture has put documents there
            opened[-1].upkeep.restore(prepared)
            prepared.unlink()
        return opened[-1]

    yield make
    for desk in opened:
        desk.close()


@pytest.fixture
def desk(make_desk):
    return make_desk()


@pytest.fixture(scope="session")
def handbook_home(open_desk, tmp_path_factory):
    home = tmp_path_factory.mktemp("handbook")
    with open_desk(home) as desk:
        assert not desk.ingest(HANDBOOK).failures
        desk.conflicts.list()  # so that no server finds them in the middle of a test
    return home


@pytest.fixture(scope="session")
def handbook(open_desk, handbook_home, tmp_path_factory):
    """A desk with the sample handbook, shared by tests that change no documents."""
    home = shutil.copytree(handbook_home, tmp_path_factory.mktemp("shared") / "home")
    with open_desk(home) as desk:
        yield desk


@pytest.fixture
def make_handbook_desk(make_desk, handbook_home, tmp_path):
    """Like make_desk, on this test's own copy of the ingested handbook."""
    shutil.copytree(handbook_home, tmp_path / "home")
    return make_desk
