"""Rows of sources: the folders, URLs and uploads that documents came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.store.database import new_id
from sopdesk.store.tables import documents, sources

ByFolder = dict[str, list[str]]  # from a subfolder's prefix to the groups that new files in it get


@dataclass(frozen=True)
class Source:
    id: str
    knowledge_base_id: str
    name: str
    location: str | None
    folder_groups: ByFolder
    folder_applies_to: ByFolder

    @property
    def is_named(self) -> bool:
        return self.name != self.location

    @property
    def by_folder(self) -> dict[str, ByFolder]:
        """By column."""
        return {"folder_groups": self.folder_groups, "folder_applies_to": self.folder_applies_to}

    def default_groups(self, path: str) -> tuple[str, ...]:
        return _of_nearest_folder(self.folder_groups, path)

    def default_applies_to(self, path: str) -> tuple[str, ...]:
        return _of_nearest_folder(self.folder_applies_to, path)


def _of_nearest_folder(by_folder: ByFolder, path: str) -> tuple[str, ...]:
    folders = [prefix for prefix in by_folder if path.startswith(prefix)]
    return tuple(by_folder[max(folders, key=len)]) if folders else ()


def remember(connection: sa.Connection, source_id: str, column: str, prefix: str, groups: Sequence[str]) -> None:
    """For a folder and all that lies in it."""
    known = connection.execute(sa.select(sources.c[column]).where(sources.c.id == source_id)).scalar_one()
    kept = {other: names for other, names in known.items() if not other.startswith(prefix)}
    update(connection, source_id, **{column: kept | {prefix: list(groups)}})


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
    source = Source(new_id(), knowledge_base_id, name, None, {}, {})
    connection.execute(sources.insert().values(vars(source)))
    return source


def update(connection: sa.Connection, source_id: str, **columns: Any) -> None:
    connection.execute(sources.update().where(sources.c.id == source_id).values(**columns))


def delete(connection: sa.Connection, source_id: str) -> None:
    connection.execute(sources.delete().where(sources.c.id == source_id))


def document_ids_by_path(connection: sa.Connection, source_id: str) -> dict[str, str]:
    rows = connection.execute(sa.select(documents.c.path, documents.c.id).where(documents.c.source_id == source_id))
    return {row.path: row.id for row in rows}
