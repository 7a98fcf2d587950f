from sopdesk import Upload
from sopdesk.cli import main
from sopdesk.store.index.catching_up import Space
from tests.support.commands import in_this_process
from tests.support.documents import found
from tests.support.stores import on_every_store


def failures(desk):
    return {check.name: check.message for check in desk.doctor().checks if not check.ok}


@on_every_store
def test_the_doctor_finds_an_index_that_differs_from_the_database(desk):
    [added] = desk.ingest(Upload("leave.txt", b"Leave is ten days.")).files
    assert failures(desk) == {}
    space = Space(desk.settings.embedder, desk.knowledge_bases.get("default").dimension)
    desk._indexes.use(space, lambda index, _: index.remove_documents([added.document_id]))
    assert failures(desk) == {
        "index": "The index has 0 of the 1 chunks of 'default'. Run: sopdesk doctor --rebuild-index"
    }
    desk.upkeep.rebuild_index()
    assert found(desk, "leave") == ["Leave is ten days."]


def test_each_fault_says_how_to_mend_it(make_desk, monkeypatch, faked_qdrant):
    monkeypatch.setattr("sopdesk.diagnostics.health.find_program", lambda: None)
    desk = make_desk(**faked_qdrant.settings | {"qdrant_key": "wrong"})
    desk.ingest(Upload("leave.txt", b"Leave is ten days."))
    desk.credentials.set("mail", variable="UNSET_FOR_THIS_TEST")
    with desk._database.writing() as connection:
        connection.exec_driver_sql("UPDATE knowledge_bases SET embedder = 'another'")
    checks = {check.name: check for check in desk.doctor().checks}
    advice = {"index": "SOPDESK_QDRANT_KEY", "credentials": "UNSET_FOR_THIS_TEST", "embedder": "kb reindex default"}
    assert {name for name, check in checks.items() if not check.ok} == advice.keys()
    assert all(words in checks[name].message for name, words in (advice | {"libreoffice": "install it"}).items())


def test_a_database_that_does_not_open_is_a_finding(tmp_path, encoders, monkeypatch, capsys):
    (tmp_path / "sopdesk.db").write_bytes(b"not a database" * 100)
    done = in_this_process(main, tmp_path, encoders, monkeypatch, capsys)("doctor", "--json")
    [check] = done.json["checks"]
    assert (done.code, check["name"], "sopdesk restore" in check["message"]) == (1, "database", True)
