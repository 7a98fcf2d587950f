"""Access widens only when someone asks for it, and nobody is locked out unwarned."""

import pytest

from sopdesk import Upload
from sopdesk.cautions import heeding
from sopdesk.errors import ConflictError, ForbiddenError, NeedsConfirmationError
from tests.support.documents import as_user, found, groups, statuses, write
from tests.support.http import DOCUMENTS, bearer, problem, served
from tests.support.stores import on_every_store

PAY = Upload("pay.txt", b"The bonus is two months of pay.")
RULES = "".join(f"Rule {n}: a director of grade {n} gets a bonus of {n} months.\n\n" for n in range(1, 9))


def asked(change):
    """What a person is asked before this change, which is then not made."""
    with pytest.raises(NeedsConfirmationError) as question, heeding(asks_first=True):
        change()
    return " ".join(question.value.warnings)


@on_every_store
def test_new_readers_of_an_unchanged_file_are_reported_and_audited(desk):
    desk.ingest(PAY, groups="hr")
    assert "This lets staff read: pay.txt" in asked(lambda: desk.ingest(PAY, groups="staff"))
    assert groups(desk) == {"pay.txt": ["hr"]}

    [file] = desk.ingest(PAY, groups="staff").files
    assert (file.status, file.warnings) == ("updated", ["Its readers changed from hr to staff."])
    [entry] = desk.audit_log.list(action="document.groups").items
    assert (entry.details["before"], entry.details["groups"]) == (["hr"], ["staff"])
    assert statuses(desk.ingest(PAY, groups="staff")) == statuses(desk.ingest(PAY)) == {"pay.txt": "unchanged"}


def test_an_upload_that_cannot_be_read_narrows_but_never_widens(desk):
    desk.ingest(PAY, groups=["hr", "board"])
    desk.ingest(Upload("pay.txt", b""), groups="staff")
    assert groups(desk) == {"pay.txt": ["board", "hr"]}
    [file] = desk.ingest(Upload("pay.txt", b""), groups="hr").files
    assert (file.status, file.warnings) == ("failed", ["Its readers changed from board, hr to hr."])


@on_every_store
@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("pay.md", "pay.md", RULES),
        ("pay.md", "pay.md", "Nobody gets a bonus now."),
        ("pay 2026 v1.md", "Pay 2027 (final).txt", "Nobody gets a bonus now."),
        ("115年薪資辦法.md", "116年度薪资办法修订版.md", "今年沒有獎金。"),
        ("pay.md", "rewards.md", RULES.replace("of 8 months", "of 9 months")),
    ],
    ids=["same", "changed", "year-in-name", "roc-year", "renamed-and-changed"],
)
def test_what_looks_like_a_new_edition_stays_limited(desk, tmp_path, old, new, text):
    desk.ingest(write(tmp_path / "Policies 2026", {old: RULES}), groups="hr")
    report = desk.ingest(write(tmp_path / "Policies 2027", {new: text, "canteen.md": "Lunch is at noon."}))
    warnings = {file.document: " ".join(file.warnings) for file in report.files}
    assert "doc supersede" in warnings[new] and "--no-groups" in warnings[new] and not warnings["canteen.md"]
    staff = as_user(desk, "amy")
    assert [each.document for each in staff.documents.list().items] == ["canteen.md"]


def test_an_upload_does_not_tell_its_sender_what_a_closed_document_says(desk):
    desk.ingest(PAY, groups="board")
    [file] = as_user(desk, "eve", "editor").ingest(Upload("guess.txt", PAY.data)).files
    assert (file.status, file.warnings) == ("added", [])


def test_a_second_key_says_what_it_does_to_its_users_groups(desk):
    desk.keys.create("amy", groups=["hr"])
    assert "from member (hr) to member (staff)" in asked(lambda: desk.keys.create("amy", groups=["staff"]))
    assert len(desk.keys.list().items) == 1
    assert desk.keys.create("amy").warnings == desk.keys.create("amy", groups=["hr"]).warnings == []
    assert "all their keys change" in desk.keys.create("amy", groups=["staff"]).warnings[0]


