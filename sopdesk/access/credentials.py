"""Secrets for models and tools. Each is encrypted, or names an environment variable, and none is ever shown."""

import base64
import hashlib
import os
import re
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import BaseModel, SecretStr

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller, checked_name
from sopdesk.errors import ConfigurationError, ConflictError, InvalidInputError, NotFoundError
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.tables import credentials, named_models

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

REFERENCE = "credential:"
KEY_FILE = "secret.key"
_LONGEST_SECRET = 16_384


class CredentialInfo(BaseModel, frozen=True):
    name: str
    variable: str | None  # null: it is stored encrypted
    created_at: datetime


@dataclass(frozen=True)
class Vault:
    """For the code that uses a secret. No route or command reaches it."""

    _database: Database
    _settings: Settings

    def resolve(self, given: SecretStr | None) -> SecretStr | None:
        """A setting's own value, or the stored one if it reads `credential:NAME`."""
        if given is None or not given.get_secret_value().startswith(REFERENCE):
            return given
        return self.reveal(given.get_secret_value().removeprefix(REFERENCE))

    def reveal(self, name: str) -> SecretStr:
        with self._database.reading() as connection:
            row = connection.execute(credentials.select().where(credentials.c.name == name)).first()
        store_it = f"sopdesk credential set {name}"
        if row is None:
            raise ConfigurationError(f"There is no credential named '{name}'. Run: {store_it}")
        if row.variable:
            if not os.environ.get(row.variable):
                raise ConfigurationError(f"The credential '{name}' is read from {row.variable}, which is not set.")
            return SecretStr(os.environ[row.variable])
        return SecretStr(self.unseal(row.ciphertext, f"credential '{name}'", store_it))

    def seal(self, secret: str) -> str:
        """Call this under the write lock, so that two processes never both make a key."""
        file = self._settings.home / KEY_FILE
        if not self._settings.secret_key:
            if self._settings.database_url:
                raise ConfigurationError("Replicas need one key to encrypt with. Set SOPDESK_SECRET_KEY on each.")
            if not file.exists() or not file.stat().st_size:
                with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "w") as new:
                    new.write(secrets.token_urlsafe(32))
                    new.flush()
                    os.fsync(new.fileno())
        return _cipher(self._settings).encrypt(secret.encode()).decode()

    def unseal(self, ciphertext: str, what: str, store_it: str) -> str:
        from cryptography.fernet import InvalidToken

        try:
            return _cipher(self._settings).decrypt(ciphertext).decode()
        except (InvalidToken, FileNotFoundError):
            raise ConfigurationError(
                f"The {what} was encrypted with a key that is not here. Set SOPDESK_SECRET_KEY to that key, "
                f"which is in the original data folder's {KEY_FILE}, or run: {store_it}"
            ) from None


@dataclass(frozen=True)
class Credentials:
    _database: Database
    _settings: Settings
    _caller: Caller

    def __post_init__(self) -> None:
        rules.require_admin(self._caller, "manage credentials")

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[CredentialInfo]:
        with self._database.reading() as connection:
            rows = connection.execute(credentials.select().order_by(credentials.c.name)).mappings()
            return page_of([CredentialInfo(**row) for row in rows], cursor, limit)

    def set(self, name: str, *, value: str | None = None, variable: str | None = None) -> CredentialInfo:
        """Store `value` encrypted, or read the secret from the environment `variable` at each use."""
        checked_name("credential", name)
        if (value is None) == (variable is None):
            raise InvalidInputError("Give either a value or the name of an environment variable.")
        if variable is not None and not re.fullmatch(r"(?!SOPDESK_)[A-Z_][A-Z0-9_]{0,127}", variable):
            raise InvalidInputError("Name a variable in capitals, digits and _ that is not one of sopdesk's settings.")
        with self._database.writing() as connection:
            ciphertext = None if value is None else self._encrypted(value.strip())
            connection.execute(credentials.delete().where(credentials.c.name == name))
            stored = credentials.insert().values(name=name, ciphertext=ciphertext, variable=variable)
            audit.record(connection, self._caller, "credential.set", name, variable=variable)
            return CredentialInfo(**connection.execute(stored.returning(credentials)).mappings().one())

    def delete(self, name: str) -> None:
        with self._database.writing() as connection:
            if users := [
                row.name for row in connection.execute(named_models.select()) if row.spec["credential"] == name
            ]:
                raise ConflictError(f"The credential '{name}' is the key of: {', '.join(users)}. Change them first.")
            if not connection.execute(credentials.delete().where(credentials.c.name == name)).rowcount:
                raise NotFoundError(f"There is no credential named {name[:80]!r}. See: sopdesk credential list")
            audit.record(connection, self._caller, "credential.delete", name)

    def _encrypted(self, value: str) -> str:
        if not 0 < len(value) <= _LONGEST_SECRET or not value.replace("\n", "").replace("\r", "").isprintable():
            raise InvalidInputError(f"A secret has 1 to {_LONGEST_SECRET:,} printable characters.")
        return Vault(self._database, self._settings).seal(value)


def _cipher(settings: Settings) -> "Fernet":
    from cryptography.fernet import Fernet

    key = settings.secret_key.get_secret_value() if settings.secret_key else (settings.home / KEY_FILE).read_text()
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.strip().encode()).digest()))
