"""One document on its way in, wherever it came from."""

from collections.abc import Callable
from dataclasses import dataclass

from sopdesk.parsing.blocks import Reading
from sopdesk.store.sources import Source


@dataclass(frozen=True)
class Content:
    data: bytes
    name: str  # its extension is a hint to the reader
    charset: str | None = None
    reading: Reading | None = None  # when something else has read it already


@dataclass(frozen=True)
class Item:
    source: Source
    path: str
    load: Callable[[], Content]
    default_groups: tuple[str, ...] = ()  # for a new document, when the ingest names none
    is_in_folder: bool = False  # found in one, and not named for itself
    renamed_from: str | None = None
    changes: tuple[str, ...] = ()  # made to its stored copy before it was read, and yet to be reported
    readers_before: list[str] | None = None  # if those changes narrowed it
    may_lack_text: bool = False  # a wiki's export holds the pictures of its pages too
