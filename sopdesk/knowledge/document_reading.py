"""Listing and reading documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.errors import NotFoundError
from sopdesk.ingest.undoing import can_undo
from sopdesk.knowledge.document_filters import DocumentFilter, Order, State
from sopdesk.knowledge.excerpts import Excerpt, SectionText, excerpt_of, sections_of
from sopdesk.knowledge.history import EditionChanges, changes_between
from sopdesk.parsing.page_picture import page_picture
from sopdesk.retrieval.results import SourceFields
from sopdesk.settings import Settings
from sopdesk.store import chunks, documents, editions, kept_texts, tables
from sopdesk.store.database import Database
from sopdesk.store.documents import Document
from sopdesk.store.editions import Edition
from sopdesk.store.paging import DEFAULT_LIMIT, Page, offset_of, page_from
from sopdesk.validation import validated


class DocumentWithText(Document, frozen=True):
    edition: int  # the one that `text` is from
    text: str  # as it was read
    can_undo: bool = False
    can_redo: bool = False
    kept_texts: int = 0  # that an upload overwrote or an undo took back


@dataclass(frozen=True)
class DocumentReading:
    """A document is named by its id, or by its path where only one has that path."""

    _database: Database
    _settings: Settings
    _caller: Caller

    def list(
        self,
        knowledge_base: str | None = None,
        *,
        search: str = "",
        group: str | None = None,
        state: State | None = None,
        sort: Order = "name",
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[Document]:
        """`search` is words of the path or title, in either Chinese script."""
        offset = offset_of(cursor, limit)
        wanted = validated(DocumentFilter, {"search": search, "group": group, "state": state, "sort": sort})
        with self._database.reading() as connection:
            readable = rules.documents_in(connection, self._caller, knowledge_base)
            if wanted == DocumentFilter():
                found = documents.load(connection, readable, offset, limit + 1)
            else:
                every = documents.by_ids(connection, [*documents.ids_where(connection, readable)])
                found = wanted.applied(every, self._settings.today())[offset:][: limit + 1]
            return page_from([self._shown(connection, document) for document in found], offset, limit)

    def get(self, document: str, knowledge_base: str | None = None, *, edition: int | None = None) -> DocumentWithText:
        """With the text of that edition, or of today's."""
        with self._database.reading() as connection:
            found = rules.readable_document(connection, self._caller, document, knowledge_base)
            chosen = self._edition(found, edition)
            return DocumentWithText(
                **dict(self._shown(connection, found)),
                edition=chosen.number,
                text=editions.markdown_of(connection, chosen.id),
                can_undo=can_undo(connection, found),
                can_redo=kept_texts.newest(connection, found.document_id, is_undone=True) is not None,
                kept_texts=len(kept_texts.numbers(connection, found.document_id)),
            )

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

    def _edition(self, document: Document, number: int | None) -> Edition:
        if number is None:
            return editions.in_force(document.editions, self._settings.today()) or document.editions[0]
        by_number = {edition.number: edition for edition in document.editions}
        if number not in by_number:
            raise NotFoundError(f"{document.document} has only the editions {', '.join(map(str, sorted(by_number)))}.")
        return by_number[number]

    def _shown(self, connection: sa.Connection, document: Document) -> Document:
        hidden: dict[str, str | None] = {"source": rules.source_shown(self._caller, document)}
        if document.superseded_by:
            successor = tables.documents.c.id == document.superseded_by
            if not documents.exists(connection, rules.documents_in(connection, self._caller) & successor):
                hidden["superseded_by"] = None
        return document.model_copy(update=hidden)
