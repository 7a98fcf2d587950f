"""The Qdrant index. It holds ids, vectors and filter fields, never text, and can always be rebuilt from SQL."""
