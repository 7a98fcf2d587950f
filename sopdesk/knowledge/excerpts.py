"""Parts of a document for people to read: its sections with their chunks, and the place that a citation names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.retrieval.results import SourceFields
from sopdesk.store import chunks, editions, tables
from sopdesk.store.paging import Page, page_of
from sopdesk.text.locating import places_of
from sopdesk.text.sections import Span


class SectionText(BaseModel, frozen=True):
    section: str
    page: int | None
    text: str
    chunks: list[tuple[int, int]]  # where each starts and ends in `text`


@dataclass(frozen=True)
class Excerpt:
    text: str  # the whole section
    quoted: list[Span]
    is_changed: bool  # the edition was corrected or read again after the answer
    has_picture: bool


def sections_of(
    connection: sa.Connection, edition_id: int, embedder: str | None, limit: int, cursor: str | None
) -> Page[SectionText]:
    ids = page_of(chunks.section_ids(connection, edition_id), cursor, limit)
    spans = chunks.spans_in(connection, ids.items, embedder)
    items = [
        SectionText(section=each.path, page=each.page_at(0), text=each.text, chunks=[*spans[id_]])
        for id_, each in chunks.load_sections(connection, tables.sections.c.id.in_(ids.items)).items()
    ]
    return Page(items=items, next_cursor=ids.next_cursor)


def excerpt_of(
    connection: sa.Connection, edition_id: int, source: SourceFields, quotes: Sequence[str], answer: str
) -> Excerpt | None:
    """None if the edition has been corrected, and that section no longer says so."""
    in_edition = tables.sections.c.edition_id == edition_id
    id_, start, end = map(int, re.findall(r"\d+", source.passage_id))
    same = chunks.load_sections(connection, in_edition & (tables.sections.c.id == id_))
    for section in (same or chunks.load_sections(connection, in_edition)).values():
        found = [places_of(quote, section.text, answer) for quote in quotes]
        if same:  # a table's header may lie before the passage
            found = [[each for each in places if start <= each.start < end] or places for places in found]
        else:  # "5 days" must not be found in "15 days"
            found = [[each for each in places if _stands_alone(section.text, each)] for places in found]
        if (same or section.path == source.section) and all(found):
            has_picture = bool(source.page) and editions.is_pdf(connection, edition_id)
            return Excerpt(section.text, [each for places in found for each in places], not same, has_picture)
    return None


def _stands_alone(text: str, place: Span) -> bool:
    return not re.search(r"(\w|\d[.,])\Z", text[max(place.start - 2, 0) : place.start]) and not (
        text[place.end - 1].isalnum() and re.match(r"\w|[.,]\d", text[place.end : place.end + 2])
    )
