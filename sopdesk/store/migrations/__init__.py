"""Alembic migrations, numbered in order. `Database` applies them when it opens."""
