"""Chunks and embeds a knowledge base again, from the text that the database holds."""

import sqlalchemy as sa

from sopdesk.encoders.loading import Encoders
from sopdesk.ingest.embedding import chunk_recipe, embed_sections
from sopdesk.ingest.report import OnProgress, Progress
from sopdesk.settings import Settings
from sopdesk.store import chunks, editions, knowledge_bases, tables
from sopdesk.store.changes import record_changes
from sopdesk.store.database import Database

_editions, _documents = tables.editions.c, tables.documents.c


def reindex(database: Database, encoders: Encoders, settings: Settings, base_id: str, on_progress: OnProgress) -> None:
    """New chunks are written beside the old and take over in one transaction, so an interruption loses nothing."""
    name, dimension = encoders.embedder_name, len(encoders.embedder.embed_query("dimension"))
    every_edition = (
        sa.select(_editions.id, _editions.title, _editions.recipe, _editions.document_id, _documents.path)
        .join_from(tables.editions, tables.documents)
        .where(_documents.knowledge_base_id == base_id)
    )
    done: set[int] = set()
    while True:
        with database.writing() as connection:
            pending = [row for row in connection.execute(every_edition) if row.id not in done]
            if not pending:  # else another process ingested meanwhile
                for edition_id in done:
                    chunks.delete_chunks(connection, edition_id, tables.chunks.c.embedder != name)
                knowledge_bases.update(connection, base_id, embedder=name, dimension=dimension)
                record_changes(connection, knowledge_bases.document_ids(connection, base_id))
                return
        for number, edition in enumerate(pending):
            on_progress(Progress(edition.path, number, len(pending)))
            with database.reading() as connection:
                sections = chunks.load_sections(connection, tables.sections.c.edition_id == edition.id)
            embedded = (
                embed_sections(edition.title, list(sections.values()), encoders.embedder, settings) if sections else []
            )
            with database.writing() as connection:
                if connection.scalar(sa.select(_editions.id).where(_editions.id == edition.id)):
                    chunks.delete_chunks(connection, edition.id, tables.chunks.c.embedder == name)
                    chunks.insert_chunks(connection, dict(zip(sections, embedded, strict=True)), name)
                    reader_version = edition.recipe.partition(" ")[0]
                    editions.set_recipe(connection, edition.id, f"{reader_version} {chunk_recipe(settings)}")
                    record_changes(connection, [edition.document_id])
            done.add(edition.id)
