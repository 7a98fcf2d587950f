"""A mistake can be taken back, and an erasure still erases."""

from datetime import date, timedelta

import pytest

from sopdesk import Upload
from sopdesk.errors import ConflictError, NotFoundError
from tests.support.documents import as_user, found, groups, write
from tests.support.http import DOCUMENTS, problem, served
from tests.support.stores import on_every_store

pytestmark = on_every_store

RIGHT, WRONG = Upload("leave.txt", b"Leave is 7 days."), Upload("leave.txt", b"Leave is the Zanzibar menu.")
OTHER = Upload("menu.txt", WRONG.data)


def test_an_overwritten_edition_comes_back_whole_and_so_does_the_undone_one(desk):
    desk.ingest(RIGHT, effective_from="2024-01-01")
    [file] = desk.ingest(WRONG, effective_from="2024-01-01").files
    assert "doc undo" in file.warnings[0]

    [edition] = desk.documents.undo("leave.txt").editions
    assert (edition.number, edition.effective_from) == (1, date(2024, 1, 1))
    assert (found(desk, "leave"), desk.documents.original("leave.txt")) == (["Leave is 7 days."], RIGHT.data)
    with pytest.raises(ConflictError, match="doc delete"):
        desk.documents.undo("leave.txt")
    desk.documents.undo("leave.txt", redo=True)
    assert desk.documents.original("leave.txt") == WRONG.data
    desk.documents.undo("leave.txt")
    assert desk.documents.original("leave.txt") == RIGHT.data


def test_undo_takes_back_the_last_upload_whatever_its_date(desk):
    desk.ingest(RIGHT, effective_from="2024-01-01")
    desk.ingest(WRONG, effective_from="2020-01-01")
    assert [edition.number for edition in desk.documents.undo("leave.txt").editions] == [1]
    assert found(desk, "leave", as_of="2021-01-01") == []


def test_an_undo_shows_the_earlier_text_to_nobody_new(desk):
    desk.ingest(RIGHT, groups="hr", effective_from="2024-01-01")
    desk.ingest(WRONG, groups=[], effective_from="2024-01-01")
    assert desk.documents.undo("leave.txt").warnings == ["Its readers changed from everyone to hr."]
    assert groups(desk) == {"leave.txt": ["hr"]}


@pytest.mark.parametrize(
    "erase",
    [
        lambda desk: desk.documents.delete("leave.txt"),
        lambda desk: desk.documents.delete("leave.txt", edition=1),
        lambda desk: desk.documents.erase_kept_texts("leave.txt"),
        lambda desk: desk.upkeep.purge(),
    ],
    ids=["document", "edition", "kept-texts", "purge"],
)
def test_an_erasure_takes_the_kept_text_too(desk, erase):
    desk.ingest(WRONG, effective_from="2024-01-01")
    desk.ingest(RIGHT, effective_from="2024-01-01")
    desk.ingest(Upload("leave.txt", b"Leave is 8 days."), effective_from="2090-01-01")
    erase(desk)
    with desk._database.reading() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM kept_texts").scalar() == 0


def test_undo_over_http_is_for_editors(make_desk):
    desk = make_desk()
    for file in (RIGHT, WRONG):
        document = desk.ingest(file, effective_from="2024-01-01").files[0].document_id
    with served(desk, desk.keys.create("amy").key) as http:
        problem(http.post(f"{DOCUMENTS}/{document}/undo"), 403)
    with served(desk, desk.keys.create("eve", role="editor").key) as http:
        assert http.post(f"{DOCUMENTS}/{document}/undo").status_code == 200
        assert http.get(f"{DOCUMENTS}/{document}").json()["text"].strip() == "Leave is 7 days."


@pytest.mark.parametrize("ends", [None, date(2090, 1, 1)])
def test_deleting_a_wrong_successor_puts_the_old_document_back_in_force(desk, ends):
    desk.ingest(RIGHT)
    if ends:
        desk.documents.expire("leave.txt", on=ends)
    desk.ingest(OTHER, supersedes="leave.txt", effective_from=desk.settings.today())
    assert desk.documents.delete("menu.txt").warnings == ["leave.txt, which it superseded, is in force again."]
    old = desk.documents.get("leave.txt")
    assert (found(desk, "leave"), old.expires_on, old.superseded_by) == (["Leave is 7 days."], ends, None)


