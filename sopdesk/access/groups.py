"""A group is only a name that users and shared things have in common, so a slip in one locks people out."""

from collections.abc import Iterable
from difflib import get_close_matches

import sqlalchemy as sa

from sopdesk.access.callers import Caller
from sopdesk.store.tables import document_groups, knowledge_bases, users
from sopdesk.text.fold import squash

_ALIKE = 0.85


def known(connection: sa.Connection, caller: Caller) -> list[str]:
    """Those that have members. An admin also gets those that only documents and knowledge bases name."""
    lists = [caller.groups, *connection.scalars(sa.select(users.c.groups))]
    if caller.is_admin:
        lists += connection.scalars(sa.select(knowledge_bases.c.groups))
        lists.append(tuple(connection.scalars(sa.select(document_groups.c.name).distinct())))
    return sorted({name for names in lists for name in names})


def slips_in(connection: sa.Connection, caller: Caller, groups: Iterable[str]) -> list[str]:
    """Call this before the change. A wholly new name is no slip: documents often come before their readers."""
    if not (given := list(groups)):
        return []
    names = known(connection, caller)
    by_letters = {squash(name): name for name in names}
    return [
        f"There is no group '{group}', but there is '{by_letters[meant]}'."
        for group in given
        if group not in names
        for meant in get_close_matches(squash(group), by_letters, 1, _ALIKE)
    ]
