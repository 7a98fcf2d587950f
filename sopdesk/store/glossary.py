"""Rows of glossary entries: the admins' own, and the short forms that documents define."""

from collections.abc import Sequence

import sqlalchemy as sa

from sopdesk.cautions import Warned
from sopdesk.store.scope import Scope, visible_editions
from sopdesk.store.tables import abbreviations, documents, editions, glossary


class GlossaryEntry(Warned, frozen=True):
    term: str  # what people say
    means: list[str]  # what the documents say


def load(connection: sa.Connection, knowledge_base_ids: Sequence[str]) -> list[GlossaryEntry]:
    query = glossary.select().where(glossary.c.knowledge_base_id.in_(knowledge_base_ids)).order_by(glossary.c.term)
    return [GlossaryEntry(term=row.term, means=row.means) for row in connection.execute(query)]


def put(connection: sa.Connection, knowledge_base_id: str, entry: GlossaryEntry) -> None:
    remove(connection, knowledge_base_id, entry.term)
    connection.execute(glossary.insert().values(knowledge_base_id=knowledge_base_id, **entry.model_dump()))


def remove(connection: sa.Connection, knowledge_base_id: str, term: str) -> bool:
    chosen = (glossary.c.knowledge_base_id == knowledge_base_id) & (glossary.c.term == term)
    return bool(connection.execute(glossary.delete().where(chosen)).rowcount)


def defined_in_documents(connection: sa.Connection, scope: Scope) -> list[tuple[str, str]]:
    """Short and long forms, from the documents in scope alone: a definition is a document's text too."""
    query = sa.select(abbreviations.c.term, abbreviations.c.means).select_from(
        abbreviations.join(editions).join(documents)
    )
    return [(term, means) for term, means in connection.execute(query.where(visible_editions(scope)).distinct())]
