"""Browsers that signed in with a key. Revoking the key, or changing SOPDESK_ADMIN_KEY, signs them out."""

import secrets
from datetime import UTC, datetime, timedelta

from sopdesk.access import keys
from sopdesk.access.callers import OPERATOR, Caller
from sopdesk.access.keys import digest_of
from sopdesk.errors import NotAuthenticatedError
from sopdesk.store.database import Database
from sopdesk.store.tables import key_sessions

SESSION, LINK = "key.", "link."  # each token starts with its kind


class KeySessions:
    def __init__(self, database: Database, admin_key: str | None) -> None:
        self._database, self._admin_key = database, admin_key

    def start(self, key: str, kind: str, hours: float) -> str:
        return self._insert(
            None if keys.is_same(key, self._admin_key) else keys.live_key(self._database, key).id, kind, hours
        )

    def start_from_link(self, token: str, hours: float) -> str:
        if not token.startswith(LINK):
            raise NotAuthenticatedError("That is not a sign-in link.")
        return self._insert(self._key_id(token), SESSION, hours)

    def caller_of(self, token: str) -> Caller:
        key_id = self._key_id(token)
        return OPERATOR if key_id is None else keys.holder_by_id(self._database, key_id)

    def end(self, token: str) -> None:
        with self._database.writing() as connection:
            connection.execute(key_sessions.delete().where(key_sessions.c.digest == digest_of(token)))

    def _insert(self, key_id: str | None, kind: str, hours: float) -> str:
        token, now = kind + secrets.token_urlsafe(32), datetime.now(UTC)
        row = {"digest": digest_of(token), "key_id": key_id, "proof": None if key_id else self._proof(token)}
        with self._database.writing() as connection:
            connection.execute(key_sessions.delete().where(key_sessions.c.expires_at < now))
            connection.execute(key_sessions.insert(), row | {"expires_at": now + timedelta(hours=hours)})
        return token

    def _key_id(self, token: str) -> str | None:
        """None for SOPDESK_ADMIN_KEY."""
        live = (key_sessions.c.digest == digest_of(token)) & (key_sessions.c.expires_at > datetime.now(UTC))
        with self._database.reading() as connection:
            row = connection.execute(key_sessions.select().where(live)).first()
        if row is None or not (row.key_id or (self._admin_key and row.proof == self._proof(token))):
            raise NotAuthenticatedError("Your session has ended. Sign in again.")
        key_id: str | None = row.key_id
        return key_id

    def _proof(self, token: str) -> str:
        """With the token, which is not stored, so that the database does not help to guess a weak key."""
        return digest_of(f"{token} {self._admin_key}")
