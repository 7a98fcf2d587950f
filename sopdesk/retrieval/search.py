"""From a query to passages."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache, partial
from typing import get_args

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Direction
from sopdesk.errors import InvalidInputError
from sopdesk.queueing import Line
from sopdesk.retrieval.applying import Applying
from sopdesk.retrieval.candidates import Hit, find_hits
from sopdesk.retrieval.catalogue import Catalogues
from sopdesk.retrieval.disputes import disputes_of
from sopdesk.retrieval.follow_ups import follow_up_signals
from sopdesk.retrieval.glossary import Expansion, Glossary, starter_glossary
from sopdesk.retrieval.inquiry import Inquiry, inquire, judge
from sopdesk.retrieval.own_case import without_hire_date
from sopdesk.retrieval.query import Query, prepare
from sopdesk.retrieval.reach import Reach, Search
from sopdesk.retrieval.results import (
    DEFAULT_TOP_K,
    MAX_TOP_K,
    Dispute,
    Finding,
    Mode,
    Notice,
    Passage,
    SearchResult,
    checked_question,
)
from sopdesk.retrieval.spelling import respelled
from sopdesk.retrieval.weights import Weights, fitted, probability, score
from sopdesk.settings import Settings
from sopdesk.store import chunks, documents, glossary, tables
from sopdesk.store.chunks import Chunk
from sopdesk.store.database import Database
from sopdesk.store.index.catching_up import Space
from sopdesk.store.index.opening import Indexes
from sopdesk.store.knowledge_bases import KnowledgeBase
from sopdesk.store.scope import Scope
from sopdesk.text.follow_ups import completed, topic_of

_CHUNKS_PER_PASSAGE = 8  # several chunks often widen to one passage


class Searcher:
    def __init__(self, database: Database, indexes: Indexes, encoders: Encoders, settings: Settings) -> None:
        self._database, self.encoders, self._settings = database, encoders, settings
        self._indexes, self._started = indexes, datetime.now(UTC)
        self.weights: Weights = fitted()
        self.line, self.catalogues = Line(encoders.threads), Catalogues()

    def search(self, caller: Caller, asked: Search) -> tuple[SearchResult, Finding]:
        text = checked_question(asked.text, "query")
        if asked.mode not in get_args(Mode):
            raise InvalidInputError(f"mode is hybrid, keyword or semantic, not {asked.mode!r}.")
        if not 1 <= asked.top_k <= MAX_TOP_K:
            raise InvalidInputError(f"top_k must be from 1 to {MAX_TOP_K}, not {asked.top_k}.")
        reach = self.reach(caller, asked)
        if not reach.bases:
            return SearchResult(passages=[], weak=True, warnings=reach.notices), Finding()
        today, sure_from = (
            self._settings.today(),
            self._settings.sure_from if asked.sure_from is None else asked.sure_from,
        )
        questions = [*(asked.earlier if asked.question in ("", asked.text) else ()), text]
        reading, topic = self._best_reading(reach, asked, [without_hire_date(each, today) for each in questions])
        topic = next((each for each in reversed(questions) if without_hire_date(each, today) == topic), topic)
        finding, passages = Applying(self, self._database, reach, asked, reading, today).result(sure_from)
        is_judged = bool(reading.lines or finding.quotes)
        result = SearchResult(
            passages=passages,
            also_searched=reading.query.added_words,
            weak=finding.is_weak if is_judged else not passages,
            confidence=finding.confidence if is_judged else None,
            warnings=reach.notices,
        )
        return result, finding.model_copy(update={"topic": topic, "sure_from": sure_from})

    def reach(self, caller: Caller, asked: Search) -> Reach:
        """Kept to the general rules."""
        with self._database.reading() as connection:
            bases, notices = self._searchable(connection, caller, asked.knowledge_bases)
            ids = tuple(base.id for base in bases)
            scope = Scope(ids, rules.document_groups(caller), asked.as_of or self._settings.today())
            own = [Expansion(entry.term, tuple(entry.means), is_own=True) for entry in glossary.load(connection, ids)]
            pairs = glossary.defined_in_documents(connection, scope)
            catalogue = self.catalogues.for_reader(connection, scope, self._settings.today())
        defined = [Expansion(one, (other,)) for pair in pairs for one, other in (pair, pair[::-1])]
        general_words = [Glossary(defined), starter_glossary()]
        return Reach(caller, bases, notices, scope, Glossary(own), general_words, catalogue).general()

    def read(self, reach: Reach, asked: Search, question: str, topic: str = "") -> Inquiry:
        """One reading of a question."""
        query, towards, hits = self._found(reach, asked, question, topic)
        if towards:
            mended = respelled(question, (f"{hit.chunk.path} {hit.chunk.text}" for hit in hits), self.encoders.embedder)
            if mended != question:
                query, towards, hits = self._found(reach, asked, mended, topic)
        return self.inquiry_into(reach, asked, query, towards, hits)

    def inquiry_into(
        self, reach: Reach, asked: Search, query: Query, towards: Direction | None, hits: Sequence[Hit]
    ) -> Inquiry:
        inquiry = inquire(query, towards, hits, self.weights)
        if hits and (asked.rerank or asked.for_answer):
            outline = cache(partial(self.outline, reach.scope))
            at_least = asked.top_k if asked.top_k > DEFAULT_TOP_K else 0
            judge(inquiry, self.encoders.reranker, lambda chunk: outline(chunk.document_id), self.weights, at_least)
        return inquiry

    def _best_reading(self, reach: Reach, asked: Search, questions: Sequence[str]) -> tuple[Inquiry, str]:
        """Also returns the question that a further one would follow on from."""
        *before, question = questions
        if not before:
            return self.read(reach, asked, question), question
        earlier = self._best_reading(reach, asked, before)[1] if len(before) > 1 else before[0]
        if whole := completed(earlier, question):
            return self.read(reach, asked, whole), whole
        alone, following = (self.read(reach, asked, question, topic) for topic in ("", topic_of(earlier, question)))
        if not (alone.lines and following.lines):
            return (alone, question) if alone.lines or not following.lines else (following, earlier)
        follows = probability(
            score(self.weights.follow_up, follow_up_signals(alone, following, self.encoders.reranker))
        )
        following.chance_meant = follows  # the earlier topic alone would make any answer look sure
        # 那婚假呢？ takes its wording from the question before, and is itself the topic from then on.
        moves_on = alone.query.names_a_topic and alone.lines[0].chunk.section_id == following.lines[0].chunk.section_id
        return (following, question if moves_on else earlier) if follows > 0.5 else (alone, question)

    def _found(
        self, reach: Reach, asked: Search, question: str, topic: str
    ) -> tuple[Query, Direction | None, list[Hit]]:
        query = prepare(question, reach.own_words, reach.general_words, topic)
        towards = None if asked.mode == "keyword" else self.encoders.embedder.towards(query.text)
        space = self._space_of(reach.bases, len(towards.vector) if towards else None)
        by_keyword = None if asked.mode == "semantic" else query
        limit = max(asked.top_k, DEFAULT_TOP_K) * _CHUNKS_PER_PASSAGE
        find = partial(find_hits, scope=reach.scope, query=by_keyword, towards=towards, limit=limit)
        return query, towards, self._indexes.use(space, find)

    def outline(self, scope: Scope, document_id: str) -> list[Chunk]:
        with self._database.reading() as connection:
            return chunks.whole_sections(connection, document_id, scope)

    def disputes(self, reach: Reach, passages: Sequence[Passage]) -> list[Dispute]:
        with self._database.reading() as connection:
            return disputes_of(connection, reach, passages)

    def has_dates(self, reach: Reach) -> bool:
        """Whether another day could have other rules."""
        columns = tables.editions.c
        dated = sa.exists().where(columns.document_id == tables.documents.c.id)
        dated = dated.where(columns.effective_from.is_not(None) | columns.effective_until.is_not(None))
        with self._database.reading() as connection:
            readable = rules.readable_documents(reach.caller, reach.bases)
            return bool(reach.catalogue.successions) or documents.exists(connection, readable & dated)

    def check(self, caller: Caller, knowledge_bases: Sequence[str] | None) -> None:
        """Raise what a search of these knowledge bases would."""
        with self._database.reading() as connection:
            self._searchable(connection, caller, knowledge_bases)

    def readable(self, caller: Caller) -> list[str]:
        with self._database.reading() as connection:
            return [base.name for base in rules.readable(connection, caller)]

    def _searchable(
        self, connection: sa.Connection, caller: Caller, names: Sequence[str] | None
    ) -> tuple[list[KnowledgeBase], list[Notice]]:
        embedder = self.encoders.embedder_name
        chosen = [base.as_seen_since(self._started, embedder) for base in rules.readable(connection, caller, names)]
        filled = [base for base in chosen if documents.exists(connection, rules.readable_documents(caller, [base]))]
        for base in filled:
            base.require_embedder(embedder)
        empty = [base for base in chosen if base not in filled] if names or not filled else []
        return filled, [_empty_notice(base) for base in empty]

    def _space_of(self, bases: Sequence[KnowledgeBase], query_dimension: int | None) -> Space:
        name, dimension = self.encoders.embedder_name, query_dimension or bases[0].dimension or 0
        for base in bases:
            base.require_embedder(name, dimension)
        return Space(name, dimension)


def _empty_notice(base: KnowledgeBase) -> Notice:
    return Notice(
        code="empty_knowledge_base",
        message=f"Knowledge base '{base.name}' is empty. Add documents with: sopdesk ingest FOLDER --kb {base.name}",
    )
