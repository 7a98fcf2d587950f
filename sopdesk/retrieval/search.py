"""From a query to passages."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import partial
from itertools import islice
from typing import get_args

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import InvalidInputError
from sopdesk.retrieval.candidates import find_candidates
from sopdesk.retrieval.confidence import is_weak
from sopdesk.retrieval.glossary import Expansion, Glossary, starter_glossary
from sopdesk.retrieval.query import Query, prepare
from sopdesk.retrieval.reranking import reranked, with_brackets_first, with_close_calls_settled
from sopdesk.retrieval.results import DEFAULT_TOP_K, MAX_TOP_K, Mode, Notice, SearchResult, checked_question
from sopdesk.retrieval.selection import distinct_passages
from sopdesk.settings import Settings
from sopdesk.store import documents, glossary
from sopdesk.store.database import Database
from sopdesk.store.index.catching_up import Space
from sopdesk.store.index.opening import Indexes
from sopdesk.store.knowledge_bases import KnowledgeBase
from sopdesk.store.scope import Scope

_CHUNKS_PER_PASSAGE = 10  # several chunks often widen to one passage


class Searcher:
    def __init__(self, database: Database, indexes: Indexes, encoders: Encoders, settings: Settings) -> None:
        self._database, self._encoders, self._settings = database, encoders, settings
        self._indexes, self._started = indexes, datetime.now(UTC)

    def search(
        self,
        caller: Caller,
        text: str,
        knowledge_bases: Sequence[str] | None = None,
        mode: Mode = "hybrid",
        rerank: bool = True,
        top_k: int = DEFAULT_TOP_K,
        as_of: date | None = None,
        explain: bool = False,
    ) -> SearchResult:
        text = checked_question(text, "query")
        if mode not in get_args(Mode):
            raise InvalidInputError(f"mode is hybrid, keyword or semantic, not {mode!r}.")
        if not 1 <= top_k <= MAX_TOP_K:
            raise InvalidInputError(f"top_k must be from 1 to {MAX_TOP_K}, not {top_k}.")
        with self._database.reading() as connection:
            bases, notices = self._searchable(connection, caller, knowledge_bases)
            ids = tuple(base.id for base in bases)
            scope = Scope(ids, rules.document_groups(caller), as_of or self._settings.today())
            query = _prepared(connection, text, scope)
        if not bases:
            return SearchResult(passages=[], weak=True, warnings=notices)

        vector = None if mode == "keyword" else self._encoders.embedder.embed_query(query.text)
        space = self._space_of(bases, None if vector is None else len(vector))
        by_keyword, limit = None if mode == "semantic" else query, max(top_k, DEFAULT_TOP_K) * _CHUNKS_PER_PASSAGE
        find = partial(find_candidates, scope=scope, query=by_keyword, vector=vector, limit=limit)
        candidates = self._indexes.use(space, find)
        if rerank and candidates:
            reranker = self._encoders.reranker
            candidates = with_brackets_first(query, reranked(query, candidates, reranker, top_k))
            candidates = with_close_calls_settled(query, candidates, reranker)
        else:
            candidates = with_brackets_first(query, candidates)
        names = {base.id: base.name for base in bases}
        passages = list(islice(distinct_passages(text, candidates, names, explain), max(top_k, DEFAULT_TOP_K)))
        return SearchResult(
            passages=passages[:top_k],
            also_searched=query.added_words,
            weak=is_weak(query, candidates, passages),
            warnings=notices,
        )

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
        embedder = self._encoders.embedder_name
        chosen = [base.as_seen_since(self._started, embedder) for base in rules.readable(connection, caller, names)]
        filled = [base for base in chosen if documents.exists(connection, rules.readable_documents(caller, [base]))]
        for base in filled:
            base.require_embedder(embedder)
        empty = [base for base in chosen if base not in filled] if names or not filled else []
        return filled, [_empty_notice(base) for base in empty]

    def _space_of(self, bases: Sequence[KnowledgeBase], query_dimension: int | None) -> Space:
        name, dimension = self._encoders.embedder_name, query_dimension or bases[0].dimension or 0
        for base in bases:
            base.require_embedder(name, dimension)
        return Space(name, dimension)


def _prepared(connection: sa.Connection, text: str, scope: Scope) -> Query:
    own = [Expansion(entry.term, tuple(entry.means)) for entry in glossary.load(connection, scope.knowledge_base_ids)]
    pairs = glossary.defined_in_documents(connection, scope)
    defined = [Expansion(one, (other,)) for pair in pairs for one, other in (pair, pair[::-1])]
    return prepare(text, Glossary(own), [Glossary(defined), starter_glossary()])


def _empty_notice(base: KnowledgeBase) -> Notice:
    return Notice(
        code="empty_knowledge_base",
        message=f"Knowledge base '{base.name}' is empty. Add documents with: sopdesk ingest FOLDER --kb {base.name}",
    )
