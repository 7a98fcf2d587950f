"""Offline: from a source to stored chunks."""
