import pytest

from sopdesk import Upload
from sopdesk.errors import ForbiddenError, NotFoundError
from tests.support.documents import as_user, found, stored
from tests.support.stores import on_every_store

pytestmark = on_every_store


def rights(user, name):
    try:
        user.glossary.set("pto", "leave", name)
    except ForbiddenError:
        return "read"
    except NotFoundError:
        return "none"
    return "edit"


@pytest.mark.parametrize(
    ("access", "expected"),
    [
        ("private", "edit edit none none none none"),
        ("group-read", "edit edit read read none none"),
        ("group-edit", "edit edit edit read none none"),
        ("open", "edit edit edit read edit read"),
    ],
)
def test_who_may_read_and_edit(desk, access, expected):
    owner = as_user(desk, "owner", "editor")
    owner.knowledge_bases.create("kb", access=access, groups=["hr"] if "group" in access else [])
    others = [
        as_user(desk, f"{role}-{group}", role, [group]) for group in ("hr", "it") for role in ("editor", "member")
    ]
    assert [rights(user, "kb") for user in [as_user(desk, "boss", "admin"), owner, *others]] == expected.split()
    for other in others:
        for act in (other.knowledge_bases.delete, other.knowledge_bases.update, other.knowledge_bases.reindex):
            with pytest.raises((ForbiddenError, NotFoundError)):
                act("kb")


def test_a_forbidden_knowledge_base_looks_like_a_missing_one(desk):
    member = as_user(desk, "ann")
    with pytest.raises(NotFoundError) as missing:
        member.search("leave", knowledge_bases="board")
    desk.ingest(Upload("a.txt", b"Directors get leave."), knowledge_base="board")
    with pytest.raises(NotFoundError) as forbidden:
        member.search("leave", knowledge_bases="board")
    assert str(forbidden.value) == str(missing.value)
    assert found(member, "leave") == stored(member) == []


def test_a_member_changes_nothing(desk):
    member = as_user(desk, "ann")
    with pytest.raises(ForbiddenError, match="not change it"):
        member.ingest(Upload("a.txt", b"Leave is endless."))
    with pytest.raises(ForbiddenError, match="create a knowledge base"):
        member.knowledge_bases.create("mine")


def test_an_editor_cannot_see_replace_widen_or_delete_another_groups_document(desk):
    [file] = desk.ingest(Upload("pay.txt", b"Directors get a bonus."), groups="board").files
    editor = as_user(desk, "ed", "editor", ["hr"])
    assert (stored(editor), editor.knowledge_bases.get("default").documents) == ([], 0)
    assert editor.ingest(Upload("pay.txt", b"Replaced."), groups=[]).failures
    for act in (editor.documents.get, editor.documents.delete):
        with pytest.raises(NotFoundError):
            act(file.document_id)
    document = desk.documents.get("pay.txt")
    assert (document.text, document.groups) == ("Directors get a bonus.", ["board"])
