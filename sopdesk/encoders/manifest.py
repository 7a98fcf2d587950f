"""What an export leaves in its folder."""

from typing import Literal

from pydantic import BaseModel

Kind = Literal["embedder", "reranker"]

MANIFEST_FILE, GRAPH_FILE, TOKENIZER_FILE = "manifest.json", "int8.onnx", "tokenizer.json"
ERROR_FILE = "error.txt"


class Manifest(BaseModel, frozen=True):
    max_tokens: int
    tokenizer_digest: str  # lets two models share one tokenizer, which is 300 MB for the defaults
    query_prompt: str = ""
    document_prompt: str = ""
    export_failure: str | None = None  # why there is no graph, in which case torch runs the model
