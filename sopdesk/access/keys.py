"""API keys. Only their SHA-256 is stored, which is enough for 256 random bits."""

import hashlib
import hmac
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import get_args

import sqlalchemy as sa
from pydantic import BaseModel, SecretStr

from sopdesk.access.callers import OPERATOR, Caller, Role, checked_groups, checked_name
from sopdesk.errors import InvalidInputError, NotAuthenticatedError, NotFoundError
from sopdesk.store.database import Database
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.tables import keys, users

_LIVE_KEYS = (
    sa.select(keys.c.id, keys.c.user, users.c.role, users.c.groups, keys.c.created_at)
    .join_from(keys, users)
    .where(keys.c.revoked_at.is_(None))
)


class KeyInfo(BaseModel, frozen=True):
    id: str
    user: str
    role: Role
    groups: list[str]
    created_at: datetime


class NewKey(KeyInfo, frozen=True):
    key: str


class Keys:
    def __init__(self, database: Database, admin_key: SecretStr | None) -> None:
        self._database = database
        self._admin_digest = _digest(admin_key.get_secret_value()) if admin_key else None

    def create(self, user: str, *, role: str | None = None, groups: Sequence[str] | None = None) -> NewKey:
        """A new user is a member with no groups. A role or groups, if given, apply to all of the user's keys."""
        checked_name("user", user)
        key_id = secrets.token_hex(4)
        key = f"sopdesk_{key_id}_{secrets.token_urlsafe(32)}"
        with self._database.writing() as connection:
            if connection.scalar(sa.select(users.c.name).where(users.c.name == user)) is None:
                connection.execute(users.insert().values(name=user, role="member", groups=[]))
            _set_rights(connection, user, role, groups)
            connection.execute(keys.insert().values(id=key_id, user=user, digest=_digest(key)))
            return NewKey(key=key, **connection.execute(_LIVE_KEYS.where(keys.c.id == key_id)).mappings().one())

    def update(self, user: str, *, role: str | None = None, groups: Sequence[str] | None = None) -> Page[KeyInfo]:
        """Change a user's role or groups without issuing a key. Returns the user's keys."""
        with self._database.writing() as connection:
            _set_rights(connection, checked_name("user", user), role, groups)
            theirs = connection.execute(_LIVE_KEYS.where(keys.c.user == user)).mappings().all()
            if not theirs:
                raise NotFoundError(f"The user '{user}' has no live key. `sopdesk key list` shows the users.")
            return Page(items=[KeyInfo(**row) for row in theirs])

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[KeyInfo]:
        with self._database.reading() as connection:
            rows = connection.execute(_LIVE_KEYS.order_by(keys.c.created_at)).mappings()
            return page_of([KeyInfo(**row) for row in rows], cursor, limit)

    def revoke(self, key_id: str) -> None:
        """`key_id` is the id that `list` shows, or the key itself."""
        chosen = ((keys.c.id == key_id) | (keys.c.digest == _digest(key_id))) & keys.c.revoked_at.is_(None)
        with self._database.writing() as connection:
            if not connection.execute(keys.update().where(chosen).values(revoked_at=datetime.now(UTC))).rowcount:
                raise NotFoundError("No live key has that id. `sopdesk key list` shows the ids.")

    def authenticate(self, key: str) -> Caller:
        digest = _digest(key)
        if self._admin_digest and hmac.compare_digest(digest, self._admin_digest):
            return OPERATOR
        with self._database.reading() as connection:
            row = connection.execute(_LIVE_KEYS.where(keys.c.digest == digest)).first()
        if row is None:
            raise NotAuthenticatedError("That key is unknown or was revoked. An admin can run: sopdesk key create USER")
        return Caller(row.user, row.role, tuple(row.groups))

    def has_admin(self) -> bool:
        with self._database.reading() as connection:
            return bool(self._admin_digest or connection.execute(_LIVE_KEYS.where(users.c.role == "admin")).first())


def _set_rights(connection: sa.Connection, user: str, role: str | None, groups: Sequence[str] | None) -> None:
    if role is not None and role not in get_args(Role):
        raise InvalidInputError(f"A role is admin, editor or member, not {role!r}.")
    if changes := ({"role": role} if role else {}) | ({} if groups is None else {"groups": checked_groups(groups)}):
        connection.execute(users.update().where(users.c.name == user).values(changes))


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
