"""Online: query, keyword and dense candidates, fusion, reranking, passages."""
