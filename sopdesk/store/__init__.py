"""SQL tables, which are the record, and the Qdrant index of them."""
