"""What one search may see. SQL and the index both filter by it."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from sopdesk.store.tables import document_groups, documents, editions


@dataclass(frozen=True)
class Scope:
    knowledge_base_ids: tuple[str, ...]
    groups: tuple[str, ...] | None  # None: every document, whatever its groups
    day: date
    without: frozenset[str] = frozenset()  # documents that are set aside for this question


def visible_documents(knowledge_base_ids: tuple[str, ...], groups: tuple[str, ...] | None) -> sa.ColumnElement[bool]:
    inside = documents.c.knowledge_base_id.in_(knowledge_base_ids)
    if groups is None:
        return inside
    narrowed = sa.exists().where(document_groups.c.document_id == documents.c.id)
    return inside & (~narrowed | narrowed.where(document_groups.c.name.in_(groups)))


def visible_editions(scope: Scope) -> sa.ColumnElement[bool]:
    """For a query that joins `editions` to `documents`."""
    starts, ends = editions.c.effective_from, editions.c.effective_until
    in_force = (starts.is_(None) | (starts <= scope.day)) & (ends.is_(None) | (ends > scope.day))
    in_force &= documents.c.id.not_in(scope.without) if scope.without else sa.true()
    return visible_documents(scope.knowledge_base_ids, scope.groups) & in_force
