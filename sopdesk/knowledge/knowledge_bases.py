"""Creating, sharing, reindexing and deleting knowledge bases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from sopdesk.access import agent_rules, audit, rules
from sopdesk.access.callers import Caller, checked_name
from sopdesk.access.groups import slips_in
from sopdesk.access.sharing import checked_sharing
from sopdesk.cautions import Warned, ask_first, caution, listed
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import ConflictError, InvalidInputError
from sopdesk.ingest.reindex import reindex
from sopdesk.ingest.report import OnProgress
from sopdesk.settings import Settings
from sopdesk.store import documents, knowledge_bases, tables, traces, verified
from sopdesk.store.database import Database
from sopdesk.store.knowledge_bases import DEFAULT, Access, KnowledgeBase
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.text.fold import tidy

_LONGEST_DESCRIPTION, _LONGEST_CONTACT = 2000, 500


class KnowledgeBaseInfo(Warned, KnowledgeBase, frozen=True):
    documents: int  # that the caller may read


@dataclass(frozen=True)
class KnowledgeBases:
    _database: Database
    _encoders: Encoders
    _settings: Settings
    _caller: Caller

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[KnowledgeBaseInfo]:
        with self._database.reading() as connection:
            bases = [self._info(connection, base) for base in rules.readable(connection, self._caller)]
        return page_of(bases, cursor, limit)

    def get(self, name: str) -> KnowledgeBaseInfo:
        with self._database.reading() as connection:
            return self._info(connection, rules.readable(connection, self._caller, [name])[0])

    def require_editable(self, name: str) -> None:
        with self._database.reading() as connection:
            rules.editable(connection, self._caller, name)

    def create(
        self,
        name: str,
        *,
        description: str = "",
        access: Access = "private",
        groups: Sequence[str] = (),
        exist_ok: bool = False,
        contact: str = "",
    ) -> KnowledgeBaseInfo:
        columns = {"description": _checked_description(description), **checked_sharing(access, groups)}
        columns["contact"] = _checked_contact(contact)
        with self._database.writing() as connection:
            exists = knowledge_bases.load(connection, checked_name("knowledge base", name)) is not None
            if not (exists and exist_ok):
                rules.require_editor(self._caller, "create a knowledge base")
            slips = caution(*slips_in(connection, self._caller, columns["groups"]))
            if not exists:
                from sopdesk.agent import references  # most commands need nothing of agents

                references.cut_unless_editable(connection, self._caller, name)
                knowledge_bases.insert(connection, name, self._caller.name, **columns)
                audit.record(connection, self._caller, "kb.create", name, access=access, groups=columns["groups"])
            elif not exist_ok:
                raise ConflictError(f"The name '{name}' is taken. Choose another.")
        return self.get(name).with_warnings(slips)

    def update(
        self,
        name: str,
        *,
        description: str | None = None,
        access: Access | None = None,
        groups: Sequence[str] | None = None,
        contact: str | None = None,
    ) -> KnowledgeBaseInfo:
        """What is left out stays as it was. Any of its editors may change the contact; the rest is for its owner."""
        with self._database.writing() as connection:
            if contact is not None:
                edited = rules.editable(connection, self._caller, name)
                knowledge_bases.update(connection, edited.id, contact=_checked_contact(contact))
                audit.record(connection, self._caller, "kb.contact", name, contact=tidy(contact))
                if (description, access, groups) == (None, None, None):
                    return self._info(connection, rules.editable(connection, self._caller, name))
            base = rules.owned(connection, self._caller, name)
            if name == DEFAULT and access not in (None, "open"):
                raise ConflictError("'default' is always open. Narrow its documents to groups, or create another.")
            description = base.description if description is None else description
            columns = {"description": _checked_description(description), **checked_sharing(access, groups, base)}
            slips = caution(*slips_in(connection, self._caller, columns["groups"]))
            knowledge_bases.update(connection, base.id, **columns)
            audit.record(
                connection, self._caller, "kb.update", name, access=columns["access"], groups=columns["groups"]
            )
        return self.get(name).with_warnings(slips)

    def delete(self, name: str) -> KnowledgeBaseInfo:
        """Returns it as it was, with a warning that names the agents which searched it."""
        from sopdesk.agent import references

        with self._database.writing() as connection:
            base = rules.owned(connection, self._caller, name)
            if name == DEFAULT:
                raise ConflictError("'default' always exists. Delete its documents with: sopdesk doc delete")
            deleted = self._info(connection, base)
            ask_first(lambda: _losses(connection, base))
            using = references.cut(connection, "knowledge base", name)
            names = listed(row.name if agent_rules.may_see(self._caller, row) else "(hidden)" for row in using)
            told = caution(f"These agents search it, and will go without it: {names}.") if using else []
            knowledge_bases.delete(connection, base.id)
            audit.record(connection, self._caller, "kb.delete", name)
        self._database.backend.erase_deleted()
        return deleted.with_warnings(told)

    def reindex(self, name: str, *, on_progress: OnProgress | None = None) -> KnowledgeBaseInfo:
        """Chunk and embed every document again, with the embedder and chunk size that are set now."""
        with self._database.reading() as connection:  # before the embedder is loaded
            rules.owned(connection, self._caller, name)
        reindex(
            self._database, self._encoders, self._settings, self._caller, name, on_progress or (lambda progress: None)
        )
        return self.get(name)

    def _info(self, connection: sa.Connection, base: KnowledgeBase) -> KnowledgeBaseInfo:
        count = documents.count(connection, rules.readable_documents(self._caller, [base]))
        return KnowledgeBaseInfo(**base.model_dump(), documents=count)


def _losses(connection: sa.Connection, base: KnowledgeBase) -> Iterator[str]:
    ids = knowledge_bases.document_ids(connection, base.id)
    yield f"This erases the knowledge base '{base.name}' for good. Documents: {len(ids):,}."
    if answers := traces.answers_affected(connection, ids):
        yield f"Past answers that lose their quotes of it: {answers:,}."
    if stored := verified.count(connection, tables.verified_answers.c.knowledge_base_id == base.id):
        yield f"Verified answers that are erased with it: {stored:,}."


def _checked_description(description: str) -> str:
    if len(description) > _LONGEST_DESCRIPTION:
        raise InvalidInputError(f"A description may have at most {_LONGEST_DESCRIPTION} characters.")
    return tidy(description)


def _checked_contact(contact: str) -> str:
    if len(contact) > _LONGEST_CONTACT:
        raise InvalidInputError(f"A contact may have at most {_LONGEST_CONTACT} characters.")
    return tidy(contact)
