"""Listing, reading, narrowing, ending and deleting documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller, checked_groups
from sopdesk.errors import ConflictError, NotFoundError
from sopdesk.ingest import succession
from sopdesk.knowledge.excerpts import Excerpt, SectionText, excerpt_of, sections_of
from sopdesk.knowledge.history import EditionChanges, changes_between
from sopdesk.parsing.page_picture import page_picture
from sopdesk.retrieval.results import SourceFields
from sopdesk.settings import Day, Settings, checked_day
from sopdesk.store import chunks, documents, editions, tables
from sopdesk.store.database import Database
from sopdesk.store.documents import Document
from sopdesk.store.editions import Edition
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from


class DocumentWithText(Document, frozen=True):
    edition: int  # the one that `text` is from
    text: str  # as it was read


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
            readable = rules.documents_in(connection, self._caller, knowledge_base)
            found = documents.load(connection, readable, offset, limit + 1)
            return page_from([self._shown(connection, document) for document in found], offset, limit)

    def get(self, document: str, knowledge_base: str | None = None, *, edition: int | None = None) -> DocumentWithText:
        """With the text of that edition, or of today's."""
        with self._database.reading() as connection:
            found = rules.readable_document(connection, self._caller, document, knowledge_base)
            chosen = self._edition(found, edition)
            text = editions.markdown_of(connection, chosen.id)
            return DocumentWithText(**dict(self._shown(connection, found)), edition=chosen.number, text=text)

    def original(self, document: str, knowledge_base: str | None = None, *, edition: int | None = None) -> bytes:
        """The file as it was ingested."""
        with self._database.reading() as connection:
            found = rules.readable_document(connection, self._caller, document, knowledge_base)
            return editions.original_of(connection, self._edition(found, edition).id)

    def sections(
        self,
        document: str,
        knowledge_base: str | None = None,
        *,
        edition: int | None = None,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[SectionText]:
        """As it was cut up for search."""
        with self._database.reading() as connection:
            found = rules.readable_document(connection, self._caller, document, knowledge_base)
            [base] = rules.readable(connection, self._caller, [found.knowledge_base])
            return sections_of(connection, self._edition(found, edition).id, base.embedder, limit, cursor)

    def excerpt(self, source: SourceFields, quotes: Sequence[str], answer: str = "") -> Excerpt | None:
        """The section behind a citation. None if the document no longer has those words there."""
        with self._database.reading() as connection:
            found = rules.readable_document(connection, self._caller, source.document_id, None)
            edition = next((each for each in found.editions if each.number == source.edition), None)
            return excerpt_of(connection, edition.id, source, quotes, answer) if edition else None

    def page_picture(self, source: SourceFields, quotes: Sequence[str] = ()) -> bytes:
        """A PNG of the PDF page that a citation names."""
        pdf = self.original(source.document_id, edition=source.edition)
        if not source.page or b"%PDF-" not in pdf[:1024]:
            raise NotFoundError(f"{source.document} is not a PDF, so its pages have no pictures.")
        return page_picture(pdf, source.page, quotes)

    def history(self, document: str, knowledge_base: str | None = None) -> Page[EditionChanges]:
        """The editions, earliest in force first, each with what it changed."""
        with self._database.reading() as connection:
            history = rules.readable_document(connection, self._caller, document, knowledge_base).editions
            texts = [chunks.load_sections(connection, tables.sections.c.edition_id == each.id) for each in history]
        changes = [None, *(changes_between(old.values(), new.values()) for old, new in pairwise(texts))]
        return Page(
            items=[EditionChanges(**dict(each), changes=its) for each, its in zip(history, changes, strict=True)]
        )

    def set_groups(self, document: str, groups: Sequence[str], knowledge_base: str | None = None) -> Document:
        """Narrow it to these groups. With none, everyone who may read its knowledge base may read it."""
        names = checked_groups(groups)
        with self._changing(document, knowledge_base, "document.groups", groups=names) as (connection, found):
            documents.set_groups(connection, found.document_id, names)
            return self._as_it_is_now(connection, found)

    def redate(
        self, document: str, edition: int, effective_from: date | str, knowledge_base: str | None = None
    ) -> Document:
        """Change the day from which an edition holds."""
        day = checked_day(effective_from) or self._settings.today()
        details = {"edition": edition, "effective_from": day}
        with self._changing(document, knowledge_base, "document.redate", **details) as (connection, found):
            succession.redate(connection, found.document_id, self._edition(found, edition), day)
            return self._as_it_is_now(connection, found)

    def expire(self, document: str, knowledge_base: str | None = None, *, on: Day = None) -> Document:
        """From that day, or today, it no longer answers. It still does for earlier days."""
        day = checked_day(on) or self._settings.today()
        with self._changing(document, knowledge_base, "document.expire", on=day) as (connection, found):
            succession.set_expiry(connection, found, day)
            return self._as_it_is_now(connection, found)

    def supersede(self, document: str, by: str, knowledge_base: str | None = None, *, on: Day = None) -> Document:
        """It expires on the day that `by` takes over: `on`, else the date of `by`'s last edition, else today."""
        with self._database.writing() as connection:
            old = rules.editable_document(connection, self._caller, document, knowledge_base)
            new = rules.readable_document(connection, self._caller, by, old.knowledge_base)
            succession.supersede(
                connection, self._caller, old, new.document_id, checked_day(on), self._settings.today()
            )
            return self._as_it_is_now(connection, old)

    def reinstate(self, document: str, knowledge_base: str | None = None) -> Document:
        """Undo `expire` or `supersede`."""
        with self._changing(document, knowledge_base, "document.reinstate") as (connection, found):
            succession.set_expiry(connection, found, None)
            return self._as_it_is_now(connection, found)

    def delete(self, document: str, knowledge_base: str | None = None, *, edition: int | None = None) -> Document:
        """Remove it with all its editions, or one edition that was a mistake. Its file on disk is left alone."""
        with self._changing(document, knowledge_base, "document.delete", edition=edition) as (connection, found):
            if edition is None:
                succession.delete(connection, found.document_id, self._settings.today())
            else:
                chosen = self._edition(found, edition)
                if len(found.editions) == 1:
                    raise ConflictError(f"That is the only edition of {found.document}. Delete the document instead.")
                editions.delete(connection, found.document_id, chosen.id)
            deleted = self._shown(connection, found)
        self._database.backend.erase_deleted()
        return deleted

    @contextmanager
    def _changing(
        self, document: str, knowledge_base: str | None, action: str, **details: object
    ) -> Iterator[tuple[sa.Connection, Document]]:
        with self._database.writing() as connection:
            found = rules.editable_document(connection, self._caller, document, knowledge_base)
            audit.record(
                connection, self._caller, action, found.document, knowledge_base=found.knowledge_base, **details
            )
            yield connection, found

    def _edition(self, document: Document, number: int | None) -> Edition:
        if number is None:
            return editions.in_force(document.editions, self._settings.today()) or document.editions[0]
        by_number = {edition.number: edition for edition in document.editions}
        if number not in by_number:
            raise NotFoundError(f"{document.document} has only the editions {', '.join(map(str, sorted(by_number)))}.")
        return by_number[number]

    def _as_it_is_now(self, connection: sa.Connection, document: Document) -> Document:
        return self._shown(connection, documents.by_id(connection, document.document_id))

    def _shown(self, connection: sa.Connection, document: Document) -> Document:
        hidden: dict[str, str | None] = {"source": rules.source_shown(self._caller, document)}
        if document.superseded_by:
            successor = tables.documents.c.id == document.superseded_by
            if not documents.exists(connection, rules.documents_in(connection, self._caller) & successor):
                hidden["superseded_by"] = None
        return document.model_copy(update=hidden)
