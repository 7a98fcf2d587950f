"""Someone must always be able to administer the service."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from sopdesk.access.callers import OPERATOR, Caller
from sopdesk.cautions import caution
from sopdesk.errors import ConflictError
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.tables import keys, users

_CAN_SIGN_IN = sa.exists().where(keys.c.user == users.c.name, keys.c.revoked_at.is_(None))


@contextmanager
def changing_rights(database: Database, settings: Settings, by: Caller) -> Iterator[tuple[sa.Connection, list[str]]]:
    """The transaction for any change to users or keys, and a list that holds its warnings afterwards."""
    with database.writing() as connection:
        before, warnings = _admins(connection), list[str]()
        yield connection, warnings
        after = _admins(connection)
        if before and not (after or settings.admin_key or settings.oidc_admin_groups):
            if by != OPERATOR:  # who is at the server, and stays an admin there
                raise ConflictError("That would leave no admin who can sign in. Make someone else an admin first.")
            warnings += caution("No admin is left who can sign in. To make one: sopdesk key create USER --role admin")
        elif by.name in before - after:
            warnings += caution("You give up your own admin rights, and cannot take them back yourself.")


def _admins(connection: sa.Connection) -> set[str]:
    admins = sa.select(users.c.name).where(users.c.role == "admin")
    return set(connection.scalars(admins.where(_CAN_SIGN_IN)))
