"""The one rule for who may do what."""

from collections.abc import Sequence

import sqlalchemy as sa

from sopdesk.access.callers import Caller
from sopdesk.errors import ForbiddenError, NotFoundError
from sopdesk.store import knowledge_bases
from sopdesk.store.knowledge_bases import KnowledgeBase
from sopdesk.store.scope import visible_documents


def may_read(caller: Caller, base: KnowledgeBase) -> bool:
    return _owns(caller, base) or base.access == "open" or (base.access != "private" and _shares_group(caller, base))


def may_edit(caller: Caller, base: KnowledgeBase) -> bool:
    shared = base.access == "open" or (base.access == "group-edit" and _shares_group(caller, base))
    return caller.role != "member" and (_owns(caller, base) or shared)


def document_groups(caller: Caller) -> tuple[str, ...] | None:
    """The groups that unlock narrowed documents; None unlocks all."""
    return None if caller.is_admin else caller.groups


def readable_documents(caller: Caller, bases: Sequence[KnowledgeBase]) -> sa.ColumnElement[bool]:
    return visible_documents(tuple(base.id for base in bases), document_groups(caller))


def readable(connection: sa.Connection, caller: Caller, names: Sequence[str] | None = None) -> list[KnowledgeBase]:
    """The named knowledge bases, or all that the caller may read. A forbidden one looks like a missing one."""
    allowed = {base.name: base for base in knowledge_bases.load_all(connection) if may_read(caller, base)}
    for name in names or ():
        if name not in allowed:
            raise NotFoundError(f"There is no knowledge base named {name[:80]!r}. Choose from: {', '.join(allowed)}.")
    return [allowed[name] for name in dict.fromkeys(names or allowed)]


def editable(connection: sa.Connection, caller: Caller, name: str) -> KnowledgeBase:
    [base] = readable(connection, caller, [name])
    if not may_edit(caller, base):
        raise ForbiddenError(f"You may read the knowledge base '{name}' but not change it. Ask an admin.")
    return base


def owned(connection: sa.Connection, caller: Caller, name: str) -> KnowledgeBase:
    base = editable(connection, caller, name)
    if not _owns(caller, base):
        raise ForbiddenError(f"Only an admin or the owner of the knowledge base '{name}' may do this.")
    return base


def require_editor(caller: Caller, action: str) -> None:
    if caller.role == "member":
        raise ForbiddenError(f"Only an editor or an admin may {action}.")


def require_admin(caller: Caller, action: str) -> None:
    if not caller.is_admin:
        raise ForbiddenError(f"Only an admin may {action}.")


def _owns(caller: Caller, base: KnowledgeBase) -> bool:
    return caller.is_admin or base.owner == caller.name


def _shares_group(caller: Caller, base: KnowledgeBase) -> bool:
    return not set(caller.groups).isdisjoint(base.groups)