def test_a_rule_that_was_superseded_long_ago_stays_ended(desk, monkeypatch):
    desk.ingest(RIGHT)
    desk.ingest(OTHER, supersedes="leave.txt")
    later = desk.settings.today() + timedelta(days=400)
    monkeypatch.setattr(type(desk.settings), "today", lambda _: later)
    assert "doc reinstate" in desk.documents.delete("menu.txt").warnings[0]
    assert found(desk, "leave") == []


def test_a_glossary_term_that_loses_meanings_says_so(desk):
    assert desk.glossary.set("PTO", ["annual leave"]).warnings == []
    assert desk.glossary.set("PTO", ["annual leave", "vacation"]).warnings == []
    assert desk.glossary.set("PTO", ["vacation"], replaces=["annual leave", "vacation"]).warnings == []
    assert desk.glossary.set("PTO", ["sick leave"]).warnings == [
        "The term 'PTO' exists, and loses these meanings: vacation."
    ]
    assert desk.audit_log.list(action="glossary.set").items[0].details["before"] == ["vacation"]


def test_several_documents_change_together_or_not_at_all(desk):
    desk.ingest([RIGHT, OTHER])
    desk.ingest(Upload("bands.txt", b"Directors get a bonus."), groups="board")
    editor = as_user(desk, "eve", "editor", ["hr"])
    with pytest.raises(NotFoundError):
        editor.documents.change_many(["leave.txt", "bands.txt"], "delete")
    editor.documents.change_many(["leave.txt", "menu.txt"], "set_groups", groups=["hr"])
    assert groups(desk) == {"bands.txt": ["board"], "leave.txt": ["hr"], "menu.txt": ["hr"]}


def test_documents_are_found_by_words_group_and_state(desk):
    desk.ingest([Upload("請假辦法.txt", "婚假八日。".encode()), Upload("a.md", b"# Travel Policy\n\nBook a train.")])
    desk.ingest(Upload("100%.txt", b"Directors get a bonus."), groups="board", effective_from="2090-01-01")
    desk.documents.expire("a.md")

    def listed(**wanted):
        return [each.document for each in desk.documents.list(**wanted).items]

    assert (listed(search="请假"), listed(search="policy travel")) == (["請假辦法.txt"], ["a.md"])
    assert listed(search="%") == listed(group="board") == listed(state="upcoming") == ["100%.txt"]
    assert (listed(state="ended"), listed(state="in_force")) == (["a.md"], ["請假辦法.txt"])
    assert listed(sort="-uploaded", limit=1) == ["100%.txt"] and listed(sort="-name") == listed()[::-1]


def test_a_text_that_comes_back_is_not_for_those_let_in_since(desk):
    desk.ingest(RIGHT, groups="hr", effective_from="2024-01-01")
    desk.ingest(WRONG, effective_from="2024-01-01")
    desk.documents.set_groups("leave.txt", [])
    assert desk.documents.undo("leave.txt").groups == ["hr"]


def test_an_undo_says_what_it_leaves_as_it_is(desk):
    desk.ingest([RIGHT, OTHER], effective_from="2024-01-01")
    desk.ingest(WRONG, groups="hr", effective_from="2024-01-01", supersedes="menu.txt")
    ended, narrowed = desk.documents.undo("leave.txt").warnings
    assert "menu.txt, which it superseded, stays ended" in ended and "stays only for hr" in narrowed


def test_a_redone_edition_has_its_number_and_supersedes_again(desk):
    desk.ingest([RIGHT, OTHER], effective_from="2020-01-01")
    for text in (b"Leave is 8 days.", b"Leave is 9 days."):
        desk.ingest(Upload("leave.txt", text), effective_from="2024-01-01", supersedes="menu.txt")
    for _ in range(2):
        desk.documents.undo("leave.txt")
    assert len(found(desk, "leave")) == 2
    assert [each.number for each in desk.documents.undo("leave.txt", redo=True).editions] == [1, 2]
    assert found(desk, "leave") == ["Leave is 8 days."]


def test_pruning_a_renamed_successor_revives_nothing(desk, tmp_path):
    desk.ingest(RIGHT)
    folder = write(tmp_path / "docs", {"new.txt": "Leave is 10 days."})
    desk.ingest(folder)
    [file] = desk.ingest(folder / "new.txt", supersedes="leave.txt").files
    assert (file.status, file.warnings) == ("updated", ["It now supersedes leave.txt."])
    (folder / "new.txt").unlink()
    desk.ingest(write(folder, {"newer.txt": "Leave is 11 days."}), prune=True)
    assert found(desk, "leave") == ["Leave is 11 days."]
