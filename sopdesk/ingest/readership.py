"""Decides who may read a document that is being stored. A copy or a revision is no more open than its original."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError
from sopdesk.ingest.items import Item
from sopdesk.ingest.planning import UPLOADS
from sopdesk.store import documents, tables
from sopdesk.store.documents import Document


@dataclass(frozen=True)
class Readership:
    connection: sa.Connection
    caller: Caller
    knowledge_base: str
    item: Item
    given: Sequence[str] | None  # --group
    superseded: Document | None

    def add(self, digest: str) -> tuple[str, list[str]]:
        """Stores a new document with its readers. Returns its id, and warnings."""
        namesakes, warnings = self._namesakes(), []
        inherited = self._inherited(digest, namesakes) if self.given is None else []
        document_id = documents.insert(self.connection, self.item.source, self.item.path)
        groups = (self.item.default_groups or inherited) if self.given is None else self.given
        documents.set_groups(self.connection, document_id, groups)
        if namesakes:
            warnings.append(
                f"Another document has this name, and both will answer. If this one replaces it, run: "
                f"sopdesk doc supersede {namesakes[0].document_id} {document_id}"
            )
        if inherited and not self.item.default_groups:
            warnings.append(
                f"It is a copy or revision of a narrowed document, so only {', '.join(inherited)} may read it."
            )
        return document_id, warnings + self._locks_out()

    def update(self, document_id: str) -> tuple[str, list[str]]:
        old, present = self.superseded, documents.groups_of(self.connection, [document_id])[document_id]
        if self.given is not None:
            documents.set_groups(self.connection, document_id, self.given)
        elif old and old.groups and not (present and set(present) <= set(old.groups)):
            # The revision of a narrowed document may happen to have an open one's name.
            raise InvalidInputError(
                f"A document with this name has more readers than {old.document}. Rename the file, or give its groups."
            )
        return document_id, self._locks_out()

    def _locks_out(self) -> list[str]:
        if self.given and not self.caller.is_admin and set(self.given).isdisjoint(self.caller.groups):
            return ["You are in none of its groups, so only they or an admin can now read or change it."]
        return []

    def _namesakes(self) -> list[Document]:
        """A revision often comes alone by another route: as an upload, or from the downloads folder."""
        item, columns = self.item, tables.documents.c
        is_upload = item.source.name == UPLOADS
        if item.is_in_folder or self.superseded or ("/" in item.path and not is_upload):
            return []
        named = (columns.path == item.path) | columns.path.endswith(f"/{item.path}", autoescape=True)
        # An uploaded folder's own name is in its files' paths, and an ingested folder's is not.
        outside_folder = columns.path == item.path.partition("/")[2]
        alike = (named | outside_folder) if is_upload else named & (columns.source_id != item.source.id)
        readable = rules.documents_in(self.connection, self.caller, self.knowledge_base)
        return documents.load(self.connection, readable & alike & columns.expires_on.is_(None))

    def _inherited(self, digest: str, namesakes: list[Document]) -> list[str]:
        source = self.item.source
        copied = (
            documents.groups_by_digest(self.connection, source.knowledge_base_id, digest) if source.location else []
        )
        narrowed = {tuple(each.groups) for each in ([self.superseded] if self.superseded else namesakes) if each.groups}
        if len(narrowed) > 1 and not (copied or self.item.default_groups):
            raise InvalidInputError("Documents with this name have different readers. Give this one's groups.")
        return copied or list(next(iter(narrowed), ()))
