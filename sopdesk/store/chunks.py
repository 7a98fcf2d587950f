"""Rows of sections, and of the chunks that point into them."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from functools import cached_property

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from sopdesk.store.scope import Scope, visible_editions
from sopdesk.store.tables import chunks, documents, editions, sections
from sopdesk.text.addresses import without_addresses
from sopdesk.text.sections import HEADING_SEPARATOR, Section, Span

VECTOR_TYPE = np.dtype("<f4")

CHUNKS_TO_DOCUMENTS = chunks.join(sections).join(editions).join(documents)
_ORIGIN = (
    *editions.c["title", "number", "effective_from", "document_id"],
    *documents.c["path", "knowledge_base_id", "applies_to"],
    editions.c.warnings,
)
_MOST_SECTIONS = 2000


@dataclass(frozen=True)
class EmbeddedSection:
    section: Section
    spans: Sequence[Span]
    vectors: NDArray[np.float32]  # a row for each span


@dataclass(frozen=True)
class Chunk:
    id: int
    span: Span
    vector: NDArray[np.float32]
    section_id: int
    section: Section
    title: str
    edition: int
    effective_from: date | None
    document_id: str
    document: str
    knowledge_base_id: str
    applies_to: Sequence[str] | None = None
    warnings: Sequence[str] = ()  # of its edition

    @cached_property
    def text(self) -> str:
        """For ranking."""
        return without_addresses(self.section.excerpt(self.span)) or " "

    @cached_property
    def path(self) -> str:
        """The headings above it, from the file's name down."""
        return HEADING_SEPARATOR.join(self.section.context(self.title, self.document))


def insert_sections(connection: sa.Connection, edition_id: int, new: Sequence[EmbeddedSection], embedder: str) -> None:
    rows = [{"edition_id": edition_id, **asdict(embedded.section)} for embedded in new]
    ids = connection.scalars(sections.insert().returning(sections.c.id, sort_by_parameter_order=True), rows).all()
    insert_chunks(connection, dict(zip(ids, new, strict=True)), embedder)


def insert_chunks(connection: sa.Connection, by_section_id: dict[int, EmbeddedSection], embedder: str) -> None:
    rows = [
        {
            "section_id": section_id,
            "start": span.start,
            "end": span.end,
            "embedder": embedder,
            "vector": vector.astype(VECTOR_TYPE).tobytes(),
        }
        for section_id, embedded in by_section_id.items()
        for span, vector in zip(embedded.spans, embedded.vectors, strict=True)
    ]
    connection.execute(chunks.insert(), rows)


def delete_chunks(connection: sa.Connection, edition_id: int, where: sa.ColumnElement[bool]) -> None:
    its_sections = sa.select(sections.c.id).where(sections.c.edition_id == edition_id)
    connection.execute(chunks.delete().where(chunks.c.section_id.in_(its_sections), where))


def load_sections(connection: sa.Connection, where: sa.ColumnElement[bool]) -> dict[int, Section]:
    return {
        row.id: Section(tuple(row.headings), row.text, tuple((offset, page) for offset, page in row.pages))
        for row in connection.execute(sections.select().where(where).order_by(sections.c.id))
    }


def section_ids(connection: sa.Connection, edition_id: int) -> list[int]:
    return list(
        connection.scalars(sa.select(sections.c.id).where(sections.c.edition_id == edition_id).order_by(sections.c.id))
    )


def spans_in(connection: sa.Connection, ids: Collection[int], embedder: str | None) -> dict[int, list[Span]]:
    """The chunks of each section."""
    found: dict[int, list[Span]] = {id_: [] for id_ in ids}
    query = sa.select(*chunks.c["section_id", "start", "end"]).order_by(chunks.c.id)
    for section_id, *span in connection.execute(
        query.where(chunks.c.section_id.in_(ids), chunks.c.embedder == embedder)
    ):
        found[section_id].append(Span(*span))
    return found


def load_visible(connection: sa.Connection, chunk_ids: Collection[int], scope: Scope) -> dict[int, Chunk]:
    """Those of the chunks that still exist and lie in the scope, whatever the index believes."""
    return load_where(connection, chunks.c.id.in_(chunk_ids) & visible_editions(scope))


def load_where(connection: sa.Connection, where: sa.ColumnElement[bool]) -> dict[int, Chunk]:
    query = sa.select(*chunks.c["id", "start", "end", "vector", "section_id"], *_ORIGIN)
    rows = connection.execute(query.select_from(CHUNKS_TO_DOCUMENTS).where(where)).all()
    by_id = load_sections(connection, sections.c.id.in_({row.section_id for row in rows}))
    return {
        chunk_id: Chunk(
            chunk_id, Span(start, end), np.frombuffer(vector, VECTOR_TYPE), section_id, by_id[section_id], *origin
        )
        for chunk_id, start, end, vector, section_id, *origin in rows
    }


def whole_sections(
    connection: sa.Connection, document_id: str, scope: Scope, limit: int | None = _MOST_SECTIONS
) -> list[Chunk]:
    """The sections of the edition in the scope, in order, each as one chunk with no vector."""
    return sections_where(connection, (documents.c.id == document_id) & visible_editions(scope), limit)


def sections_where(connection: sa.Connection, where: sa.ColumnElement[bool], limit: int | None = None) -> list[Chunk]:
    query = sa.select(sections.c.id, *_ORIGIN).select_from(sections.join(editions).join(documents))
    query = query.where(where).order_by(sections.c.id)
    rows = connection.execute(query.limit(limit)).all()
    by_id = load_sections(connection, sections.c.id.in_(query.with_only_columns(sections.c.id).limit(limit)))
    return [
        Chunk(0, Span(0, len(by_id[id_].text)), np.empty(0, VECTOR_TYPE), id_, by_id[id_], *origin)
        for id_, *origin in rows
    ]


def delete_in_knowledge_base(connection: sa.Connection, knowledge_base_id: str, where: sa.ColumnElement[bool]) -> None:
    its_sections = sa.select(sections.c.id).select_from(sections.join(editions).join(documents))
    its_sections = its_sections.where(documents.c.knowledge_base_id == knowledge_base_id)
    connection.execute(chunks.delete().where(chunks.c.section_id.in_(its_sections), where))


def count_in_knowledge_base(connection: sa.Connection, knowledge_base_id: str, embedder: str) -> int:
    theirs = (documents.c.knowledge_base_id == knowledge_base_id) & (chunks.c.embedder == embedder)
    return connection.execute(sa.select(sa.func.count()).select_from(CHUNKS_TO_DOCUMENTS).where(theirs)).scalar_one()
