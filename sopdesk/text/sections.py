"""A section: the text under one heading, a paragraph or table row to a line."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from sopdesk.text.fold import squash

HEADING_SEPARATOR = " > "

_LINE = re.compile(r"[^\n]+")
TABLE_RULE = re.compile(r"\|(?: --- \|)+")
_TABLE = re.compile(rf"^(\|.*)\n{TABLE_RULE.pattern}$((?:\n\|.*(?=\n|\Z)(?!\n{TABLE_RULE.pattern}$))*)", re.MULTILINE)


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class TableSpans(NamedTuple):
    header: Span
    rows: Span


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    text: str
    pages: tuple[tuple[int, int], ...] = ()  # (offset, page) wherever the page changes

    @property
    def path(self) -> str:
        return HEADING_SEPARATOR.join(self.headings)

    def context(self, title: str, path: str = "") -> tuple[str, ...]:
        """What a chunk needs in front of it to make sense alone."""
        return (full_title(title, path), *self.headings[self.headings[:1] == (title,) :])

    def page_at(self, offset: int) -> int | None:
        return page_at(self.pages, offset)

    def table_at(self, offset: int) -> TableSpans | None:
        """The table in whose rows the offset lies."""
        return next((table for table in self.tables if table.rows.start <= offset < table.rows.end), None)

    def excerpt(self, span: Span) -> str:
        """The span's text, under its table's header if it starts among rows."""
        table = self.table_at(span.start)
        return self.text[table.header.start : table.rows.start] + span.of(self.text) if table else span.of(self.text)

    @cached_property
    def tables(self) -> tuple[TableSpans, ...]:
        if "| --- |" not in self.text:
            return ()
        return tuple(
            TableSpans(Span(*match.span(1)), Span(min(match.start(2) + 1, match.end()), match.end()))
            for match in _TABLE.finditer(self.text)
        )


@lru_cache(maxsize=1024)
def full_title(title: str, path: str) -> str:
    """The title, after the file's name if that says more: a site, a subject or a document number."""
    name = re.sub(r"[_\s]+|(?<=[a-z])-(?=[a-z])", " ", PurePosixPath(path).stem).strip()
    return title if squash(name) in squash(title) else f"{name}: {title}"


def page_at(pages: tuple[tuple[int, int], ...], offset: int) -> int | None:
    return pages[max(bisect_right(pages, offset, key=lambda turn: turn[0]) - 1, 0)][1] if pages else None


def line_spans(text: str, within: Span | None = None) -> Iterator[Span]:
    return (Span(*line.span()) for line in _LINE.finditer(text, *(within or ())))
