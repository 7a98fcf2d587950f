"""A section: the text under one heading, a paragraph or table row to a line."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

HEADING_SEPARATOR = " > "

TABLE_RULE = re.compile(r"\|(?: --- \|)+")
_TABLE = re.compile(rf"^(\|.*)\n{TABLE_RULE.pattern}$((?:\n\|.*(?=\n|\Z)(?!\n{TABLE_RULE.pattern}$))*)", re.MULTILINE)


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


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

    def context(self, title: str) -> tuple[str, ...]:
        """What a chunk needs in front of it to make sense alone."""
        return self.headings if self.headings[:1] == (title,) else (title, *self.headings)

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


def page_at(pages: tuple[tuple[int, int], ...], offset: int) -> int | None:
    return pages[max(bisect_right(pages, offset, key=lambda turn: turn[0]) - 1, 0)][1] if pages else None


def line_spans(text: str) -> Iterator[Span]:
    return (Span(*line.span()) for line in re.finditer(r"[^\n]+", text))
