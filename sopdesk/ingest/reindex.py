"""Chunks and embeds a knowledge base again, from the text that the database holds."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.encoders.loading import Encoders
from sopdesk.ingest.embedding import chunk_recipe, embed_sections
from sopdesk.ingest.report import OnProgress, Progress
from sopdesk.settings import Settings
from sopdesk.store import chunks, documents, editions, knowledge_bases, tables
from sopdesk.store.changes import record_changes
from sopdesk.store.database import Database
from sopdesk.store.knowledge_bases import KnowledgeBase

_editions, _documents = tables.editions.c, tables.documents.c


def reindex(
    database: Database, encoders: Encoders, settings: Settings, caller: Caller, name: str, on_progress: OnProgress
) -> None:
    """New chunks are written beside the old and take over in one transaction, so an interruption loses nothing."""
    embedder, dimension = encoders.embedder_name, len(encoders.embedder.embed_query("dimension"))
    with database.writing() as connection:
        base = rules.owned(connection, caller, name)
        if base.previous_embedder == embedder:  # else an ingest meanwhile would drop the new chunks as outdated
            knowledge_bases.update(connection, base.id, previous_embedder=None)
        # A change of embedder goes on from where it was interrupted.
        is_a_change = base.embedder != embedder and base.previous_embedder != embedder
        ready = _every_edition(connection, base.id, embedder) if is_a_change else []
    done = {row.id for row in ready if row.is_embedded and row.recipe.endswith(f" {chunk_recipe(settings)}")}
    while True:
        with database.writing() as connection:
            base = rules.owned(connection, caller, name)
            pending = [
                row
                for row in _every_edition(connection, base.id, embedder)
                if row.id not in done or not row.is_embedded
            ]
            if not pending:  # else another process ingested meanwhile
                _change_over(connection, base, embedder, dimension)
                audit.record(connection, caller, "kb.reindex", name, embedder=embedder)
                return
            readable = documents.ids_where(connection, rules.readable_documents(caller, [base]))
        # An owner may not read every document, and progress must neither name nor count the others.
        shown = [edition for edition in pending if edition.document_id in readable]
        for number, edition in enumerate([*shown, *(each for each in pending if each.document_id not in readable)]):
            if number < len(shown):
                on_progress(Progress(edition.path, number, len(shown)))
            _embed_again(database, encoders, settings, edition)
            done.add(edition.id)


def _every_edition(connection: sa.Connection, base_id: str, embedder: str) -> list[sa.Row[Any]]:
    its_chunks = sa.select(tables.chunks.c.id).join_from(tables.chunks, tables.sections)
    its_chunks = its_chunks.where(tables.sections.c.edition_id == _editions.id, tables.chunks.c.embedder == embedder)
    query = sa.select(
        *_editions["id", "title", "recipe", "document_id"], _documents.path, its_chunks.exists().label("is_embedded")
    )
    return list(
        connection.execute(
            query.join_from(tables.editions, tables.documents).where(_documents.knowledge_base_id == base_id)
        )
    )


def _embed_again(database: Database, encoders: Encoders, settings: Settings, edition: sa.Row[Any]) -> None:
    with database.reading() as connection:
        sections = chunks.load_sections(connection, tables.sections.c.edition_id == edition.id)
    if not sections:
        return
    embedded = embed_sections(edition.title, list(sections.values()), encoders.embedder, settings)
    with database.writing() as connection:
        if connection.scalar(sa.select(_editions.id).where(_editions.id == edition.id)):
            chunks.delete_chunks(connection, edition.id, tables.chunks.c.embedder == encoders.embedder_name)
            chunks.insert_chunks(connection, dict(zip(sections, embedded, strict=True)), encoders.embedder_name)
            reader_version = edition.recipe.partition(" ")[0]
            editions.set_recipe(connection, edition.id, f"{reader_version} {chunk_recipe(settings)}")
            record_changes(connection, [edition.document_id])


def _change_over(connection: sa.Connection, base: KnowledgeBase, embedder: str, dimension: int) -> None:
    previous = base.previous_embedder
    if base.embedder != embedder:
        previous = base.embedder
        replaced = {"previous_embedder": previous, "previous_dimension": base.dimension}
        knowledge_bases.update(connection, base.id, **replaced, reindexed_at=datetime.now(UTC))
    knowledge_bases.update(connection, base.id, embedder=embedder, dimension=dimension)
    chunks.delete_in_knowledge_base(connection, base.id, tables.chunks.c.embedder.not_in([embedder, previous or ""]))
