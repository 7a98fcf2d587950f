"""Rows of conflicts between clauses, and of HR's decisions on them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

import sqlalchemy as sa

from sopdesk.store import chunks, tables
from sopdesk.store.chunks import Chunk
from sopdesk.store.scope import Scope, visible_editions
from sopdesk.text.addresses import without_addresses
from sopdesk.text.markers import leading_marker
from sopdesk.text.sections import Span

Kind = Literal["figure", "opposite"]
Status = Literal["open", "resolved", "dismissed"]

_rows, _decisions, _sections = tables.conflicts.c, tables.conflict_decisions.c, tables.sections.c
_AT_ONCE = 1000


@dataclass(frozen=True)
class Side:
    chunk: Chunk
    span: Span

    @property
    def text(self) -> str:
        return self.span.of(self.chunk.section.text)


@dataclass(frozen=True)
class ConflictRow:
    key: str
    kind: Kind
    sides: tuple[Side, Side]
    prevails: str | None = None  # a document's id
    decided_by: str | None = None

    @property
    def status(self) -> Status:
        return "resolved" if self.prevails else "dismissed" if self.decided_by else "open"


def insert(connection: sa.Connection, found: Iterable[tuple[Kind, Side, Side]]) -> None:
    """Passes over one that is stored already, or whose text has gone meanwhile."""
    for kind, *unordered in found:
        first, second = sides = sorted(unordered, key=lambda side: side.chunk.document_id)
        ids = first.chunk.section_id, second.chunk.section_id
        row = {"first_section_id": ids[0], "second_section_id": ids[1], "key": _key_of(sides)}
        are_there = len(connection.scalars(sa.select(_sections.id).where(_sections.id.in_(ids))).all()) == 2
        if are_there and not connection.execute(tables.conflicts.select().filter_by(**row)).first():
            spans = dict(
                zip(
                    ("first_start", "first_end", "second_start", "second_end"), (*first.span, *second.span), strict=True
                )
            )
            connection.execute(tables.conflicts.insert().values(**row, **spans, kind=kind))


def load(
    connection: sa.Connection, scope: Scope, section_ids: Collection[int] | None = None, key: str | None = None
) -> list[ConflictRow]:
    """Those whose two sides are both in the scope, and for the same people."""
    query = sa.select(tables.conflicts, *_decisions["prevails", "decided_by"])
    query = query.outerjoin(tables.conflict_decisions, _decisions.key == _rows.key)
    if key is not None:
        query = query.where(_rows.key == key)
    if section_ids is not None:
        query = query.where(_rows.first_section_id.in_(section_ids) | _rows.second_section_id.in_(section_ids))
    rows = connection.execute(query.order_by(*_rows["first_section_id", "first_start", "key"])).all()
    ids = sorted({id_ for row in rows for id_ in (row.first_section_id, row.second_section_id)})
    visible: dict[int, Chunk] = {}
    for start in range(0, len(ids), _AT_ONCE):
        some = _sections.id.in_(ids[start : start + _AT_ONCE]) & visible_editions(scope)
        visible |= {each.section_id: each for each in chunks.sections_where(connection, some)}
    found = []
    for row in rows:
        first, second = visible.get(row.first_section_id), visible.get(row.second_section_id)
        if first and second and _are_for_the_same_people(first, second):
            sides = (
                Side(first, Span(row.first_start, row.first_end)),
                Side(second, Span(row.second_start, row.second_end)),
            )
            found.append(ConflictRow(row.key, row.kind, sides, row.prevails, row.decided_by))
    return found


def decide(connection: sa.Connection, row: ConflictRow, by: str | None, prevails: str | None) -> None:
    """With nobody named, it is open again."""
    connection.execute(tables.conflict_decisions.delete().where(_decisions.key == row.key))
    if by:
        first, second = (side.chunk.document_id for side in row.sides)
        values = {"first_document_id": first, "second_document_id": second, "prevails": prevails, "decided_by": by}
        connection.execute(tables.conflict_decisions.insert().values(key=row.key, **values))


def _are_for_the_same_people(one: Chunk, other: Chunk) -> bool:
    """An office's rule replaces the general one, and is no conflict with it."""
    ours, theirs = set(one.applies_to or ()), set(other.applies_to or ())
    return bool(ours & theirs) or not (ours or theirs)


def _key_of(sides: Iterable[Side]) -> str:
    """Without a clause's number, which changes with edits elsewhere."""
    bare = ((side, side.text[marker.end :] if (marker := leading_marker(side.text)) else side.text) for side in sides)
    return sha256(
        repr([(side.chunk.document_id, "".join(without_addresses(text).split())) for side, text in bare]).encode()
    ).hexdigest()[:32]
