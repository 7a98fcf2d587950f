import pytest

from sopdesk import Upload
from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError
from tests.support.documents import as_user, found, stored, write
from tests.support.stores import on_every_store

pytestmark = on_every_store


def test_a_knowledge_base_starts_private_and_keeps_what_an_update_leaves_out(desk):
    bases = desk.knowledge_bases
    assert bases.create("人資", description="Rules").access == "private"
    bases.update("人資", access="group-read", groups=["hr"])
    base = bases.update("人資", access="group-edit")
    assert (base.description, base.groups) == ("Rules", ["hr"])
    assert bases.update("人資", access="open").groups == []


def test_bad_changes_say_what_to_do(desk):
    bases = desk.knowledge_bases
    bases.create("hr")
    for act, error, message in [
        (lambda: bases.create("hr"), ConflictError, "taken"),
        (lambda: bases.create("../x"), InvalidInputError, "cannot name"),
        (lambda: bases.update("hr", groups=["hr"]), InvalidInputError, "Set the access to group-read"),
        (lambda: bases.update("hr", access="group-read"), InvalidInputError, "at least one group"),
        (lambda: bases.update("default", access="private"), ConflictError, "always open"),
        (lambda: bases.delete("default"), ConflictError, "always exists"),
        (lambda: bases.get("typo"), NotFoundError, "Choose from: default, hr"),
        (lambda: bases.list(cursor="x"), InvalidInputError, "cursor"),
        (lambda: bases.list(limit=0), InvalidInputError, "limit"),
        (lambda: desk.glossary.set("!", "leave"), InvalidInputError, "words"),
    ]:
        with pytest.raises(error, match=message):
            act()


def test_deleting_a_knowledge_base_leaves_none_of_its_text(desk):
    desk.ingest(Upload("a.txt", b"Leave in Zanzibar."), knowledge_base="old")
    assert found(desk, "leave")
    desk.knowledge_bases.delete("old")
    desk.knowledge_bases.create("old")
    assert found(desk, "leave") == stored(desk) == []
    desk.close()
    assert not any(b"Zanzibar" in file.read_bytes() for file in desk.settings.home.glob("sopdesk.db*"))


def test_documents_are_paged_and_a_shared_path_needs_an_id(desk, tmp_path):
    desk.ingest([write(tmp_path / name, {"policy.txt": f"The {name} rule."}) for name in ("hr", "it", "ops")])
    first = desk.documents.list(limit=2)
    last = desk.documents.list(limit=2, cursor=first.next_cursor)
    assert (len({document.document_id for document in first.items + last.items}), last.next_cursor) == (3, None)
    with pytest.raises(ConflictError, match=last.items[0].document_id):
        desk.documents.delete("policy.txt")
    assert {document.source for document in as_user(desk, "ann").documents.list().items} == {"hr", "it", "ops"}
    desk.documents.delete(last.items[0].document_id)
    assert len(stored(desk)) == 2
    assert len(list(tmp_path.glob("*/policy.txt"))) == 3


def test_a_glossary_term_is_searched_until_it_is_removed(desk):
    desk.ingest(Upload("a.txt", b"A sabbatical lasts a month."))
    desk.glossary.set("big snooze", "sabbatical")
    assert found(desk, "big snooze") == ["A sabbatical lasts a month."]
    desk.glossary.remove("big snooze")
    assert found(desk, "big snooze") == desk.glossary.list().items == []
