"""Sections to chunks to vectors."""

from collections.abc import Callable, Sequence

import numpy as np
import sqlalchemy as sa

from sopdesk.encoders.protocols import Embedder
from sopdesk.ingest.chunking import Chunker
from sopdesk.settings import Settings
from sopdesk.store import knowledge_bases
from sopdesk.store.chunks import EmbeddedSection
from sopdesk.store.editions import EditionContent
from sopdesk.store.knowledge_bases import KnowledgeBase
from sopdesk.text.sections import Section

_BATCH = 64


def chunk_recipe(settings: Settings) -> str:
    """The settings that shape chunks and vectors. A file is unchanged only while these are too."""
    return f"{settings.chunk_tokens} {settings.chunk_overlap} {settings.embedder_document_prompt}"


def embed_sections(
    title: str,
    sections: Sequence[Section],
    embedder: Embedder,
    settings: Settings,
    on_progress: Callable[[float], None] = lambda share: None,
) -> list[EmbeddedSection]:
    chunker = Chunker(embedder.count_tokens, embedder.max_tokens, settings.chunk_tokens, settings.chunk_overlap)
    windows = [chunker.windows(title, section) for section in sections]
    texts = [window.text for some in windows for window in some]
    batches = []
    for start in range(0, len(texts), _BATCH):
        on_progress(start / len(texts))
        batches.append(embedder.embed_documents(texts[start : start + _BATCH]))
    vectors = np.split(np.concatenate(batches), np.cumsum([len(some) for some in windows])[:-1])
    return [
        EmbeddedSection(section, [window.span for window in some], its_vectors)
        for section, some, its_vectors in zip(sections, windows, vectors, strict=True)
    ]


def claim_embedder(connection: sa.Connection, base: KnowledgeBase, edition: EditionContent) -> None:
    """Before an edition's vectors go in. The first sets the knowledge base's embedder."""
    dimension = edition.sections[0].vectors.shape[1]
    base.require_embedder(edition.embedder, dimension)
    if base.embedder is None:
        knowledge_bases.update(connection, base.id, embedder=edition.embedder, dimension=dimension)
    knowledge_bases.drop_previous_vectors(connection, base)
