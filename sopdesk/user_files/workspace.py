"""Each user's own text files. They are rows, so a path can reach nothing on disk and every replica has them."""

import re
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError, NotFoundError, TooLargeError
from sopdesk.store.database import Database
from sopdesk.store.paging import Page
from sopdesk.store.tables import workspace_files as files

MOST_FILES = 200


class WorkspaceFile(BaseModel, frozen=True):
    path: str
    characters: int
    created_at: datetime


@dataclass(frozen=True)
class Workspace:
    _database: Database
    _caller: Caller

    def list(self) -> Page[WorkspaceFile]:
        query = sa.select(files.c.path, sa.func.length(files.c.text).label("characters"), files.c.created_at)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(files.c.user == self._caller.name).order_by(files.c.path))
            return Page(items=[WorkspaceFile(**row) for row in rows.mappings()])

    def read(self, path: str) -> str:
        with self._database.reading() as connection:
            return self._text(connection, path)

    def write(self, path: str, text: str) -> None:
        with self._database.writing() as connection:
            connection.execute(files.delete().where(self._file(path)))
            held = sa.select(sa.func.count()).select_from(files).where(files.c.user == self._caller.name)
            if connection.execute(held).scalar_one() >= MOST_FILES:
                raise TooLargeError(f"A workspace holds {MOST_FILES} files. Delete one first.")
            connection.execute(files.insert().values(user=self._caller.name, path=checked_path(path), text=text))

    def delete(self, path: str) -> None:
        with self._database.writing() as connection:
            self._text(connection, path)
            connection.execute(files.delete().where(self._file(path)))

    def _text(self, connection: sa.Connection, path: str) -> str:
        if (text := connection.scalar(sa.select(files.c.text).where(self._file(path)))) is None:
            raise NotFoundError(f"Your workspace has no file {path[:200]!r}.")
        return str(text)

    def _file(self, path: str) -> sa.ColumnElement[bool]:
        return (files.c.user == self._caller.name) & (files.c.path == checked_path(path))


def checked_path(path: str) -> str:
    parts = [part for part in re.split(r"[/\\]", path.strip()) if part not in ("", ".")]
    if not parts or ".." in parts or len(path) > 200 or not "".join(path.split()).isprintable() or "\n" in path:
        raise InvalidInputError("path: give a name of up to 200 characters inside the workspace, such as notes/a.txt.")
    return "/".join(parts)
