"""API keys. Only their SHA-256 is stored, which is enough for 256 random bits."""

import hashlib
import hmac
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller, Role, checked_name
from sopdesk.access.last_admin import changing_rights
from sopdesk.access.users import User, load, set_rights
from sopdesk.cautions import Warned, caution, listed
from sopdesk.errors import NotAuthenticatedError, NotFoundError
from sopdesk.settings import Settings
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


class NewKey(Warned, KeyInfo, frozen=True):
    key: str


@dataclass(frozen=True)
class Keys:
    _database: Database
    _settings: Settings
    _caller: Caller

    def __post_init__(self) -> None:
        rules.require_admin(self._caller, "manage keys")

    def create(self, user: str, *, role: str | None = None, groups: Sequence[str] | None = None) -> NewKey:
        """A new user is a member with no groups. A role or groups, if given, apply to all of the user's keys."""
        checked_name("user", user)
        key_id = secrets.token_hex(4)
        key = f"sopdesk_{key_id}_{secrets.token_urlsafe(32)}"
        with changing_rights(self._database, self._settings, self._caller) as (connection, warnings):
            if (before := load(connection, user)) is None:
                connection.execute(users.insert().values(name=user, role="member", groups=[]))
            warnings += set_rights(connection, self._caller, user, role, groups)
            connection.execute(keys.insert().values(id=key_id, user=user, digest=digest_of(key)))
            audit.record(connection, self._caller, "key.create", user, id=key_id)
            created = NewKey(key=key, **connection.execute(_LIVE_KEYS.where(keys.c.id == key_id)).mappings().one())
            if before and (before.role, before.groups) != (created.role, created.groups):
                change = f"from {_rights(before)} to {_rights(created)}"
                warnings += caution(f"{user} exists, and the rights of all their keys change {change}.")
        return created.with_warnings(warnings)

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[KeyInfo]:
        with self._database.reading() as connection:
            rows = connection.execute(_LIVE_KEYS.order_by(keys.c.created_at)).mappings()
            return page_of([KeyInfo(**row) for row in rows], cursor, limit)

    def revoke(self, key_id: str) -> None:
        """`key_id` is the id that `list` shows, or the key itself."""
        chosen = (keys.c.id == key_id) | (keys.c.digest == digest_of(key_id))
        with changing_rights(self._database, self._settings, self._caller) as (connection, _):
            if (live := connection.execute(_LIVE_KEYS.where(chosen)).first()) is None:
                raise NotFoundError("No live key has that id. `sopdesk key list` shows the ids.")
            connection.execute(keys.update().where(keys.c.id == live.id).values(revoked_at=datetime.now(UTC)))
            audit.record(connection, self._caller, "key.revoke", live.user, id=live.id)

    def has_admin(self) -> bool:
        with self._database.reading() as connection:
            return connection.execute(_LIVE_KEYS.where(users.c.role == "admin")).first() is not None


def _rights(holder: User | KeyInfo) -> str:
    return f"{holder.role} ({listed(holder.groups) or 'no groups'})"


def holder_of(database: Database, key: str) -> Caller:
    return _holder(live_key(database, key))


def holder_by_id(database: Database, key_id: str) -> Caller:
    return _holder(_live(database, keys.c.id == key_id))


def live_key(database: Database, key: str) -> KeyInfo:
    return _live(database, keys.c.digest == digest_of(key))


def _live(database: Database, where: sa.ColumnElement[bool]) -> KeyInfo:
    with database.reading() as connection:
        row = connection.execute(_LIVE_KEYS.where(where)).mappings().first()
    if row is None:
        raise NotAuthenticatedError("That key is unknown or was revoked. An admin can run: sopdesk key create USER")
    return KeyInfo(**row)


def _holder(key: KeyInfo) -> Caller:
    return Caller(key.user, key.role, tuple(key.groups))


def is_same(given: str, configured: str | None) -> bool:
    """In constant time. Nothing matches a key that is not set."""
    return hmac.compare_digest(digest_of(given), digest_of(configured)) if configured else False


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
