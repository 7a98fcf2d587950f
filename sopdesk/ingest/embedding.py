"""Sections to chunks to vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from sopdesk.encoders.protocols import Embedder
from sopdesk.ingest.chunking import Chunker
from sopdesk.settings import Settings
from sopdesk.store.chunks import EmbeddedSection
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
