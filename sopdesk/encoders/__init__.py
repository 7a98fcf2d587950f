"""The embedder and the reranker."""
