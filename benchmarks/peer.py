"""The usual stack, to measure against: LlamaIndex, qdrant-client's local mode, rank-bm25 over jieba words,
reciprocal rank fusion, and the same two models. Run alone, it imports them, loads the models and exits.
"""

import logging
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jieba
import numpy as np
from llama_index.core import SimpleDirectoryReader, StorageContext, VectorStoreIndex
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.postprocessor import SentenceTransformerRerank
from llama_index.core.schema import BaseNode, NodeWithScore
from llama_index.core.vector_stores import FilterOperator, MetadataFilter, MetadataFilters
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import QdrantClient
from rank_bm25 import BM25Okapi

CHUNK_TOKENS, CANDIDATES = 256, 20
EMBEDDER = "ibm-granite/granite-embedding-97m-multilingual-r2"

warnings.simplefilter("ignore")
jieba.setLogLevel(logging.ERROR)


@cache
def models() -> tuple[HuggingFaceEmbedding, SentenceTransformerRerank]:
    jieba.initialize()
    return (
        HuggingFaceEmbedding(EMBEDDER, model_kwargs={"dtype": "float32"}),
        SentenceTransformerRerank(model="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", top_n=5),
    )


@cache
def words(text: str) -> list[str]:
    return [word for word in jieba.lcut(text.lower()) if word.isalnum()]


class Peer:
    def __init__(self, nodes: Sequence[BaseNode], folder: Path | None = None, encoders: tuple | None = None) -> None:
        self._embedder, self._reranker = encoders or models()
        client = QdrantClient(path=str(folder)) if folder else QdrantClient(":memory:")
        storage = StorageContext.from_defaults(vector_store=QdrantVectorStore("documents", client=client))
        self._nodes = {node.node_id: node for node in nodes}
        self._ids = list(self._nodes)
        self._groups = np.array([node.metadata.get("group", "") for node in nodes])
        self._index = VectorStoreIndex(nodes, storage_context=storage, embed_model=self._embedder)
        self._keywords = BM25Okapi([words(node.get_content()) for node in nodes])

    @classmethod
    def ingest(cls, documents: Path, folder: Path, encoders: tuple | None = None) -> "Peer":
        words.cache_clear()
        read = SimpleDirectoryReader(documents, file_metadata=lambda path: {"file_name": Path(path).name}).load_data()
        nodes = SentenceSplitter(chunk_size=CHUNK_TOKENS, chunk_overlap=20).get_nodes_from_documents(read)
        return cls(nodes, folder, encoders)

    def search(self, query: str, rerank: bool = True, groups: list[str] | None = None) -> list[str]:
        allowed = groups and MetadataFilters(
            filters=[MetadataFilter(key="group", value=groups, operator=FilterOperator.IN)]
        )
        dense = self._index.as_retriever(similarity_top_k=CANDIDATES, filters=allowed).retrieve(query)
        scores = self._keywords.get_scores(words(query))
        if groups:
            scores[~np.isin(self._groups, groups)] = -np.inf
        fused: Counter[str] = Counter()
        for ranking in ([hit.node_id for hit in dense], [self._ids[i] for i in np.argsort(-scores)[:CANDIDATES]]):
            fused.update({node_id: 1 / (60 + rank) for rank, node_id in enumerate(ranking)})
        best = [
            NodeWithScore(node=self._nodes[node_id], score=score) for node_id, score in fused.most_common(CANDIDATES)
        ]
        best = self._reranker.postprocess_nodes(best, query_str=query) if rerank else best
        return [hit.get_content() for hit in best[:5]]


if __name__ == "__main__":
    models()
