import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sopdesk import Upload
from sopdesk.errors import StorageError
from tests.support.documents import as_user, found, stored
from tests.support.stores import on_every_store

LEAVE = Upload("leave.txt", b"Leave is ten days.")


def files_in(index):
    return [path for path in index.rglob("*") if path.is_file() and path.suffix != ".lock"]


def garble(files):
    for file in files:
        file.write_bytes(b"garbled")


DAMAGE = {
    "deleted": shutil.rmtree,
    "every file garbled": lambda index: garble(files_in(index)),
    "shard garbled": lambda index: garble(file for file in files_in(index) if file.name != "stamp.json"),
    "shard emptied": lambda index: [file.unlink() for file in files_in(index) if file.name != "stamp.json"],
    "segments deleted": lambda index: shutil.rmtree(next(index.rglob("segments"))),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_rebuilt(make_desk, damage):
    with make_desk() as desk:
        desk.ingest(LEAVE)
        assert found(desk, "leave")
    DAMAGE[damage](desk.settings.home / "index")
    assert found(make_desk(), "leave") == ["Leave is ten days."]


def test_an_index_that_is_deleted_under_a_running_desk_is_rebuilt(desk):
    desk.ingest(LEAVE)
    found(desk, "leave")
    shutil.rmtree(desk.settings.home / "index")
    desk.ingest(Upload("pay.txt", b"Payday is Friday."))
    assert len(found(desk, "leave payday")) == 2


def test_the_index_is_not_written_on_a_full_disk(desk, monkeypatch):
    desk.ingest(LEAVE)
    found(desk, "leave")
    desk.ingest(Upload("leave.txt", b"Leave is twelve days."))
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="is full"):
        patch.setattr("sopdesk.store.index.edge.SPARE_MEGABYTES", 2**40)
        found(desk, "leave")
    assert found(desk, "leave") == ["Leave is twelve days."]


def test_a_database_that_was_put_back_and_written_again_is_noticed(make_desk, tmp_path):
    with make_desk() as desk:
        desk.ingest(LEAVE)
    earlier = (file := desk.settings.home / "sopdesk.db").read_bytes()
    for word in ("taxi", "hotel"):
        file.write_bytes(earlier)
        with make_desk() as desk:
            desk.ingest(Upload("travel.txt", f"A {word} is paid.".encode()))
            assert found(desk, word) == [f"A {word} is paid."]


def test_an_index_of_another_database_is_not_trusted(make_desk, tmp_path):
    with make_desk() as first, make_desk(tmp_path / "other") as second:
        first.ingest(LEAVE)
        found(first, "leave")
        second.ingest(Upload("pay.txt", b"Payday is Friday."))
    shutil.copy(tmp_path / "other" / "sopdesk.db", first.settings.home)
    assert found(make_desk(), "payday") == ["Payday is Friday."]


@on_every_store
def test_two_desks_see_each_others_changes_at_once(make_desk):
    first, second = make_desk(), make_desk()
    first.ingest(LEAVE)
    assert found(first, "leave") == found(second, "leave") == ["Leave is ten days."]
    second.ingest([Upload("leave.txt", b"Leave is twelve days."), Upload("pay.txt", b"Payday is Friday.")])
    assert found(first, "leave") == ["Leave is twelve days."]
    first.documents.delete("leave.txt")
    assert found(second, "leave") == []


@on_every_store
def test_desks_that_ingest_the_same_file_at_once_store_it_once(make_desk):
    desks = [make_desk() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda desk: desk.ingest(LEAVE, knowledge_base="new"), desks))
    assert sum(report.counts["added"] for report in reports) == 1
    assert stored(desks[0]) == ["leave.txt"]
    assert len(desks[0].documents.get("leave.txt").editions) == 1


def test_forbidden_text_moves_no_score_and_the_index_holds_no_text(desk):
    member = as_user(desk, "ann")

    def scores():
        result = member.search("leave days", mode="keyword", rerank=False, explain=True)
        return [passage.explanation.keyword for passage in result.passages]

    desk.ingest([LEAVE, Upload("pay.txt", b"Pay takes two days.")])
    before = scores()
    desk.ingest(Upload("secret.txt", b"Directors get leave in Zanzibar."), groups="board")
    assert len(before) == 2
    assert scores() == pytest.approx(before)
    for file in files_in(desk.settings.home / "index"):
        with file.open("rb") as content:  # the files are sparse, and fill from the front
            assert b"zanzibar" not in content.read(2**20).lower()
