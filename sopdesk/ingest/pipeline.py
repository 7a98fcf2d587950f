"""Takes each item from its bytes to the database, in one transaction a document."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import ForbiddenError, InvalidInputError
from sopdesk.ingest import succession
from sopdesk.ingest.dating import Dating, expired
from sopdesk.ingest.embedding import chunk_recipe, embed_sections
from sopdesk.ingest.items import Content, Item
from sopdesk.ingest.planning import Input, Plan, Planner
from sopdesk.ingest.readership import Readership
from sopdesk.ingest.renames import follow_renames
from sopdesk.ingest.report import FileOutcome, IngestReport, OnProgress, Progress, Status
from sopdesk.parsing.document import structure
from sopdesk.parsing.isolation import IsolatedParser, read_limits, require_size
from sopdesk.settings import Settings
from sopdesk.store import documents, editions, knowledge_bases, sources, tables
from sopdesk.store.database import Database
from sopdesk.store.documents import Document
from sopdesk.store.editions import Edition, EditionContent
from sopdesk.text.abbreviations import defined_abbreviations

# Raise this when readers or chunking improve, and the next ingest reads unchanged files again.
READER_VERSION = 1


@dataclass(frozen=True)
class Ingestion:
    database: Database
    encoders: Encoders
    settings: Settings
    caller: Caller
    knowledge_base: str
    groups: Sequence[str] | None
    effective_from: date | None
    supersedes: str | None = None
    on_saving: Callable[[sa.Connection, FileOutcome], None] | None = None  # runs in the document's transaction

    def run(
        self,
        inputs: Sequence[Input],
        parser: IsolatedParser,
        on_progress: OnProgress,
        *,
        allow_private: bool,
        source: str | None = None,
        prune: bool = False,
    ) -> IngestReport:
        with self.database.reading() as connection:
            base = rules.editable(connection, self.caller, self.knowledge_base)
            self._superseded(connection)
        base.require_embedder(self.encoders.embedder_name)
        limits = read_limits(self.settings)
        plan = Planner(self.database, base.id, source, self.groups, limits, allow_private).plan(inputs)
        if self.supersedes and len(plan.items) > 1:
            raise InvalidInputError(succession.ONE_FILE)

        def report(done: int, item: Item, share: float) -> None:
            on_progress(Progress(item.path, done + share, len(plan.items)))

        outcomes = []
        items = follow_renames(self.database, self.caller, base.name, [*plan.items.values()], self.settings.today())
        for done, item in enumerate(items):
            report(done, item, 0)
            try:
                outcomes.append(self._ingest(item, parser, partial(report, done, item)))
            except (InvalidInputError, ForbiddenError) as error:
                outcomes.append(FileOutcome(document=item.path, status="failed", reason=str(error)))
        removed = self._prune(plan) if prune else ()
        return IngestReport(knowledge_base=base.name, files=[*outcomes, *plan.outcomes, *removed])

    @property
    def _recipe(self) -> str:
        return f"{READER_VERSION} {chunk_recipe(self.settings)}"

    def _ingest(self, item: Item, parser: IsolatedParser, on_share: Callable[[float], None]) -> FileOutcome:
        document_id = self._narrow_first(item)
        content = item.load()
        require_size(len(content.data), read_limits(self.settings))
        digest = hashlib.sha256(content.data).hexdigest()
        with self.database.reading() as connection:
            dating = self._dating(connection, item, document_id)
        same = dating.edition_with(digest)
        if document_id and same and same.recipe == self._recipe:
            return self._keep(item, document_id, same, dating)
        edition = self._prepare(content, digest, parser, on_share)
        with self.database.writing() as connection:
            outcome = self._save(connection, item, edition)
            if self.on_saving:
                self.on_saving(connection, outcome)
        return outcome

    def _narrow_first(self, item: Item) -> str | None:
        """Groups apply to the stored copy even when the file is unchanged, or its new copy cannot be read."""
        with self.database.reading() if self.groups is None else self.database.writing() as connection:
            document_id = self._existing(connection, item)
            if document_id and self.groups is not None and documents.set_groups(connection, document_id, self.groups):
                self._audit(connection, "document.groups", item.path, groups=self.groups)
        return document_id

    def _existing(self, connection: sa.Connection, item: Item) -> str | None:
        document_id = documents.find_id(connection, item.source, item.path)
        if document_id and not self.caller.is_admin:
            bases = rules.readable(connection, self.caller, [self.knowledge_base])
            visible = rules.readable_documents(self.caller, bases) & (tables.documents.c.id == document_id)
            if not documents.exists(connection, visible):
                raise ForbiddenError("You may not store a document under this name. Choose another.")
        return document_id

    def _dating(self, connection: sa.Connection, item: Item, document_id: str | None) -> Dating:
        history = editions.of_document(connection, document_id) if document_id else []
        return Dating(history, self.effective_from, self.settings.today(), item.is_in_folder)

    def _keep(self, item: Item, document_id: str, same: Edition, dating: Dating) -> FileOutcome:
        """Its text is stored already, though its date or what it supersedes may be new."""
        warnings = [*same.warnings, *([f"It was {item.renamed_from} before."] if item.renamed_from else [])]
        day = dating.new_day(same)
        if day or self.supersedes:
            with self.database.writing() as connection:
                rules.editable_document(connection, self.caller, document_id, self.knowledge_base)
                if day:
                    succession.redate(connection, document_id, same, day)
                    self._audit(connection, "document.redate", item.path, edition=same.number, effective_from=day)
                    warnings.append(f"Edition {same.number} now holds from {day}, and not from {same.effective_from}.")
                self._take_over(connection, document_id)
        else:
            warnings += dating.why_unmoved(same)
        status: Status = "updated" if day or item.renamed_from else "unchanged"
        return FileOutcome(document=item.path, status=status, document_id=document_id, warnings=warnings)

    def _prepare(
        self, content: Content, digest: str, parser: IsolatedParser, on_share: Callable[[float], None]
    ) -> EditionContent:
        if content.reading:
            parsed = structure(content.reading, content.name)
        else:
            parsed = parser.parse(content.data, content.name, content.charset)
        return EditionContent(
            original=content.data,
            digest=digest,
            recipe=self._recipe,
            title=parsed.title,
            markdown=parsed.markdown,
            warnings=parsed.warnings,
            abbreviations=defined_abbreviations(parsed.markdown),
            embedder=self.encoders.embedder_name,
            sections=embed_sections(parsed.title, parsed.sections, self.encoders.embedder, self.settings, on_share),
        )

    def _save(self, connection: sa.Connection, item: Item, edition: EditionContent) -> FileOutcome:
        # Everything is looked up again: another process may have written since.
        base = rules.editable(connection, self.caller, self.knowledge_base)
        dimension = edition.sections[0].vectors.shape[1]
        base.require_embedder(edition.embedder, dimension)
        if base.embedder is None:
            knowledge_bases.update(connection, base.id, embedder=edition.embedder, dimension=dimension)
        knowledge_bases.drop_previous_vectors(connection, base)
        existing = self._existing(connection, item)
        old = self._superseded(connection)
        readership = Readership(connection, self.caller, self.knowledge_base, item, self.groups, old)
        document_id, on_readers = readership.update(existing) if existing else readership.add(edition.digest)
        starts, on_dates = self._dating(connection, item, existing).start_of(edition.digest)
        editions.save(connection, document_id, starts, edition)
        groups = documents.groups_of(connection, [document_id])[document_id]
        action = "document.update" if existing else "document.add"
        self._audit(connection, action, item.path, effective_from=starts, groups=groups)
        self._take_over(connection, document_id)
        on_dates += expired(editions.expiry_of(connection, document_id), starts)
        return FileOutcome(
            document=item.path,
            status="updated" if existing else "added",
            document_id=document_id,
            chunks=sum(len(section.spans) for section in edition.sections),
            warnings=[*edition.warnings, *on_readers, *on_dates],
        )

    def _superseded(self, connection: sa.Connection) -> Document | None:
        if self.supersedes is None:
            return None
        return rules.editable_document(connection, self.caller, self.supersedes, self.knowledge_base)

    def _take_over(self, connection: sa.Connection, document_id: str) -> None:
        if old := self._superseded(connection):
            succession.supersede(connection, self.caller, old, document_id, self.effective_from, self.settings.today())

    def _audit(self, connection: sa.Connection, action: str, path: str, **details: object) -> None:
        audit.record(connection, self.caller, action, path, knowledge_base=self.knowledge_base, **details)

    def _prune(self, plan: Plan) -> Iterator[FileOutcome]:
        for sweep in plan.sweeps:
            with self.database.writing() as connection:
                # One with an expiry stays: people take the old file away before the new one's day has come.
                readable = rules.documents_in(connection, self.caller, self.knowledge_base)
                prunable = documents.ids_where(connection, readable & tables.documents.c.expires_on.is_(None))
                gone = {
                    path: document_id
                    for path, document_id in sources.document_ids_by_path(connection, sweep.source.id).items()
                    if document_id in prunable
                    and path.startswith(sweep.prefix)
                    and path not in sweep.present
                    and (sweep.source.id, path) not in plan.items
                }
                for path, document_id in gone.items():
                    succession.delete(connection, document_id, self.settings.today())
                    self._audit(connection, "document.delete", path)
            if gone:
                self.database.backend.erase_deleted()
            yield from (FileOutcome(document=path, status="removed", document_id=gone[path]) for path in gone)
