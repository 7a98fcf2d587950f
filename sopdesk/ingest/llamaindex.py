"""Takes what any LlamaIndex reader returns. It needs only their shape, so LlamaIndex is never imported."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

from sopdesk.ingest.items import Content
from sopdesk.parsing.blocks import Reading
from sopdesk.parsing.readers.markdown import read_markdown

_NAME_KEYS = ("file_path", "url", "URL", "file_name", "filename", "source", "page_id", "title")


@runtime_checkable
class LlamaDocument(Protocol):
    @property
    def id_(self) -> str: ...

    @property
    def metadata(self) -> Mapping[str, Any]: ...

    def get_content(self) -> str: ...


def by_name(documents: Iterable[LlamaDocument]) -> dict[str, list[LlamaDocument]]:
    """Readers return a file as several documents, often a page each."""
    grouped: dict[str, list[LlamaDocument]] = {}
    for document in documents:
        grouped.setdefault(_name(document).encode(errors="backslashreplace").decode(), []).append(document)
    return grouped


def content_of(name: str, parts: Sequence[LlamaDocument]) -> Content:
    pages = [(_page(part), part.get_content()) for part in parts]
    blocks = [replace(block, page=page) for page, text in pages for block in read_markdown(text).blocks]
    title = str(parts[0].metadata.get("title") or "") or None
    return Content(json.dumps(pages).encode(), name, reading=Reading(tuple(blocks), title))


def _name(document: LlamaDocument) -> str:
    named = next((str(document.metadata[key]) for key in _NAME_KEYS if document.metadata.get(key)), None)
    # An id that the reader did not set is a new UUID each time, which would duplicate the text on every ingest.
    is_random = len(document.id_) == 36 and document.id_.count("-") == 4 and document.id_[14] == "4"
    digest = hashlib.sha256(document.get_content().encode(errors="replace")).hexdigest()[:12]
    return named or (f"text-{digest}" if is_random else document.id_)


def _page(document: LlamaDocument) -> int | None:
    label = str(document.metadata.get("page_label") or document.metadata.get("page_number") or "")
    return int(label) if label.isdecimal() else None
