"""Finds a stored clause in the edition of a given day. It is known by its words, since ids change with each ingest."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

import sqlalchemy as sa

from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.results import Passage
from sopdesk.retrieval.selection import passage_of
from sopdesk.store import chunks, tables
from sopdesk.store.chunks import Chunk
from sopdesk.store.scope import Scope, visible_documents
from sopdesk.store.verified import Clause, Place
from sopdesk.text.addresses import ADDRESS, without_addresses
from sopdesk.text.fold import fold
from sopdesk.text.markers import leading_marker
from sopdesk.text.sections import Span, line_spans
from sopdesk.text.sentences import sentence_spans
from sopdesk.text.terms import terms

_PASSAGE_ID = re.compile(r"(\d{1,9}):(\d{1,9})-(\d{1,9})", re.ASCII)
_ALIKE = 0.35  # the share of its terms that a clause's new text has, counting a half for the same headings
_MOST_SUCCESSORS = 10


class Clauses:
    """Within one transaction, and for one reader: a document outside the scope has no clauses."""

    def __init__(self, connection: sa.Connection, base_names: Mapping[str, str], groups: tuple[str, ...] | None):
        self._connection, self._names = connection, base_names
        self._scope = Scope(tuple(base_names), groups, date.min)
        self._editions: dict[tuple[str, date], list[Chunk]] = {}
        self._terms: dict[int, set[str]] = {}

    def named(self, passage_id: str, today: date) -> tuple[Clause, date] | None:
        """That of a search's passage, with the day from which it is in force. None if it will never be again."""
        if not (named := _PASSAGE_ID.fullmatch(passage_id)):
            return None
        section_id, *span = map(int, named.groups())
        query = sa.select(*tables.editions.c["document_id", "effective_from"]).join(tables.sections)
        if not (edition := self._connection.execute(query.where(tables.sections.c.id == section_id)).first()):
            return None
        day = max(today, edition.effective_from or today)
        chunk = next((each for each in self.sections(edition.document_id, day) if each.section_id == section_id), None)
        if chunk is None or not span[0] < span[1] <= len(chunk.section.text):
            return None
        return clause_at(chunk, _whole_sentences(chunk.section.text, Span(*span))), day

    def find(self, clause: Clause, day: date) -> Passage | None:
        """None if it has changed, or is not in force on that day."""
        place, body = clause.place, clause.text[clause.place.header_length :]
        for chunk in self.sections(clause.document_id, day) if body and not place.is_lost else ():
            text = chunk.section.text
            for span in _occurrences(body, text):
                now = clause_at(chunk, span)
                # A line that is added before its start or after its end may well be an exception to it.
                has_grown = (place.is_first and not now.place.is_first) or (place.is_last and not now.place.is_last)
                is_same = (
                    clause.text in (now.text, without_addresses(now.text)) and now.place.headings == place.headings
                )
                if is_same and not has_grown and _whole_sentences(text, span) == span:
                    return self.passage(chunk, span)
        return None

    def successor(self, clause: Clause, day: date) -> Passage | None:
        """What stands in its place on that day, in its document or in one that superseded that."""
        wanted = set(terms(clause.text))

        def likeness(chunk: Chunk) -> float:
            if chunk.section_id not in self._terms:
                self._terms[chunk.section_id] = set(terms(chunk.section.text))
            same_headings = any(clause.place.headings) and _headings_of(chunk) == clause.place.headings
            return len(wanted & self._terms[chunk.section_id]) / (len(wanted) or 1) + same_headings / 2

        best = max(self._in_force_for(clause.document_id, day), key=likeness, default=None)
        if best is None or likeness(best) < _ALIKE:
            return None
        text = best.section.text
        line = max(line_spans(text), key=lambda each: len(wanted & set(terms(each.of(text)))))
        return self.passage(best, widen(best.section, line))

    def sections(self, document_id: str | None, day: date) -> list[Chunk]:
        if document_id is None:
            return []
        if (key := (document_id, day)) not in self._editions:
            scope = replace(self._scope, day=day)
            self._editions[key] = chunks.whole_sections(self._connection, document_id, scope, limit=None)
        return self._editions[key]

    def passage(self, chunk: Chunk, span: Span) -> Passage:
        return passage_of(chunk, span, self._names, span.start)

    def _in_force_for(self, document_id: str | None, day: date) -> list[Chunk]:
        visible = visible_documents(self._scope.knowledge_base_ids, self._scope.groups)
        for _ in range(_MOST_SUCCESSORS):
            if document_id is None or self.sections(document_id, day):
                break
            query = sa.select(tables.documents.c.superseded_by).where(tables.documents.c.id == document_id, visible)
            document_id = self._connection.scalar(query)
        return self.sections(document_id, day)


def clause_at(chunk: Chunk, span: Span) -> Clause:
    section = chunk.section
    text = section.excerpt(span)
    place = Place(
        headings=_headings_of(chunk),
        header_length=len(text) - (span.end - span.start),
        is_first=span.start == 0,
        is_last=span.end == len(section.text),
    )
    return Clause(document_id=chunk.document_id, document=chunk.document, section=section.path, text=text, place=place)


def _headings_of(chunk: Chunk) -> list[str]:
    """Without the title and the numbers, which change with edits elsewhere."""
    below_title = chunk.section.context(chunk.title)[1:]
    bare = (each[marker.end :] if (marker := leading_marker(each)) else each for each in below_title)
    return ["".join(fold(each).split()) for each in bare]


def _occurrences(words: str, text: str) -> Iterator[Span]:
    """A clause that was stored without its links' addresses is the same with them."""
    pieces = re.split(r"(?=\n| \|)", words) if ADDRESS.search(text) else [words]
    pattern = "".join(f"{re.escape(piece)}(?:{ADDRESS.pattern})*" for piece in pieces if piece)
    for found in re.finditer(f"(?=({pattern}))", text) if pieces[0] in text else ():
        yield Span(*found.span(1))


def _whole_sentences(text: str, span: Span) -> Span:
    """So that "5 days" is not found in "15 days"."""
    lines = (line for line in line_spans(text) if line.overlaps(span))
    touched = [each for line in lines for each in sentence_spans(text, line) if each.overlaps(span)] or [span]
    return Span(min(span.start, touched[0].start), max(span.end, touched[-1].end))
