"""What a search is asked, and what its caller may search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from sopdesk.access.callers import Caller
from sopdesk.retrieval.catalogue import Catalogue
from sopdesk.retrieval.glossary import Glossary
from sopdesk.retrieval.results import DEFAULT_TOP_K, Mode, Notice
from sopdesk.store.knowledge_bases import KnowledgeBase
from sopdesk.store.scope import Scope


@dataclass(frozen=True)
class Search:
    text: str
    knowledge_bases: Sequence[str] | None = None
    mode: Mode = "hybrid"
    rerank: bool = True
    top_k: int = DEFAULT_TOP_K
    as_of: date | None = None
    explain: bool = False
    for_answer: bool = False  # then the reranker judges the best passages even if it may not reorder them
    earlier: Sequence[str] = ()  # questions that this one may follow on from, oldest first
    sure_from: float | None = None  # in place of the setting
    question: str = ""  # the asker's own words, if a run searches. `text` may be a model's


@dataclass(frozen=True)
class Reach:
    """What one caller may search, and the words that are defined there."""

    caller: Caller
    bases: list[KnowledgeBase]
    notices: list[Notice]
    scope: Scope
    own_words: Glossary
    general_words: list[Glossary]
    catalogue: Catalogue

    @property
    def base_names(self) -> dict[str, str]:
        return {base.id: base.name for base in self.bases}

    def general(self, day: date | None = None) -> "Reach":
        """Kept to the rules that hold for everyone, on that day or on its own."""
        day = day or self.scope.day
        without = self.catalogue.out_of_force(day).union(self.catalogue.supplements)
        return replace(self, scope=replace(self.scope, day=day, without=without))

    def without(self, document_ids: frozenset[str]) -> "Reach":
        return replace(self, scope=replace(self.scope, without=document_ids))
