"""Hybrid search without reranking at 1,000, 10,000 and 100,000 chunks, for a user who may read half of them.
At 10,000 it also measures the server: memory, 16 clients at once, and searching during an ingest.

    python benchmarks/scale.py SET...

The chunks are those of the sets, repeated with noise added to their vectors, and both sides are given the same ones.
"""

import statistics
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import peer
import psutil
import sqlalchemy as sa
from harness import SOPDESK, QuestionSet, Server, median_ms, run, serving, sets_from_arguments, timed
from llama_index.core.schema import TextNode

from sopdesk import Desk
from sopdesk.encoders.protocols import Floats, unit_length
from sopdesk.evaluation.questions import Question
from sopdesk.store import chunks, documents, editions, knowledge_bases, sources, tables
from sopdesk.store.chunks import EmbeddedSection
from sopdesk.store.database import FILE_NAME, Database
from sopdesk.store.editions import EditionContent
from sopdesk.store.sqlite import Sqlite
from sopdesk.text.sections import Section, Span

SIZES, CHUNKS_PER_DOCUMENT, QUERIES = (1_000, 10_000, 100_000), 50, 30
GROUPS = ["staff", "hr"]


def real_chunks(sets: Sequence[QuestionSet], home: Path) -> tuple[list[str], Floats]:
    with Desk(home) as desk:
        desk.ingest([chosen.documents for chosen in sets])
    with Database(Sqlite(home / FILE_NAME)).reading() as connection:
        sections = chunks.load_sections(connection, sa.true())
        rows = connection.execute(tables.chunks.select()).all()
    texts = [sections[row.section_id].excerpt(Span(row.start, row.end)) for row in rows]
    return texts, np.array([np.frombuffer(row.vector, chunks.VECTOR_TYPE) for row in rows])


def group_of(chunk: int) -> str:
    return GROUPS[chunk // CHUNKS_PER_DOCUMENT % 2]


def fill(home: Path, embedder: str, texts: Sequence[str], vectors: Floats) -> None:
    with Database(Sqlite(home / FILE_NAME)).writing() as connection:
        base = knowledge_bases.load_all(connection)[0]
        knowledge_bases.update(connection, base.id, embedder=embedder, dimension=vectors.shape[1])
        source = sources.ensure(connection, base.id, "generated")
        for start in range(0, len(texts), CHUNKS_PER_DOCUMENT):
            sections = [
                EmbeddedSection(Section((str(n),), texts[n]), [Span(0, len(texts[n]))], vectors[n : n + 1])
                for n in range(start, start + CHUNKS_PER_DOCUMENT)
            ]
            document_id = documents.insert(connection, source, str(start))
            documents.set_groups(connection, document_id, [group_of(start)])
            editions.save(
                connection, document_id, None, EditionContent(b"", "", "", "rules", "", [], {}, embedder, sections)
            )


def recall(desk: Desk, questions: Sequence[Question], vectors: Floats) -> float:
    """The share of the exact ten nearest readable chunks that semantic search returns."""
    readable = np.array([group_of(n) == GROUPS[0] for n in range(len(vectors))])
    shares = []
    for question in questions:
        similarity = np.where(readable, vectors @ desk._encoders.embedder.embed_query(question.question), -1)
        found = desk.search(question.question, mode="semantic", rerank=False, top_k=10).passages
        shares.append(len({int(passage.section) for passage in found} & set(np.argsort(-similarity)[:10])) / 10)
    return statistics.fmean(shares)


def under_load(server: Server, home: Path, questions: Sequence[Question], more: Sequence[Path]) -> None:
    queries = [question.question for question in questions] * 3
    for clients in (1, 16):
        with ThreadPoolExecutor(clients) as pool:
            seconds, _ = timed(lambda: list(pool.map(server.search, queries)))
        print(f"  {clients} clients: {len(queries) / seconds:.1f} reranked searches a second")
    ingest = threading.Thread(target=run, args=([*SOPDESK, "ingest", *more], home))
    ingest.start()
    times = []
    while ingest.is_alive():
        times.append(timed(server.search, queries[len(times) % len(queries)])[0])
    print(f"  during an ingest: median {1000 * statistics.median(times):.0f} ms, slowest {1000 * max(times):.0f} ms")
    print(f"  the server holds {psutil.Process(server.pid).memory_info().rss / 1e9:.2f} GB")


def main(sets: list[QuestionSet], scratch: Path) -> None:
    chance = np.random.default_rng(0)
    real_texts, real_vectors = real_chunks(sets, scratch / "real")
    every_question = [question for chosen in sets for question in chosen.questions]
    questions = [every_question[n] for n in chance.choice(len(every_question), QUERIES, replace=False)]
    for size in SIZES:
        picks, home = chance.integers(len(real_texts), size=size), scratch / str(size)
        texts = [real_texts[n] for n in picks]
        vectors = unit_length(real_vectors[picks] + chance.normal(0, 0.02, (size, real_vectors.shape[1])))
        with Desk(home) as desk:
            fill(home, desk.settings.embedder, texts, vectors)
            key = desk.keys.create("reader", groups=GROUPS[:1]).key
            building, _ = timed(desk.search, "builds the index", mode="keyword", rerank=False)
            exactness = recall(desk.with_key(key), questions, vectors)
        with serving(home, key) as server:
            ours = median_ms(partial(server.search, rerank=False), questions)
            if size == 10_000:
                under_load(server, home, questions, [chosen.documents for chosen in sets])
        nodes = [
            TextNode(text=texts[n], embedding=vectors[n].tolist(), metadata={"group": group_of(n)}) for n in range(size)
        ]
        theirs = median_ms(partial(peer.Peer(nodes).search, rerank=False, groups=GROUPS[:1]), questions)
        print(
            f"{size:,} chunks: sopdesk {ours:.1f} ms, peer {theirs:.0f} ms, {theirs / ours:.1f} times faster; "
            f"{exactness:.0%} of the exact top 10; index built in {building:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sets_from_arguments(__doc__), Path(folder))
