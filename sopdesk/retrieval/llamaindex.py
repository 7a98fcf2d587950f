"""Search as a LlamaIndex retriever. Importing this imports LlamaIndex."""

import asyncio
from collections.abc import Callable

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from sopdesk.retrieval.results import SearchResult, SourceFields


class DeskRetriever(BaseRetriever):
    def __init__(self, search: Callable[[str], SearchResult]) -> None:
        super().__init__()
        self._search = search

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [
            NodeWithScore(
                node=TextNode(
                    id_=passage.passage_id,
                    text=passage.text,
                    metadata=passage.model_dump(mode="json", include=set(SourceFields.model_fields)),
                ),
                score=passage.score,
            )
            for passage in self._search(query_bundle.query_str).passages
        ]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)
