"""What the rest of sopdesk asks of an embedder, a reranker and an entailer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
MOST_EMBEDDED = 512  # tokens. Some models take 32,000, but 4,000 already need 2 GB for attention

Cosines = TypeVar("Cosines", float, Floats)


def closeness_of(cosines: Cosines, floor: float) -> Cosines:
    """How far they are on the way from `floor`, the cosine of unrelated texts, to 1."""
    return (cosines - floor) / (1 - floor)


@dataclass(frozen=True)
class Direction:
    """A query's vector, with the range in which its embedder's cosines lie."""

    vector: Floats
    floor: float
    spread: float

    def likeness(self, other: Floats) -> float:
        """About 0 for a text on another matter, and 1 for one that answers, whatever the embedder."""
        return (float(self.vector @ other) - self.floor) / self.spread


class Embedder(Protocol):
    @property
    def max_tokens(self) -> int:
        """The longest document text, as `count_tokens` counts, that is embedded whole."""

    @property
    def floor(self) -> float:
        """The cosine of texts that have nothing to do with each other."""

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def embed_documents(self, texts: Sequence[str]) -> Floats:
        """One unit-length row a text."""

    def embed_query(self, text: str) -> Floats: ...

    def embed_queries(self, texts: Sequence[str]) -> Floats: ...

    def towards(self, query: str) -> Direction: ...


class Reranker(Protocol):
    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """One logit for each query and text; higher answers the query better."""


class Inference(NamedTuple):
    """The chances that a statement follows from a text, and that the text says otherwise."""

    entailment: float
    contradiction: float


class Entailer(Protocol):
    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """For each text and statement."""


def inference_of(logits: Floats, labels: Sequence[str]) -> Inference:
    weights = np.exp(logits - logits.max())
    chances = dict(zip(labels, map(float, weights / weights.sum()), strict=True))
    return Inference(chances["entailment"], chances["contradiction"])


def unit_length(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
