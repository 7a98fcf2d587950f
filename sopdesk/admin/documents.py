"""Listing, reading and deleting documents."""

from dataclasses import dataclass

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.errors import ConflictError, NotFoundError
from sopdesk.settings import Settings
from sopdesk.store import documents, editions, tables
from sopdesk.store.database import Database
from sopdesk.store.documents import Document
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from


class DocumentWithText(Document, frozen=True):
    text: str  # the edition in force today, as it was read


@dataclass(frozen=True)
class Documents:
    """A document is named by its id, or by its path where only one has that path."""

    _database: Database
    _settings: Settings
    _caller: Caller

    def list(
        self, knowledge_base: str | None = None, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None
    ) -> Page[Document]:
        offset = offset_of(cursor, limit)
        with self._database.reading() as connection:
            found = documents.load(connection, self._readable(connection, knowledge_base), offset, limit + 1)
        return page_from([self._shown(document) for document in found], offset, limit)

    def get(self, document: str, knowledge_base: str | None = None) -> DocumentWithText:
        with self._database.reading() as connection:
            found = self._find(connection, document, knowledge_base)
            edition = editions.in_force(found.editions, self._settings.today()) or found.editions[0]
            return DocumentWithText(**dict(self._shown(found)), text=editions.markdown_of(connection, edition.id))

    def delete(self, document: str, knowledge_base: str | None = None) -> Document:
        """Remove it with all its editions. Its file on disk is left alone."""
        with self._database.writing() as connection:
            found = self._find(connection, document, knowledge_base)
            rules.editable(connection, self._caller, found.knowledge_base)
            documents.delete(connection, found.document_id)
        return self._shown(found)

    def _readable(self, connection: sa.Connection, knowledge_base: str | None) -> sa.ColumnElement[bool]:
        bases = rules.readable(connection, self._caller, None if knowledge_base is None else [knowledge_base])
        return rules.readable_documents(self._caller, bases)

    def _find(self, connection: sa.Connection, name: str, knowledge_base: str | None) -> Document:
        named = (tables.documents.c.id == name) | (tables.documents.c.path == name)
        found = documents.load(connection, self._readable(connection, knowledge_base) & named)
        if not found:
            raise NotFoundError(f"There is no document with the id or path {name[:200]!r}. See: sopdesk doc list")
        if len(found) > 1:
            choices = "; ".join(f"{d.document_id} ({d.knowledge_base}, {d.source})" for d in map(self._shown, found))
            raise ConflictError(f"{len(found)} documents have the path {name!r}. Give the id of one: {choices}")
        return found[0]

    def _shown(self, document: Document) -> Document:
        """Only an admin sees where folders are on the server."""
        hidden = {"source": document.source.rpartition("/")[2]}
        return document if self._caller.is_admin else document.model_copy(update=hidden)
