"""What an export leaves in its folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sopdesk.errors import EncoderUnavailableError

Kind = Literal["embedder", "reranker", "entailer"]

MANIFEST_FILE, GRAPH_FILE, TOKENIZER_FILE = "manifest.json", "int8.onnx", "tokenizer.json"
ERROR_FILE = "error.txt"


class Manifest(BaseModel, frozen=True):
    max_tokens: int
    tokenizer_digest: str  # lets two models share one tokenizer, which is 300 MB for the defaults
    query_prompt: str = ""
    document_prompt: str = ""
    labels: list[str] = []  # of an entailer's outputs
    export_failure: str | None = None  # why there is no graph, in which case torch runs the model


class DamagedFileError(EncoderUnavailableError):
    pass


@contextmanager
def reading(file: Path) -> Iterator[Path]:
    try:
        yield file
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # neither onnxruntime nor tokenizers has a narrower kind
        raise DamagedFileError(f"The encoder file {file} is damaged or missing.") from error
