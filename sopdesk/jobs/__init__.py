"""Uploads and reindexing that a server carries out in the background."""
