"""What every embedder shares, wherever it runs: prompts, and vectors of unit length."""

import re
from collections.abc import Sequence
from typing import Protocol

from sopdesk.encoders.protocols import Floats, unit_length

# The E5 models are trained with these prompts, but their files do not say so.
_E5 = re.compile(r"(^|[/\\-])e5-(small|base|large)(-v\d+)?$", re.IGNORECASE)
_E5_PROMPTS = ("query: ", "passage: ")


class EmbeddingModel(Protocol):
    max_tokens: int
    prompts: tuple[str, str]  # for queries and for documents

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def embed(self, texts: Sequence[str], prompt: str) -> Floats: ...


class PromptedEmbedder:
    def __init__(self, name: str, model: EmbeddingModel, query_prompt: str | None, document_prompt: str | None) -> None:
        own = _E5_PROMPTS if _E5.search(name) and not any(model.prompts) else model.prompts
        self._model = model
        self._query_prompt = own[0] if query_prompt is None else query_prompt
        self._document_prompt = own[1] if document_prompt is None else document_prompt
        self.max_tokens = model.max_tokens - model.count_tokens([self._document_prompt])[0]

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return self._model.count_tokens(texts) if texts else []

    def embed_documents(self, texts: Sequence[str]) -> Floats:
        return unit_length(self._model.embed(texts, self._document_prompt))

    def embed_query(self, text: str) -> Floats:
        return unit_length(self._model.embed([text], self._query_prompt)[0])
