"""Records whose rule a document is: an office's, a country's, or one kind of contract's. It is no access rule."""

from collections.abc import Sequence

import sqlalchemy as sa

from sopdesk.access import audit
from sopdesk.access.callers import Caller
from sopdesk.ingest.items import Item
from sopdesk.store import documents, sources
from sopdesk.store.documents import Document


def start(
    connection: sa.Connection, document_id: str, item: Item, given: Sequence[str] | None, superseded: Document | None
) -> None:
    """A new document that is given none takes after its folder, or the document that it replaces."""
    source = sources.ensure(connection, item.source.knowledge_base_id, item.source.name)
    inherited = source.default_applies_to(item.path) or (superseded.applies_to if superseded else ())
    documents.set_applies_to(connection, document_id, inherited if given is None else given)


def change(connection: sa.Connection, caller: Caller, document: Document, groups: Sequence[str] | None) -> list[str]:
    """Returns what to report. None leaves it as it is."""
    if groups is None or not documents.set_applies_to(connection, document.document_id, groups):
        return []
    details = {"knowledge_base": document.knowledge_base, "applies_to": list(groups)}
    audit.record(connection, caller, "document.applies_to", document.document, **details)
    return [f"It now applies to {', '.join(groups) or 'everyone'}."]


def remember(connection: sa.Connection, source_id: str, prefix: str, groups: Sequence[str]) -> None:
    sources.remember(connection, source_id, "folder_applies_to", prefix, groups)
