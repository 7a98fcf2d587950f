"""The configured encoders, each loaded when it is first needed."""

import logging
import os
import threading
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path

from sopdesk.encoders.cache import Model, load_export
from sopdesk.encoders.embedder import EmbeddingModel, PromptedEmbedder
from sopdesk.encoders.manifest import Kind, Manifest
from sopdesk.encoders.onnx_models import OnnxEmbeddingModel, OnnxEntailer, OnnxReranker
from sopdesk.encoders.protocols import Embedder, Entailer, Reranker
from sopdesk.encoders.remote import RemoteEmbeddingModel, RemoteReranker
from sopdesk.encoders.torch_models import TorchEmbeddingModel, TorchEntailer, TorchReranker
from sopdesk.errors import ConfigurationError, EncoderUnavailableError
from sopdesk.settings import Settings

FORMER_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REMOTE_PREFIX = "openai-compatible:"

log = logging.getLogger(__name__)


class Encoders:
    def __init__(self, settings: Settings, in_use: Callable[[], Collection[str | None]] = tuple) -> None:
        """`in_use` gives the embedders of the stored knowledge bases."""
        self._settings, self._in_use = settings, in_use
        self.threads = settings.encoder_threads or min(_usable_cores(), 8)
        self._loading = threading.Lock()
        self._embedder: Embedder | None = None
        self._reranker: Reranker | None = None
        self._loading_entailer = threading.Lock()  # its download must hold up no search
        self._entailer: Entailer | None = None
        self.entailer_fault: str | None = None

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
                self._reranker = self._reranking_model()
            return self._reranker

    @property
    def entailer(self) -> Entailer | None:
        """None if it is off or cannot be had. A desk that was upgraded on a closed network must go on answering."""
        with self._loading_entailer:
            if self._entailer is None and self.entailer_fault is None and self._settings.entailer != "off":
                name = _full_name(self._settings.entailer)
                try:
                    self._entailer = self._on_onnx("entailer", name, OnnxEntailer) or TorchEntailer(name)
                except EncoderUnavailableError as error:
                    self.entailer_fault = f"Claims with no figure are not checked. {error}"
                    log.warning("%s", self.entailer_fault)
            return self._entailer

    def _embedding_model(self) -> EmbeddingModel:
        if (name := self.embedder_name).startswith(_REMOTE_PREFIX):
            return RemoteEmbeddingModel(*self._endpoint("embedder", name))
        return self._on_onnx("embedder", name, OnnxEmbeddingModel) or TorchEmbeddingModel(name)

    def _reranking_model(self) -> Reranker:
        if (name := _full_name(self._settings.reranker)).startswith(_REMOTE_PREFIX):
            return RemoteReranker(*self._endpoint("reranker", name))
        return self._on_onnx("reranker", name, OnnxReranker) or TorchReranker(name)

    def _endpoint(self, kind: Kind, name: str) -> tuple[str, str, str | None]:
        url, key = getattr(self._settings, f"{kind}_url"), getattr(self._settings, f"{kind}_key")
        if not url:
            raise ConfigurationError(f"The {kind} {name} needs SOPDESK_{kind.upper()}_URL, such as http://HOST/v1.")
        return name.removeprefix(_REMOTE_PREFIX), url, key.get_secret_value() if key else None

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
