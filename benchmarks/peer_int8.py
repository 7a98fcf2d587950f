"""sopdesk's own int8 encoders, for the peer. What is left of the ratio is then what the design adds."""

import numpy as np
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.schema import NodeWithScore

from sopdesk.encoders.loading import Encoders
from sopdesk.settings import load_settings

_encoders = Encoders(load_settings())


class Embedding(BaseEmbedding):
    def _get_query_embedding(self, query: str) -> list[float]:
        return _encoders.embedder.embed_query(query).tolist()

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_query_embedding(query)

    def _get_text_embedding(self, text: str) -> list[float]:
        return self._get_text_embeddings([text])[0]

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return _encoders.embedder.embed_documents(texts).tolist()


class Rerank:
    def postprocess_nodes(self, nodes: list[NodeWithScore], query_str: str) -> list[NodeWithScore]:
        scores = _encoders.reranker.score([(query_str, node.get_content()) for node in nodes])
        return [nodes[at] for at in np.argsort(-scores)]


def models() -> tuple[Embedding, Rerank]:
    _ = _encoders.embedder, _encoders.reranker
    return Embedding(), Rerank()
