import hashlib

import pytest

from sopdesk.errors import ForbiddenError, InvalidInputError, NotAuthenticatedError, NotFoundError
from tests.support.stores import on_every_store

pytestmark = on_every_store


def test_only_a_keys_hash_is_stored(desk, tmp_path):
    key = desk.keys.create("王小明").key
    desk.upkeep.backup(tmp_path / "backup")
    on_disk = (tmp_path / "backup").read_bytes()
    assert key[-30:].encode() not in on_disk
    assert hashlib.sha256(key.encode()).hexdigest().encode() in on_disk
    assert key not in desk.keys.list().model_dump_json()


def test_a_key_is_revoked_by_its_id_or_by_itself(desk):
    first, second, kept = (desk.keys.create("ann") for _ in range(3))
    desk.keys.revoke(first.id)
    desk.keys.revoke(second.key)
    for key in (first.key, second.key, "", kept.key[:-1]):
        with pytest.raises(NotAuthenticatedError):
            desk.with_key(key)
    assert desk.with_key(kept.key).caller.name == "ann"
    with pytest.raises(NotFoundError):
        desk.keys.revoke(first.id)


def test_rights_belong_to_the_user_and_change_only_when_given(desk):
    first = desk.keys.create("ann", role="editor", groups=["hr"])
    assert (desk.keys.create("ann").role, desk.keys.create("bo").role) == ("editor", "member")
    assert desk.users.update("ann", groups=[]).groups == []
    caller = desk.with_key(first.key).caller
    assert (caller.role, caller.groups) == ("editor", ())
    with pytest.raises(NotFoundError):
        desk.users.update("nobody", role="admin")


def test_only_an_admin_manages_keys(make_desk):
    desk = make_desk(admin_key="sixteen-characters")
    editor = desk.with_key("sixteen-characters").keys.create("ann", role="editor")
    with pytest.raises(ForbiddenError):
        desk.with_key(editor.key).keys.list()


def test_bad_names_and_roles_create_nothing(desk):
    for user, options in [("", {}), ("(operator)", {}), ("a\n", {}), ("a", {"role": "boss"}), ("a", {"groups": ["*"]})]:
        with pytest.raises(InvalidInputError):
            desk.keys.create(user, **options)
    assert desk.keys.list().items == []
