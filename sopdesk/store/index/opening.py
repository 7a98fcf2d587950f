"""Chooses between the embedded index and a Qdrant server."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import sqlalchemy as sa

from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.index.catching_up import Space
from sopdesk.store.index.copies import EmbeddedIndexes
from sopdesk.store.index.protocol import Index

Result = TypeVar("Result")


class Indexes(Protocol):
    name: str

    def use(self, space: Space, work: Callable[[Index, sa.Connection], Result]) -> Result:
        """Gives `work` the index and a snapshot of SQL that it matches exactly, so no hit is ever stale."""

    def refresh(self) -> None:
        """Catch up now rather than in the next search."""

    def discard(self) -> None:
        """Delete what is stored. It is built again on its next use."""

    def close(self) -> None: ...


def open_indexes(database: Database, settings: Settings) -> Indexes:
    if not settings.qdrant_url:
        return EmbeddedIndexes(database, settings.home)
    from sopdesk.store.index.shared import SharedIndexes  # qdrant-client takes a second to import

    return SharedIndexes(database, settings)
