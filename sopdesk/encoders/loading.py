"""The configured encoders, each loaded when it is first needed."""

import os
import threading
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path

from sopdesk.encoders.cache import Model, load_export
from sopdesk.encoders.embedder import EmbeddingModel, PromptedEmbedder
from sopdesk.encoders.manifest import Kind, Manifest
from sopdesk.encoders.onnx_models import OnnxEmbeddingModel, OnnxReranker
from sopdesk.encoders.protocols import Embedder, Reranker
from sopdesk.encoders.remote import RemoteEmbeddingModel
from sopdesk.encoders.torch_models import TorchEmbeddingModel, TorchReranker
from sopdesk.errors import ConfigurationError
from sopdesk.settings import Settings

FORMER_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REMOTE_PREFIX = "openai-compatible:"


class Encoders:
    def __init__(self, settings: Settings, in_use: Callable[[], Collection[str | None]] = tuple) -> None:
        """`in_use` gives the embedders of the stored knowledge bases."""
        self._settings, self._in_use = settings, in_use
        self.threads = settings.encoder_threads or min(_usable_cores(), 8)
        self._loading = threading.Lock()
        self._embedder: Embedder | None = None
        self._reranker: Reranker | None = None

    @cached_property
    def embedder_name(self) -> str:
        """Unless one is named, knowledge bases that were built with the former default go on with it."""
        is_named = "embedder" in self._settings.model_fields_set
        keeps_former = not is_named and FORMER_EMBEDDER in self._in_use()
        return FORMER_EMBEDDER if keeps_former else _full_name(self._settings.embedder)

    def choose_again(self) -> None:
        """After the knowledge bases were replaced."""
        with self._loading:
            if vars(self).pop("embedder_name", None) != self.embedder_name:
                self._embedder = None

    @property
    def embedder(self) -> Embedder:
        with self._loading:
            if self._embedder is None:
                prompts = self._settings.embedder_query_prompt, self._settings.embedder_document_prompt
                self._embedder = PromptedEmbedder(self.embedder_name, self._embedding_model(), *prompts)
            return self._embedder

    @property
    def reranker(self) -> Reranker:
        with self._loading:
            if self._reranker is None:
                name = _full_name(self._settings.reranker)
                self._reranker = self._on_onnx("reranker", name, OnnxReranker) or TorchReranker(name)
            return self._reranker

    def _embedding_model(self) -> EmbeddingModel:
        name, url, key = self.embedder_name, self._settings.embedder_url, self._settings.embedder_key
        if name.startswith(_REMOTE_PREFIX):
            if not url:
                raise ConfigurationError(f"The embedder {name} needs SOPDESK_EMBEDDER_URL, such as http://HOST/v1.")
            return RemoteEmbeddingModel(name.removeprefix(_REMOTE_PREFIX), url, key.get_secret_value() if key else None)
        return self._on_onnx("embedder", name, OnnxEmbeddingModel) or TorchEmbeddingModel(name)

    def _on_onnx(self, kind: Kind, name: str, model: Callable[[Path, Manifest, int], Model]) -> Model | None:
        if self._settings.encoder_runtime == "torch":
            return None
        return load_export(kind, name, self._settings.cache, lambda folder, its: model(folder, its, self.threads))


def _full_name(name: str) -> str:
    """A folder is recorded by its absolute path, which means the same from any working directory."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if not name.startswith(_REMOTE_PREFIX) and folder.is_dir() else name


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
