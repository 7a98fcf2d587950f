"""What people do to their files between one ingest and the next."""

import pytest

from sopdesk import Upload
from sopdesk.errors import InvalidInputError
from tests.support.documents import found, groups, statuses, stored, write


def leave(days):
    return f"Leave is {days} days."


def days(desk, *on):
    return [sorted(int(text.split()[2]) for text in found(desk, "leave", as_of=day)) for day in on]


def warning(report):
    return " ".join(text for file in report.files for text in file.warnings)


@pytest.fixture
def folder(desk, tmp_path):
    desk.ingest(write(tmp_path / "rules", {"leave.txt": leave(7), "pay.txt": "Payday is Friday."}))
    return tmp_path / "rules"


def test_a_renamed_file_keeps_its_editions_and_its_expiry(desk, folder):
    desk.ingest(write(folder, {"leave.txt": leave(14)}), effective_from="2090-01-01")
    desk.documents.expire("pay.txt", on="2020-01-01")
    (folder / "old").mkdir()
    (folder / "leave.txt").rename(folder / "請假.txt")
    (folder / "pay.txt").rename(folder / "old" / "pay.txt")
    desk.ingest(folder, prune=True)
    assert (stored(desk), days(desk, None, "2090-01-01"), found(desk, "payday")) == (
        ["old/pay.txt", "請假.txt"],
        [[7], [14]],
        [],
    )


def test_a_renamed_folder_stays_narrowed_for_later_files(desk, folder):
    desk.ingest(write(folder / "hr", {"z.txt": "Bands."}), groups="hr")
    write((folder / "hr").rename(folder / "people"), {"a.txt": "Bonuses."})
    desk.ingest(folder, prune=True)
    desk.ingest(write(folder, {"people/b.txt": "Raises."}))
    assert [name for name, its in groups(desk).items() if its == ["hr"]] == [
        "people/a.txt",
        "people/b.txt",
        "people/z.txt",
    ]


def test_a_date_applies_only_to_the_files_of_a_folder_that_changed(desk, folder):
    desk.ingest(write(folder, {"leave.txt": leave(14)}), effective_from="2090-07-01")
    report = desk.ingest(write(folder, {"pay.txt": "Payday is Monday."}), effective_from="2090-01-01")
    assert (statuses(report)["leave.txt"], days(desk, "2090-02-01")) == ("unchanged", [[7]])


def test_a_forgotten_date_can_be_given_afterwards(desk, folder):
    assert "doc edit --edition 1" in warning(desk.ingest(folder / "leave.txt", effective_from="2090-01-01"))
    desk.ingest(write(folder, {"leave.txt": leave(14)}))
    desk.ingest(folder / "leave.txt", effective_from="2090-01-01")
    assert days(desk, None, "2090-01-01") == [[7], [14]]
    desk.documents.redate("leave.txt", 2, "2080-01-01")
    assert days(desk, "2079-12-31", "2080-01-01") == [[7], [14]]
    assert "correct that one" in warning(desk.ingest(write(folder, {"leave.txt": leave(15)})))
    with pytest.raises(InvalidInputError, match="1911"):
        desk.ingest(folder, effective_from="0116-01-01")


def test_a_successor_can_be_corrected_postponed_and_withdrawn(desk, folder):
    desk.ingest(Upload("new.txt", leave(14).encode()), effective_from="2090-01-01", supersedes="leave.txt")
    desk.ingest(corrected := Upload("new.txt", leave(15).encode()), supersedes="leave.txt")
    assert days(desk, None, "2090-01-01") == [[7], [15]]
    desk.ingest(corrected, effective_from="2090-03-01")
    assert days(desk, "2090-02-01", "2090-03-01") == [[7], [15]]
    desk.documents.delete("new.txt")
    assert days(desk, "2090-03-01") == [[7]]


def test_a_successor_gets_its_own_dates_back_and_keeps_its_past(desk, folder):
    desk.ingest([Upload("handbook.txt", leave(14).encode()), Upload("memo.txt", leave(3).encode())])
    desk.documents.supersede("leave.txt", "handbook.txt", on="2090-01-01")
    desk.documents.reinstate("leave.txt")
    assert days(desk, "2020-01-01") == [[3, 7, 14]]
    desk.documents.supersede("leave.txt", "handbook.txt", on="2020-01-01")
    desk.documents.supersede("memo.txt", "handbook.txt", on="2090-01-01")
    assert days(desk, None, "2090-01-01") == [[3, 14], [14]]


def test_a_revision_that_comes_by_another_route_is_pointed_out_and_stays_narrowed(desk, folder):
    desk.documents.set_groups("leave.txt", ["hr"])
    assert "sopdesk doc supersede" in warning(desk.ingest(Upload("leave.txt", leave(14).encode())))
    assert [each.groups for each in desk.documents.list().items if each.document == "leave.txt"] == [["hr"], ["hr"]]


def test_superseding_does_not_bring_back_what_has_expired(desk, folder):
    desk.documents.expire("leave.txt", on="2020-01-01")
    desk.ingest(Upload("new.txt", leave(14).encode()), effective_from="2090-01-01", supersedes="leave.txt")
    assert days(desk, None, "2090-01-01") == [[], [14]]


def test_identical_files_and_old_copies_do_not_confuse_a_rename(desk, folder):
    desk.ingest(write(folder, {"x/a/memo.txt": "A memo.", "x/b/memo.txt": "A memo.", "leave.txt": leave(14)}))
    desk.documents.set_groups("x/b/memo.txt", ["hr"])
    (folder / "x").rename(folder / "y")
    (folder / "leave.txt").rename(folder / "now.txt")
    desk.ingest(write(folder, {"before.txt": leave(7)}), prune=True)
    assert (groups(desk)["y/a/memo.txt"], groups(desk)["y/b/memo.txt"]) == ([], ["hr"])
    assert len(desk.documents.get("now.txt").editions) == 2


def test_an_uploaded_revision_never_gets_more_readers_than_what_it_revises(desk):
    def upload(name, **options):
        [outcome] = desk.ingest(Upload(name, f"The bonus in {name} {options}.".encode()), **options).files
        return outcome

    for name, readers in {"pay.md": "hr", "pay.txt": [], "board/c.txt": "board", "interns/c.txt": "interns"}.items():
        upload(name, groups=readers)
    assert "more readers than pay.md" in upload("pay.txt", supersedes="pay.md").reason
    assert "different readers" in upload("c.txt").reason
    assert desk.documents.get(upload("HR/pay.md").document_id).groups == ["hr"]
