"""What sopdesk asks of an index."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sopdesk.errors import StorageError
from sopdesk.store.scope import Scope

Scores = dict[int, float]  # by chunk id, best first
SparseVector = Mapping[int, float]


class DamagedIndexError(StorageError):
    """Building it again may help."""


@dataclass(frozen=True)
class Point:
    chunk_id: int
    dense: NDArray[np.float32]
    sparse: SparseVector
    knowledge_base_id: str
    document_id: str
    groups: Sequence[str]
    effective_from: date | None
    effective_until: date | None


class Index(Protocol):
    def add(self, points: Sequence[Point]) -> None: ...

    def remove_documents(self, document_ids: Collection[str]) -> None: ...

    def search_dense(self, vector: NDArray[np.float32], scope: Scope, limit: int) -> Scores: ...

    def search_sparse(self, vector: SparseVector, scope: Scope, limit: int) -> Scores:
        """Weighted by IDF over the scope alone, so that forbidden text and other editions never move a score."""

    def count(self, knowledge_base_id: str) -> int: ...
