"""Narrowing, ending, taking back and deleting documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

import sqlalchemy as sa

from sopdesk.access import audit, readers, rules
from sopdesk.access.callers import checked_groups
from sopdesk.access.groups import slips_in
from sopdesk.cautions import Warned, ask_first, caution, listed
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError
from sopdesk.ingest import audiences, succession
from sopdesk.ingest.undoing import Undoing
from sopdesk.knowledge.document_reading import DocumentReading
from sopdesk.settings import Day, checked_day
from sopdesk.store import documents, editions, kept_texts, tables, traces, verified
from sopdesk.store.documents import Document
from sopdesk.store.knowledge_bases import DEFAULT
from sopdesk.store.paging import MAX_LIMIT, Page

Action = Literal["set_groups", "set_applies_to", "expire", "reinstate", "delete"]


class Changed(Warned, frozen=True):
    items: list[Document]


@dataclass(frozen=True)
class Documents(DocumentReading):
    _encoders: Encoders

    def set_groups(self, document: str, groups: Sequence[str], knowledge_base: str | None = None) -> Document:
        """Narrow it to these groups. With none, everyone who may read its knowledge base may read it."""
        return self.change_many([document], "set_groups", knowledge_base, groups=groups).items[0]

    def set_applies_to(self, document: str, groups: Sequence[str], knowledge_base: str | None = None) -> Document:
        """Say whose rule it is. With no groups it is everyone's. Who may read it stays as it was."""
        return self.change_many([document], "set_applies_to", knowledge_base, groups=groups).items[0]

    def set_folder_applies_to(self, folder: str, groups: Sequence[str], knowledge_base: str = DEFAULT) -> Changed:
        """For the documents whose paths start with that folder, and for files that come into it later."""
        prefix, whom, columns = folder.replace("\\", "/").strip("/") + "/", checked_groups(groups), tables.documents.c
        with self._database.writing() as connection:
            base = rules.editable(connection, self._caller, knowledge_base)
            # Not LIKE, which ignores case on SQLite alone.
            inside = rules.readable_documents(self._caller, [base]) & (
                sa.func.substr(columns.path, 1, len(prefix)) == prefix
            )
            if not (found := documents.by_ids(connection, sorted(documents.ids_where(connection, inside)))):
                raise NotFoundError(f"No document's path starts with {prefix[:200]!r}. See: sopdesk doc list")
            for source_id in connection.scalars(sa.select(columns.source_id).where(inside).distinct()).all():
                audiences.remember(connection, source_id, prefix, whom)
            changed = self._set_applies_to(connection, found, whom)
        return Changed(items=changed).with_warnings(changed[0].warnings)

    def expire(self, document: str, knowledge_base: str | None = None, *, on: Day = None) -> Document:
        """From that day, or today, it no longer answers. It still does for earlier days."""
        return self.change_many([document], "expire", knowledge_base, on=on).items[0]

    def reinstate(self, document: str, knowledge_base: str | None = None) -> Document:
        """Undo `expire` or `supersede`."""
        return self.change_many([document], "reinstate", knowledge_base).items[0]

    def delete(self, document: str, knowledge_base: str | None = None, *, edition: int | None = None) -> Document:
        """Remove it with all its editions, or one edition that was a mistake. Its file on disk is left alone."""
        if edition is None:
            return self.change_many([document], "delete", knowledge_base).items[0]
        with self._changing(document, knowledge_base, "document.delete", edition=edition) as (connection, found):
            chosen = self._edition(found, edition)
            if len(found.editions) == 1:
                raise ConflictError(f"That is the only edition of {found.document}. Delete the document instead.")
            ask_first(lambda: _losses(connection, [found], edition))
            told = caution(*succession.give_back(connection, self._caller, found, self._settings.today(), chosen))
            editions.delete(connection, found.document_id, chosen)
            deleted = self._shown(connection, found).with_warnings(told)
        self._database.backend.erase_deleted()
        return deleted

    def change_many(
        self,
        names: Sequence[str],
        action: Action,
        knowledge_base: str | None = None,
        *,
        groups: Sequence[str] | None = None,
        on: Day = None,
    ) -> Page[Document]:
        """All of them change, or none. `groups` is for set_groups and set_applies_to, and `on` for expire."""
        if action not in get_args(Action) or (groups is None) == action.startswith("set_"):
            raise InvalidInputError(
                "The action is set_groups or set_applies_to, with groups, or else expire, reinstate or delete."
            )
        if not 1 <= len(names) <= MAX_LIMIT:
            raise InvalidInputError(f"Name 1 to {MAX_LIMIT:,} documents.")
        with self._database.writing() as connection:
            named = (rules.editable_document(connection, self._caller, name, knowledge_base) for name in names)
            found = list({each.document_id: each for each in named}.values())
            if action == "delete":
                changed = self._delete(connection, found)
            elif groups is not None:
                change = self._set_groups if action == "set_groups" else self._set_applies_to
                changed = change(connection, found, checked_groups(groups))
            else:
                day = checked_day(on) or self._settings.today()
                changed = self._set_expiry(connection, found, day if action == "expire" else None)
        if action == "delete":
            self._database.backend.erase_deleted()
        return Page(items=changed)

    def redate(
        self, document: str, edition: int, effective_from: date | str, knowledge_base: str | None = None
    ) -> Document:
        """Change the day from which an edition holds."""
        day = checked_day(effective_from) or self._settings.today()
        details = {"edition": edition, "effective_from": day}
        with self._changing(document, knowledge_base, "document.redate", **details) as (connection, found):
            succession.redate(connection, found.document_id, self._edition(found, edition), day)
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

    def undo(self, document: str, knowledge_base: str | None = None, *, redo: bool = False) -> Document:
        """Take back its last upload, so that the text before holds again. `redo` brings back what was taken back."""
        with self._database.reading() as connection:
            found = rules.editable_document(connection, self._caller, document, knowledge_base)
        undoing = Undoing(self._database, self._encoders, self._settings, self._caller, found)
        told = undoing.redo() if redo else undoing.undo()
        with self._database.reading() as connection:
            return self._as_it_is_now(connection, found).with_warnings(told)

    def erase_kept_texts(self, document: str, knowledge_base: str | None = None) -> Document:
        """Erase what its uploads overwrote and its undos took back. Its editions stay."""
        with self._changing(document, knowledge_base, "document.erase_kept_texts") as (connection, found):
            numbers = kept_texts.numbers(connection, found.document_id)
            for number in set(numbers):  # a stored answer does not tell which text of an edition it quoted
                ask_first(lambda: [f"This erases the texts that an undo could bring back: {len(numbers)}."])
                traces.erase(connection, [found.document_id], number)
            kept_texts.erase(connection, found.document_id)
            verified.erase_former_texts(connection, found.document_id)
            shown = self._shown(connection, found)
        self._database.backend.erase_deleted()
        return shown

    def _set_groups(self, connection: sa.Connection, found: list[Document], groups: list[str]) -> list[Document]:
        mistakes = readers.mistakes_in(connection, self._caller, groups)
        readers.foresee(connection, self._caller, found, groups)
        for each in found:
            readers.change(connection, self._caller, each, groups)
        return [self._as_it_is_now(connection, each).with_warnings(mistakes) for each in found]

    def _set_applies_to(self, connection: sa.Connection, found: list[Document], groups: list[str]) -> list[Document]:
        slips = caution(*slips_in(connection, self._caller, groups))
        for each in found:
            audiences.change(connection, self._caller, each, groups)
        return [self._as_it_is_now(connection, each).with_warnings(slips) for each in found]

    def _set_expiry(self, connection: sa.Connection, found: list[Document], day: date | None) -> list[Document]:
        if day and len(found) > 1:
            ask_first(lambda: [f"From {day}, these no longer answer: {listed(each.document for each in found)}."])
        for each in found:
            action, details = ("document.expire", {"on": day}) if day else ("document.reinstate", {})
            self._audit(connection, action, each, **details)
            succession.set_expiry(connection, each, day)
        return [self._as_it_is_now(connection, each) for each in found]

    def _delete(self, connection: sa.Connection, found: list[Document]) -> list[Document]:
        ask_first(lambda: _losses(connection, found))
        deleted = []
        for each in found:
            self._audit(connection, "document.delete", each, edition=None)
            told = caution(*succession.delete(connection, self._caller, each.document_id, self._settings.today()))
            deleted.append(self._shown(connection, each).with_warnings(told))
        return deleted

    @contextmanager
    def _changing(
        self, document: str, knowledge_base: str | None, action: str, **details: object
    ) -> Iterator[tuple[sa.Connection, Document]]:
        with self._database.writing() as connection:
            found = rules.editable_document(connection, self._caller, document, knowledge_base)
            self._audit(connection, action, found, **details)
            yield connection, found

    def _audit(self, connection: sa.Connection, action: str, document: Document, **details: object) -> None:
        audit.record(
            connection, self._caller, action, document.document, knowledge_base=document.knowledge_base, **details
        )

    def _as_it_is_now(self, connection: sa.Connection, document: Document) -> Document:
        return self._shown(connection, documents.by_id(connection, document.document_id))


def _losses(connection: sa.Connection, found: Sequence[Document], edition: int | None = None) -> Iterator[str]:
    names = listed(each.document for each in found)
    if edition:
        yield f"This erases edition {edition} of {names} for good."
    else:
        yield f"This erases {names} for good. Editions: {sum(len(each.editions) for each in found):,}."
    if answers := traces.answers_affected(connection, [each.document_id for each in found], edition):
        yield f"Past answers that lose their quotes of it: {answers:,}."
    theirs = tables.verified_passages.c.document_id.in_([each.document_id for each in found])
    if not edition and (lapsing := verified.count(connection, theirs)):
        yield f"Verified answers that will need review: {lapsing:,}."
