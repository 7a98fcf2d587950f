"""Takes back a document's last upload, or brings back the one that was last taken back. No text is lost either way."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from sopdesk.access import audit, readers, rules
from sopdesk.access.callers import Caller
from sopdesk.cautions import listed
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import ConflictError
from sopdesk.ingest import succession
from sopdesk.ingest.embedding import chunk_recipe, claim_embedder, embed_sections
from sopdesk.settings import Settings
from sopdesk.store import editions, kept_texts
from sopdesk.store.database import Database
from sopdesk.store.documents import Document
from sopdesk.store.editions import Edition, EditionContent
from sopdesk.text.abbreviations import defined_abbreviations


@dataclass(frozen=True)
class Undoing:
    database: Database
    encoders: Encoders
    settings: Settings
    caller: Caller
    document: Document

    def undo(self) -> list[str]:
        """Returns warnings."""
        document, last = self.document, _last_uploaded(self.document)
        with self.database.reading() as connection:
            if not can_undo(connection, document):
                raise ConflictError(f"No upload has overwritten {document.document}. To remove it: sopdesk doc delete")
            kept_id = kept_texts.newest(connection, document.document_id, False, last.number)
        kept, content = self._content(kept_id) if kept_id else (None, None)
        before, after = last.readers_change or ([], None)
        with self.database.writing() as connection:
            self._begin(connection, "document.undo", kept_id, content, edition=last.number)
            editions.withdraw(connection, document.document_id, last)
            if kept and content:
                editions.insert(connection, document.document_id, last.number, last.effective_from, content)
                told = succession.still_ended(connection, self.caller, document)
                told += self._only_for(connection, kept.readers if after is None else before)
            else:
                told = succession.give_back(connection, self.caller, document, self.settings.today(), last)
                told += self._only_for(connection, before) if after == document.groups else []
        if after == document.groups and readers.opens(after, before) and not readers.opens(before, after):
            told.append(f"It stays only for {listed(after)}, as that upload left it. To change that: sopdesk doc edit")
        return told

    def redo(self) -> list[str]:
        document = self.document
        with self.database.reading() as connection:
            if not (kept_id := kept_texts.newest(connection, document.document_id, is_undone=True)):
                raise ConflictError(f"No upload of {document.document} has been undone.")
        kept, content = self._content(kept_id)
        day = next((each for each in document.editions if each.number == kept.number), kept).effective_from
        with self.database.writing() as connection:
            self._begin(connection, "document.redo", kept_id, content)
            editions.save(connection, document.document_id, day, replace(content, upload={}), kept.number)
            told = succession.take_over_again(
                connection, self.caller, document, kept.superseded, day, self.settings.today()
            )
            return [*told, *self._only_for(connection, kept.readers)]

    def _content(self, kept_id: int) -> tuple[kept_texts.KeptText, EditionContent]:
        with self.database.reading() as connection:
            rules.editable(connection, self.caller, self.document.knowledge_base).require_embedder(
                self.encoders.embedder_name
            )
            kept, original = kept_texts.load(connection, kept_id)
        return kept, EditionContent(
            original=original,
            digest=kept.digest,
            recipe=f"{kept.recipe.partition(' ')[0]} {chunk_recipe(self.settings)}",
            title=kept.title,
            markdown=kept.markdown,
            warnings=kept.warnings,
            abbreviations=defined_abbreviations(kept.markdown),
            embedder=self.encoders.embedder_name,
            sections=embed_sections(kept.title, kept.sections, self.encoders.embedder, self.settings),
            upload={"created_at": kept.created_at, "readers_change": kept.readers_change},
        )

    def _begin(
        self,
        connection: sa.Connection,
        action: str,
        kept_id: int | None,
        content: EditionContent | None,
        **details: object,
    ) -> None:
        """The text was embedded outside the transaction, so someone may have changed the document since."""
        document = self.document
        if rules.editable_document(connection, self.caller, document.document_id, None) != document:
            raise ConflictError(f"Someone has just changed {document.document}. Look at it again first.")
        if kept_id and content:
            claim_embedder(connection, rules.editable(connection, self.caller, document.knowledge_base), content)
            if not kept_texts.release(connection, kept_id):
                raise ConflictError(f"That text of {document.document} has just been erased.")
        audit.record(
            connection, self.caller, action, document.document, knowledge_base=document.knowledge_base, **details
        )

    def _only_for(self, connection: sa.Connection, its_readers: list[str]) -> list[str]:
        """A text that comes back is shown to nobody new. An undo never opens a document to all."""
        present = self.document.groups
        if not readers.opens(its_readers, present):
            return []
        narrowed = [name for name in its_readers if name in present] or its_readers
        return readers.change(connection, self.caller, self.document, narrowed, ask=True)


def can_undo(connection: sa.Connection, document: Document) -> bool:
    overwritten = kept_texts.newest(connection, document.document_id, False, _last_uploaded(document).number)
    return bool(overwritten) or len(document.editions) > 1


def _last_uploaded(document: Document) -> Edition:
    return max(document.editions, key=lambda edition: (edition.created_at, edition.number))
