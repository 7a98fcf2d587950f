import shutil

import pytest

from sopdesk import Upload
from sopdesk.errors import InvalidInputError
from tests.parsing.readers.pdf_pages import Pdf
from tests.support.documents import as_user, found, groups, statuses, stored, write
from tests.support.stores import on_every_store

FILES = {"leave.txt": "Leave is ten days.", "pay/bonus.txt": "The bonus is one month."}


@pytest.fixture
def hr(tmp_path):
    return write(tmp_path / "docs" / "hr", FILES)


@on_every_store
def test_only_changed_files_are_read_again(desk, hr):
    progress = []
    assert set(statuses(desk.ingest(hr, on_progress=progress.append)).values()) == {"added"}
    assert {(step.document, step.done, step.total) for step in progress} == {
        ("leave.txt", 0, 2),
        ("pay/bonus.txt", 1, 2),
    }
    write(hr, FILES | {"leave.txt": "Leave is twelve days."})
    assert statuses(desk.ingest(hr)) == {"leave.txt": "updated", "pay/bonus.txt": "unchanged"}
    assert found(desk, "leave") == ["Leave is twelve days."]


@on_every_store
def test_a_replacement_that_fails_midway_leaves_the_old_text(desk, hr, monkeypatch):
    desk.ingest(hr, effective_from="2020-01-01")
    write(hr, {"leave.txt": "Leave is twelve days."})

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sopdesk.store.chunks.insert_chunks", interrupt)
    with pytest.raises(KeyboardInterrupt):
        desk.ingest(hr, effective_from="2020-01-01")
    assert found(desk, "leave") == ["Leave is ten days."]


def test_two_folders_each_hold_a_policy_pdf_with_its_pages(desk, tmp_path):
    hr = write(
        tmp_path / "hr",
        {
            "policy.pdf": Pdf()
            .text("1. Scope")
            .text("All staff.", y=160)
            .page()
            .text("2. Leave")
            .text("Leave is paid.", y=160)
            .data()
        },
    )
    it = write(tmp_path / "it", {"policy.pdf": Pdf().text("Laptops are leased.").data()})
    desk.ingest(hr, prune=True)
    desk.ingest(it, prune=True)
    assert stored(desk) == ["policy.pdf", "policy.pdf"]
    [passage] = desk.search("paid", mode="keyword", rerank=False).passages
    assert (passage.document, passage.section, passage.page) == ("policy.pdf", "2. Leave", 2)
    assert found(desk, "laptops") == ["Laptops are leased."]


@on_every_store
def test_prune_removes_only_what_is_gone_from_the_folder_given(desk, hr, tmp_path):
    write(hr, {"pay/old.txt": "Old rule.", "payroll.txt": "Payday is Friday."})
    other = write(tmp_path / "it", {"vpn.txt": "Use the VPN."})
    desk.ingest([hr, other, Upload("memo.txt", b"A memo.")])
    for file in (hr / "pay/old.txt", hr / "payroll.txt", other / "vpn.txt"):
        file.unlink()
    assert desk.ingest(hr).counts["removed"] == 0
    assert desk.ingest(hr / "leave.txt", prune=True).counts["removed"] == 0
    assert statuses(desk.ingest(hr / "pay", prune=True)) == {"pay/bonus.txt": "unchanged", "pay/old.txt": "removed"}
    assert statuses(desk.ingest(hr, prune=True))["payroll.txt"] == "removed"
    assert stored(desk) == ["leave.txt", "memo.txt", "pay/bonus.txt", "vpn.txt"]
    assert found(desk, "payday") == []


def test_a_missing_or_empty_folder_prunes_nothing(desk, hr):
    desk.ingest(hr)
    shutil.rmtree(hr)
    assert "no such file or folder" in desk.ingest(hr, prune=True).failures[0].reason
    write(hr, {".DS_Store": "x", "notes.xyz": "x"})
    assert "holds no documents" in desk.ingest(hr, prune=True).failures[0].reason
    assert stored(desk) == list(FILES)


def test_a_file_subfolder_or_link_of_a_known_source_is_no_duplicate(desk, hr, tmp_path, monkeypatch):
    desk.ingest(hr)
    (tmp_path / "link").symlink_to(hr)
    monkeypatch.chdir(hr / "pay")
    for given in ("bonus.txt", ".", "../pay/", tmp_path / "link", [hr, hr / "pay"]):
        assert set(statuses(desk.ingest(given)).values()) == {"unchanged"}
    assert stored(desk) == list(FILES)


