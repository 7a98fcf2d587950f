"""Index points, made from what SQL holds."""

from collections.abc import Iterator, Sequence

import numpy as np
import sqlalchemy as sa

from sopdesk.store import documents, tables
from sopdesk.store.chunks import CHUNKS_TO_DOCUMENTS, VECTOR_TYPE, load_sections
from sopdesk.store.index.protocol import Point
from sopdesk.text.bm25 import chunk_vector
from sopdesk.text.sections import Span

_chunks, _sections, _editions = tables.chunks.c, tables.sections.c, tables.editions.c


def point_batches(
    connection: sa.Connection, document_ids: Sequence[str], embedder: str, dimension: int, size: int
) -> Iterator[list[Point]]:
    groups = documents.groups_of(connection, document_ids)
    query = (
        sa.select(
            *(_chunks.id, _chunks.section_id, _chunks.start, _chunks.end, _chunks.vector),
            *(_editions.title, _editions.document_id, _editions.effective_from, _editions.effective_until),
            *tables.documents.c["path", "knowledge_base_id"],
        )
        .select_from(CHUNKS_TO_DOCUMENTS)
        .where(_editions.document_id.in_(document_ids), _chunks.embedder == embedder)
        .where(sa.func.length(_chunks.vector) == dimension * VECTOR_TYPE.itemsize)
    )
    for rows in connection.execute(query).partitions(size):
        sections = load_sections(connection, _sections.id.in_({row.section_id for row in rows}))
        yield [
            Point(
                row.id,
                np.frombuffer(row.vector, VECTOR_TYPE),
                chunk_vector(row.title, row.path, sections[row.section_id], Span(row.start, row.end)),
                row.knowledge_base_id,
                row.document_id,
                groups[row.document_id],
                row.effective_from,
                row.effective_until,
            )
            for row in rows
        ]
