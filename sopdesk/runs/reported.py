"""Which runs count in the gap report, the insights and the forecast of an edition."""

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.store.tables import documents, runs

# Trying a draft is not an employee's question.
REPORTED = runs.c.agent_version.is_not(None) & runs.c.topic.is_(None)


def reported_to(connection: sa.Connection, caller: Caller, knowledge_base: str | None = None) -> sa.ColumnElement[bool]:
    """A question belongs to the knowledge base of its best passage. It may tell of that, so an editor must read it."""
    rules.require_editor(caller, "read the gap report and the insights")
    if caller.is_admin and knowledge_base is None:
        return REPORTED
    bases = (
        [rules.editable(connection, caller, knowledge_base)] if knowledge_base else rules.edited_by(connection, caller)
    )
    inside = REPORTED & runs.c.knowledge_base_id.in_([base.id for base in bases])
    if caller.is_admin:
        return inside
    readable = sa.select(documents.c.id).where(rules.readable_documents(caller, bases))
    return inside & (runs.c.nearest_document_id.is_(None) | runs.c.nearest_document_id.in_(readable))
