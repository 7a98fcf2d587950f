"""Who is asking."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from sopdesk.errors import InvalidInputError

Role = Literal["admin", "editor", "member"]

_NAME = re.compile(r"\w(?:[\w.@+ -]{0,62}[\w+-])?")


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role
    groups: tuple[str, ...] = ()
    display_name: str | None = None
    email: str | None = field(default=None, compare=False)

    @property
    def shown_name(self) -> str:
        return self.display_name or self.name

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    def may_use(self, groups: Iterable[str] | None) -> bool:
        """Whether a tool that is limited to `groups` is open to them. None is no limit."""
        return groups is None or self.is_admin or not set(self.groups).isdisjoint(groups)


# The command line, Python and SOPDESK_ADMIN_KEY. No user can be given this name.
OPERATOR = Caller("(operator)", "admin")
# Starts the name of each user of the identity provider. No key's user can have a colon.
FROM_PROVIDER = "oidc:"


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def checked_name(kind: str, name: str) -> str:
    if not is_name(name):
        raise InvalidInputError(
            f"{name[:80]!r} cannot name a {kind}. Use 1 to 64 letters (in any script), digits, spaces and _ - . @ +, "
            "starting and ending with a letter or digit."
        )
    return name


def checked_groups(groups: Iterable[str] | str) -> list[str]:
    return sorted({checked_name("group", group) for group in ([groups] if isinstance(groups, str) else groups)})
