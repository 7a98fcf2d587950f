"""Offline: sources, readers, outline, chunks, embeddings, store."""
