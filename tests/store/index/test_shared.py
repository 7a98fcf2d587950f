"""The index on a Qdrant server, which is faked here so that the tests can look inside it and break it."""

import socket

import pytest

from sopdesk import Upload
from sopdesk.errors import ConfigurationError, StorageError
from sopdesk.store.index.server import ServerIndex
from tests.support.documents import found

LEAVE = Upload("leave.txt", b"Leave is ten days.")


@pytest.fixture
def desk(make_desk, faked_qdrant):
    faked_qdrant.created.clear()
    desk = make_desk(**faked_qdrant.settings, qdrant_shards=3, qdrant_replicas=2)
    desk.ingest(LEAVE)
    return desk


def test_the_collection_follows_the_settings_has_payload_indexes_and_holds_no_text(desk, faked_qdrant):
    assert found(desk, "leave") == ["Leave is ten days."]
    [(name, asked)] = faked_qdrant.created.items()
    assert (asked.shard_number, asked.replication_factor) == (3, 2)
    assert faked_qdrant.indexed[name].keys() == {"knowledge_base", "document", "groups", "from", "until"}
    assert "leave" not in str(faked_qdrant.client.scroll(name)).lower()
    assert not (desk.settings.home / "index").exists()


def test_a_lost_collection_is_rebuilt(desk, faked_qdrant):
    found(desk, "leave")
    faked_qdrant.client.delete_collection(*faked_qdrant.created)
    assert found(desk, "leave") == ["Leave is ten days."]


def test_a_change_that_was_half_applied_is_applied_again(desk, monkeypatch):
    found(desk, "leave")
    desk.ingest(Upload("leave.txt", b"Leave is twelve days."))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ServerIndex, "add", lambda *_: 1 / 0)
        found(desk, "leave")
    assert found(desk, "leave") == ["Leave is twelve days."]


def test_a_server_that_is_too_old_or_down_is_named(desk, make_desk, faked_qdrant, monkeypatch):
    monkeypatch.setattr(faked_qdrant, "version", "1.18.2")
    with pytest.raises(ConfigurationError, match=r"1\.19 or later"):
        found(desk, "leave")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        down = make_desk(qdrant_url=f"http://127.0.0.1:{ours.getsockname()[1]}")
        assert not down.ingest(Upload("pay.txt", b"Payday is Friday.")).failures
        with pytest.raises(StorageError, match="SOPDESK_QDRANT_URL"):
            found(down, "leave")
