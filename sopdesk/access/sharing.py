"""Checks whom a knowledge base or an agent is shared with."""

from collections.abc import Sequence
from typing import Any, get_args

from sopdesk.access.callers import checked_groups
from sopdesk.access.rules import Shared
from sopdesk.errors import InvalidInputError
from sopdesk.store.knowledge_bases import Access


def checked_sharing(
    access: Access | None, groups: Sequence[str] | None, present: Shared | None = None
) -> dict[str, Any]:
    """The two columns. What is None stays as it is in `present`."""
    access = access or (present.access if present else "private")
    if access not in get_args(Access):
        raise InvalidInputError(f"access is one of {', '.join(get_args(Access))}, not {access!r}.")
    if groups is None:
        groups = present.groups if present and access.startswith("group") else ()
    if groups and not access.startswith("group"):
        raise InvalidInputError(f"The access '{access}' takes no groups. Set the access to group-read or group-edit.")
    if access.startswith("group") and not groups:
        raise InvalidInputError(f"The access '{access}' needs at least one group.")
    return {"access": access, "groups": checked_groups(groups)}
