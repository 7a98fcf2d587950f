"""Rows of sources: the folders, URLs and uploads that documents came from."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.store.database import new_id
from sopdesk.store.tables import documents, sources


@dataclass(frozen=True)
class Source:
    id: str
    knowledge_base_id: str
    name: str
    location: str | None
    folder_groups: dict[str, list[str]]

    @property
    def is_named(self) -> bool:
        return self.name != self.location

    def default_groups(self, path: str) -> tuple[str, ...]:
        folders = [prefix for prefix in self.folder_groups if path.startswith(prefix)]
        return tuple(self.folder_groups[max(folders, key=len)]) if folders else ()


def load_near(connection: sa.Connection, knowledge_base_id: str, location: str) -> list[Source]:
    """Those that may lie around or inside a location: one of the two paths starts with the other."""
    theirs = sources.c.location
    near = sa.func.substr(location, 1, sa.func.length(theirs)) == sa.func.substr(theirs, 1, len(location))
    rows = connection.execute(sources.select().where(sources.c.knowledge_base_id == knowledge_base_id, near))
    return [Source(*row) for row in rows]


def ensure(connection: sa.Connection, knowledge_base_id: str, name: str) -> Source:
    query = sources.select().where(sources.c.knowledge_base_id == knowledge_base_id, sources.c.name == name)
    if row := connection.execute(query).first():
        return Source(*row)
    source = Source(new_id(), knowledge_base_id, name, None, {})
    connection.execute(sources.insert().values(vars(source)))
    return source


def update(connection: sa.Connection, source_id: str, **columns: Any) -> None:
    connection.execute(sources.update().where(sources.c.id == source_id).values(**columns))


def delete(connection: sa.Connection, source_id: str) -> None:
    connection.execute(sources.delete().where(sources.c.id == source_id))


def document_ids_by_path(connection: sa.Connection, source_id: str) -> dict[str, str]:
    rows = connection.execute(sa.select(documents.c.path, documents.c.id).where(documents.c.source_id == source_id))
    return {row.path: row.id for row in rows}