@pytest.mark.parametrize("source", [None, "hr"])
def test_the_parent_of_a_known_source_takes_its_documents_and_their_groups(desk, hr, source):
    desk.ingest(hr / "pay", groups="payroll", source=source)
    desk.ingest(hr / "leave.txt")
    assert set(statuses(desk.ingest(hr.parent, source=source, prune=True)).values()) == {"unchanged"}
    desk.ingest(write(hr, {"pay/new.txt": "A raise."}))
    assert groups(desk) == {"hr/leave.txt": [], "hr/pay/bonus.txt": ["payroll"], "hr/pay/new.txt": ["payroll"]}


def test_a_folder_whose_name_starts_like_anothers_is_its_own_source(desk, hr):
    desk.ingest(hr)
    desk.ingest(write(hr.with_name("hr2"), {"leave.txt": "Leave is five days."}), prune=True)
    assert stored(desk) == ["leave.txt", *FILES]


def test_a_named_source_inside_another_stays_its_own(desk, hr):
    desk.ingest(hr / "pay", source="pay")
    assert statuses(desk.ingest(hr, prune=True)) == {"leave.txt": "added", "bonus.txt": "unchanged"}


def test_a_named_source_follows_its_folder(desk, hr, tmp_path):
    desk.ingest(hr, groups="staff")
    desk.ingest(hr, source="hr")
    moved = hr.rename(tmp_path / "moved")
    assert statuses(desk.ingest(moved, source="hr", prune=True)) == dict.fromkeys(FILES, "unchanged")
    desk.ingest(write(moved, {"new.txt": "A new rule."}))
    assert {(d.source, *d.groups) for d in desk.documents.list().items} == {("hr", "staff")}


def test_bad_sources_and_inputs_are_refused(desk, hr, tmp_path):
    for inputs, options, message in [
        ([hr, hr / "pay"], {"source": "hr"}, "one folder"),
        (hr, {"source": "uploads"}, "reserved"),
        (hr, {"source": ""}, "cannot name a source"),
        (hr, {"groups": "hr,it"}, "cannot name a group"),
        (hr, {"effective_from": "1/1/2026"}, "YYYY-MM-DD"),
        ("", {}, "not a path"),
        ([b"bytes"], {}, "Cannot ingest a bytes"),
    ]:
        with pytest.raises(InvalidInputError, match=message):
            desk.ingest(inputs, **options)
    assert stored(desk) == []


def test_groups_apply_to_unchanged_files_and_are_only_lifted_when_asked(desk, hr):
    outsider = as_user(desk, "ann")
    desk.ingest(hr)
    assert found(outsider, "bonus")
    assert statuses(desk.ingest(hr / "pay", groups="payroll")) == {"pay/bonus.txt": "updated"}
    desk.ingest(write(hr, {"pay/bonus.txt": "The bonus is two months.", "pay/new.txt": "A new bonus."}))
    assert found(outsider, "bonus") == []
    assert len(found(as_user(desk, "bo", groups=["payroll"]), "bonus")) == 2
    desk.ingest(hr, groups=[])
    assert len(found(outsider, "bonus")) == 2


@on_every_store
def test_a_narrowed_file_stays_narrowed_when_it_is_renamed_or_unreadable(desk, hr):
    desk.ingest(hr)
    write(hr, {"leave.txt": ""})
    assert desk.ingest(hr / "leave.txt", groups="hr").failures
    desk.ingest(hr / "pay/bonus.txt", groups="payroll")
    (hr / "pay/bonus.txt").rename(hr / "bonus.txt")
    report = desk.ingest(hr, prune=True)
    assert groups(desk) == {"bonus.txt": ["payroll"], "leave.txt": ["hr"]}
    assert report.files[0].warnings == ["It was pay/bonus.txt before."]
    shutil.copy(hr / "bonus.txt", hr / "a copy.txt")
    assert "only payroll" in desk.ingest(hr).files[0].warnings[0]


def test_litter_is_passed_over_and_other_types_are_named(desk, hr, monkeypatch):
    litter = ["~$leave.docx", ".~lock.a.odt#", "Thumbs.db", "desktop.ini", "._leave.txt", "~WRL01.tmp", "leave.txt~"]
    write(hr, dict.fromkeys([*litter, "__MACOSX/a.txt", ".git/a.txt", "video.mp4"], "Some words."))
    assert statuses(desk.ingest(hr)) == dict.fromkeys(FILES, "added") | {"video.mp4": "skipped"}
    monkeypatch.chdir(hr)
    assert desk.ingest(litter).counts["skipped"] == len(litter)


def test_uploads_are_named_safely_and_replace_their_namesake(desk):
    uploads = [Upload("../..\\a.txt", b"One."), Upload("a.txt", b"Twin."), Upload("", b"x"), Upload("~$a.docx", b"x")]
    assert [file.status for file in desk.ingest(uploads).files] == ["added", "failed", "failed", "skipped"]
    assert statuses(desk.ingest(Upload("a.txt", b"Two."))) == {"a.txt": "updated"}
    assert desk.documents.get("a.txt").text == "Two."
