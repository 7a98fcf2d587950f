import os
from pathlib import Path

from sopdesk import Upload
from tests.support.documents import found
from tests.support.stores import on_servers
from tests.support.waiting import PATIENCE, wait_until

FILES = [Upload("plan.txt", b"Leave ends with the Zanzibar plan."), Upload("leave.txt", b"Leave is ten days.")]


def holding(home, needle):
    """Index files are sparse, and fill from the front."""

    def start_of(file):
        try:
            with file.open("rb") as content:
                return content.read(2**21)
        except OSError:  # it was deleted meanwhile
            return b""

    return [name for folder, _, names in os.walk(home) for name in names if needle in start_of(Path(folder, name))]


def test_deleting_leaves_no_text_and_a_purge_no_vector(make_desk, monkeypatch):
    # Not for every test: one that deletes while it holds a snapshot would wait this long.
    monkeypatch.setattr("sopdesk.store.sqlite._ERASE_SECONDS", PATIENCE)
    server, desk = make_desk(), make_desk()
    home = desk.settings.home
    with server.working():
        job = server.jobs.ingest(FILES)
        wait_until(lambda: server.jobs.get(job.job_id).finished_at)
        server.ingest(Upload("plan.txt", b"Leave ends with the second Zanzibar plan."), effective_from="2020-01-01")
        assert "Zanzibar" in server.ask("What plan ends leave?").answer
        with make_desk() as stopped:
            found(stopped, "leave")
        with desk._database.reading() as connection:
            vector = connection.exec_driver_sql("SELECT vector FROM chunks ORDER BY id DESC").scalar()[:32]
        assert holding(home, b"Zanzibar") and holding(home / "index", vector)

        desk.documents.delete("plan.txt")
        assert holding(home, b"Zanzibar") == []
        desk.upkeep.purge()
        wait_until(lambda: not holding(home, vector))
    assert found(server, "leave") == ["Leave is ten days."]


@on_servers
def test_a_purge_replaces_this_databases_collections_alone(make_desk, faked_qdrant, tmp_path):
    ours, theirs = (make_desk(tmp_path / name, **faked_qdrant.settings) for name in ("ours", "theirs"))
    for desk in (theirs, ours):
        desk.ingest(FILES)
        found(desk, "leave")
    ours.documents.delete("plan.txt")
    collections = {each.name for each in faked_qdrant.client.get_collections().collections}
    faked_qdrant.created.clear()
    ours.upkeep.purge()
    assert len(faked_qdrant.created) == 1
    assert {each.name for each in faked_qdrant.client.get_collections().collections} == collections
    assert (len(found(ours, "leave")), len(found(theirs, "leave"))) == (1, 2)


@on_servers
def test_postgresql_keeps_no_samples_of_text(desk):
    desk.ingest(FILES)
    with desk._database.writing() as connection:
        connection.exec_driver_sql("ANALYZE")
        samples = str(connection.exec_driver_sql("SELECT histogram_bounds::text FROM pg_stats").all())
    assert "plan.txt" in samples and "Zanzibar" not in samples
