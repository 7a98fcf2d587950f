"""Decides who may read a document that is being stored. A copy or a revision is no more open than its original."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from sopdesk.access import readers, rules
from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError
from sopdesk.ingest.items import Item
from sopdesk.ingest.lookalikes import narrowed_lookalikes
from sopdesk.ingest.planning import UPLOADS
from sopdesk.store import documents, tables
from sopdesk.store.documents import Document
from sopdesk.store.editions import EditionContent


@dataclass(frozen=True)
class Readership:
    connection: sa.Connection
    caller: Caller
    knowledge_base: str
    item: Item
    given: Sequence[str] | None  # --group
    superseded: Document | None

    def add(self, edition: EditionContent) -> tuple[str, list[str]]:
        """Stores a new document with its readers. Returns its id, and warnings."""
        namesakes, warnings = self._namesakes(), []
        originals = self._originals(edition, namesakes) if self.given is None else []
        groups = (_shared_by(originals) or self.item.default_groups) if self.given is None else self.given
        document_id = documents.insert(self.connection, self.item.source, self.item.path)
        documents.set_groups(self.connection, document_id, groups)
        if namesakes:
            warnings.append(
                f"Another document has this name, and both will answer. If this one replaces it, run: "
                f"sopdesk doc supersede {namesakes[0].document_id} {document_id}"
            )
        if originals:
            warnings.append(self._why_narrowed(originals[0], document_id, groups))
        return document_id, warnings

    def update(self, document: Document) -> list[str]:
        old = self.superseded
        if self.given is not None:
            return readers.change(self.connection, self.caller, document, self.given)
        if old and readers.opens(old.groups, document.groups):
            # The revision of a narrowed document may happen to have an open one's name.
            raise InvalidInputError(
                f"A document with this name has more readers than {old.document}. Rename the file, or give its groups."
            )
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

    def _originals(self, edition: EditionContent, namesakes: list[Document]) -> list[Document]:
        """The narrowed documents that it is taken to be a copy or revision of."""
        item, source = self.item, self.item.source
        known = [each for each in ([self.superseded] if self.superseded else namesakes) if each.groups]
        if not known:
            # An upload must not tell its sender what a document says that is closed to them.
            inside = tables.documents.c.knowledge_base_id == source.knowledge_base_id
            among = inside if source.location else rules.documents_in(self.connection, self.caller, self.knowledge_base)
            known = narrowed_lookalikes(self.connection, among, item, edition)
        if not item.default_groups:
            return known
        # Its folder's groups were asked for, so they yield only to a neighbour that was narrowed further.
        beside = [each for each in known if each.source == source.name and set(each.groups) != set(item.default_groups)]
        return [each for each in beside if source.default_groups(each.document) == item.default_groups]

    def _why_narrowed(self, original: Document, document_id: str, groups: Sequence[str]) -> str:
        why = f"It looks like a copy or revision of a narrowed document, so only {', '.join(groups)} may read it."
        to_open = f"To open it: sopdesk doc edit {document_id} --no-groups"
        if self.superseded or not self.caller.may_use(original.groups):
            return f"{why} {to_open}"
        to_link = f"If it replaces {original.document}, run: sopdesk doc supersede {original.document_id} {document_id}"
        return f"{why} {to_link}. {to_open}"


def _shared_by(originals: Sequence[Document]) -> list[str]:
    if not originals:
        return []
    shared = set.intersection(*(set(each.groups) for each in originals))
    if not shared:
        raise InvalidInputError("The documents that it looks like have different readers. Give this one's groups.")
    return sorted(shared)