def test_an_editor_is_warned_before_a_mistyped_group_locks_them_out(desk):
    editor = as_user(desk, "eve", "editor", ["hr"])
    editor.ingest(PAY)
    for change in (
        lambda: editor.documents.set_groups("pay.txt", ["HR"]),
        lambda: editor.ingest(PAY, groups="HR"),
        lambda: editor.jobs.ingest([PAY], groups=["HR"]),
    ):
        question = asked(change)
        assert "no group 'HR', but there is 'hr'" in question and "in none of its groups" in question
    assert found(editor, "bonus")
    assert len(editor.documents.set_groups("pay.txt", ["HR"]).warnings) == 2


def test_editors_are_offered_the_groups_that_have_members(desk):
    desk.ingest(PAY, groups="merger-team")
    member = as_user(desk, "amy", groups=["台北"])
    assert as_user(desk, "eve", "editor", ["hr"]).groups() == ["hr", "台北"]
    assert desk.groups() == ["hr", "merger-team", "台北"]
    with pytest.raises(ForbiddenError):
        member.groups()


@on_every_store
def test_the_last_admin_stays(desk):
    key = desk.keys.create("ann", role="admin")
    ann = desk.with_key(key.key)
    for change in (
        lambda: ann.users.update("ann", role="member"),
        lambda: ann.users.delete("ann"),
        lambda: ann.keys.revoke(key.id),
        lambda: ann.keys.create("ann", role="editor"),
    ):
        with pytest.raises(ConflictError, match="leave no admin"):
            change()
    assert "No admin is left" in asked(lambda: desk.users.delete("ann"))
    desk.keys.create("bob", role="admin")
    assert "your own admin rights" in asked(lambda: ann.users.update("ann", role="member"))
    assert ann.users.update("ann", role="member").warnings


def test_over_http_a_person_is_asked_and_a_script_is_told(desk):
    admins = [desk.keys.create(name, role="admin") for name in ("ann", "bob")]
    document = desk.ingest(PAY, groups="hr").files[0].document_id
    with served(desk, admins[0].key) as http:
        reply = http.put(f"{DOCUMENTS}/{document}/groups", json={"groups": []}, headers={"Sopdesk-Confirm": "ask"})
        assert "Nothing was changed" in problem(reply, 409)
        assert (reply.json()["code"], groups(desk)) == ("needs_confirmation", {"pay.txt": ["hr"]})
        assert reply.json()["warnings"] == ["This lets everyone read: pay.txt."]

        reply = http.post(DOCUMENTS, files={"file": (PAY.name, PAY.data)}, data={"group": "staff"})
        assert reply.json()["files"][0]["warnings"] == ["Its readers changed from hr to staff."]
        reply = http.delete(f"/v1/keys/{admins[1].id}", headers=bearer(admins[1].key))
        assert reply.status_code == 204 and "your own admin rights" in reply.headers["Sopdesk-Warning"]


def test_a_new_edition_stays_limited_by_whichever_way_it_comes(desk, tmp_path):
    desk.ingest(Upload("Policies 2026/pay 2026.md", RULES.encode()), groups="hr")
    desk.ingest(write(tmp_path / "Policies 2027", {"pay 2027.md": "No bonus."}))
    desk.ingest(Upload("pay 2028.md", b"A small bonus."))
    assert [*groups(desk).values()] == [["hr"]] * 3


def test_a_name_that_unrelated_teams_use_limits_nothing(desk, tmp_path):
    for team in ("hr", "finance"):
        desk.ingest(write(tmp_path / team, {"faq.md": f"Ask the {team} team."}), groups=team)
    [file] = desk.ingest(write(tmp_path / "public", {"faq.md": "Lunch is at noon."})).files
    assert (file.status, file.warnings) == ("added", [])


def test_moving_a_file_to_another_groups_folder_is_asked_about(desk, tmp_path):
    folder = write(tmp_path / "docs", {"hr/pay.txt": PAY.data, "staff/menu.txt": "Rice."})
    desk.ingest(folder)
    for group in ("hr", "staff"):
        desk.ingest(folder / group, groups=group)
    (folder / "hr/pay.txt").rename(folder / "staff/pay.txt")
    assert "This lets staff read" in asked(lambda: desk.ingest(folder))
