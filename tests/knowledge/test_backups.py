import sqlite3
import stat
import threading
from contextlib import closing

import pytest

from sopdesk import Upload
from sopdesk.encoders.embedder import PromptedEmbedder
from sopdesk.errors import ConflictError, InvalidInputError, NewerDataError, StorageError
from sopdesk.store import backups
from tests.support.documents import found, stored
from tests.support.stores import on_every_store

QUERIES = ["特休幾天", "hotel limit", "加班費怎麼算"]
MEMO = Upload("memo.txt", b"The bonus is one month.")


def results(desk):
    return [desk.search(query, rerank=False, explain=True).passages for query in QUERIES]


def ranking(desk):
    return [
        [(each.passage_id, each.text, pytest.approx(each.score, abs=1e-3)) for each in some] for some in results(desk)
    ]


@on_every_store
def test_a_backup_moves_to_any_store_and_back_without_embedding(open_desk, handbook, make_desk, tmp_path, monkeypatch):
    handbook.upkeep.backup(tmp_path / "first")
    with monkeypatch.context() as patch:
        patch.setattr(PromptedEmbedder, "embed_documents", pytest.fail)
        desk = make_desk()
        assert desk.upkeep.restore(tmp_path / "first").documents == len(stored(handbook))
        assert ranking(desk) == [[(p.passage_id, p.text, p.score) for p in some] for some in results(handbook)]
    assert desk.documents.list() == handbook.documents.list()

    key = desk.keys.create("ann", groups=["hr"]).key
    desk.ingest(MEMO, groups="hr")  # new rows must not collide with restored ids
    run_id = desk.with_key(key).ask("What is the bonus?").run_id
    desk.upkeep.backup(tmp_path / "second")
    with open_desk(tmp_path / "back") as back:
        back.upkeep.restore(tmp_path / "second")
        assert "The bonus is one month." in found(back.with_key(key), "bonus is one month")
        assert back.with_key(key).runs.get(run_id) == desk.runs.get(run_id)
        assert back.documents.original("memo.txt") == MEMO.data
        assert back.audit_log.list().items[0].action == "restore"


@on_every_store
def test_a_backup_is_one_moment_while_writes_go_on(desk, make_desk, tmp_path, monkeypatch):
    desk.ingest(MEMO)
    copy = backups._copy

    def copy_after_a_write(source, target):
        writer = threading.Thread(target=desk.ingest, args=(Upload("memo.txt", b"The bonus is two months."),))
        writer.start()
        writer.join()
        return copy(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(backups, "_copy", copy_after_a_write)
        desk.upkeep.backup(tmp_path / "backup")
    restored = make_desk(tmp_path / "restored")
    restored.upkeep.restore(tmp_path / "backup")
    assert (found(restored, "bonus"), found(desk, "bonus")) == (
        ["The bonus is one month."],
        ["The bonus is two months."],
    )


def test_a_backup_is_one_private_file_and_replaces_only_a_backup(desk, make_desk, tmp_path):
    (folder := tmp_path / "備份 #1?").mkdir()
    desk.ingest(MEMO)
    for _ in range(2):
        desk.upkeep.backup(folder / "backup")
    make_desk(tmp_path / "restored").upkeep.restore(folder / "backup")
    assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in folder.iterdir()] == [("backup", 0o600)]
    for other in (desk.settings.home / "sopdesk.db", folder):
        with pytest.raises(ConflictError, match="not a backup"):
            desk.upkeep.backup(other)
    with pytest.raises(ConflictError, match="empty"):
        make_desk(tmp_path / "mistyped").upkeep.backup(folder / "backup")
    with pytest.raises(StorageError, match="No such file"):
        desk.upkeep.backup(tmp_path / "nowhere" / "backup")


@on_every_store
def test_a_bad_restore_changes_nothing(desk, make_desk, tmp_path):
    desk.ingest(MEMO)
    desk.upkeep.backup(file := tmp_path / "backup")
    with pytest.raises(ConflictError, match="already holds data"):
        desk.upkeep.restore(file)
    whole, empty = file.read_bytes(), make_desk(tmp_path / "empty")
    for damaged in (b"", b"PK" * 100, whole[: len(whole) // 2], whole[:-4096], whole[:8192] + bytes(len(whole) - 8192)):
        file.write_bytes(damaged)
        with pytest.raises(InvalidInputError, match="Nothing was restored"):
            empty.upkeep.restore(file)
    file.write_bytes(whole.replace(b"one month", b"ten month"))
    with pytest.raises(InvalidInputError, match="Nothing was restored"):
        empty.upkeep.restore(file)
    file.write_bytes(whole)
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    newer = file.read_bytes()
    with pytest.raises(NewerDataError):
        empty.upkeep.restore(file)
    assert (file.read_bytes(), stored(empty)) == (newer, [])


def test_a_backup_holds_no_secret_and_no_key_to_one(desk, make_desk, tmp_path):
    desk.credentials.set("model", value="a-made-up-secret")
    desk.upkeep.backup(tmp_path / "backup")
    key = (desk.settings.home / "secret.key").read_text()
    assert not [text for text in (key, "a-made-up-secret") if text.encode() in (tmp_path / "backup").read_bytes()]
    settings = {"model": "openai:any", "model_key": "credential:model"}
    restored = make_desk(tmp_path / "restored", **settings)
    restored.upkeep.restore(tmp_path / "backup")
    assert "SOPDESK_SECRET_KEY" in restored.warm_up()[0]
    assert make_desk(tmp_path / "restored", **settings, secret_key=key).warm_up() == []
