"""Finds the narrowed documents that a new one looks like a copy or a new edition of."""

from collections.abc import Iterator

import sqlalchemy as sa

from sopdesk.ingest.items import Item
from sopdesk.ingest.planning import UPLOADS
from sopdesk.store import documents, tables
from sopdesk.store.documents import Document
from sopdesk.store.editions import EditionContent
from sopdesk.text.fold import squash
from sopdesk.text.versions import lasting_name

_MOST = 20
_LINES_COMPARED, _SHORTEST_LINE, _LONGEST_LINE = 8, 24, 200  # the shortest in bytes
_columns = tables.documents.c


def narrowed_lookalikes(
    connection: sa.Connection, among: sa.ColumnElement[bool], item: Item, edition: EditionContent
) -> list[Document]:
    """By the best sign that there is: the same bytes, else the same name but for a year or version, else most lines."""
    narrowed = among & sa.exists().where(tables.document_groups.c.document_id == _columns.id)
    if not documents.exists(connection, narrowed):
        return []
    found = (
        documents.load(connection, narrowed & sign, limit=_MOST) for sign in _signs(connection, narrowed, item, edition)
    )
    return next(filter(None, found), [])


def _signs(
    connection: sa.Connection, narrowed: sa.ColumnElement[bool], item: Item, edition: EditionContent
) -> Iterator[sa.ColumnElement[bool]]:
    its_editions = sa.exists().where(tables.editions.c.document_id == _columns.id)
    yield its_editions.where(tables.editions.c.digest == edition.digest)

    own, is_alone = _names(item.path, item.source.name), not item.is_in_folder and "/" not in item.path
    stored = sa.select(_columns.id, _columns.path, tables.sources.c.name).join_from(tables.documents, tables.sources)
    rows = connection.execute(stored.where(narrowed))
    ids = [id_ for id_, path, source in rows if own & _names(path.rpartition("/")[2] if is_alone else path, source)][
        :_MOST
    ]
    its_groups = documents.groups_of(connection, ids).values()
    if ids and set.intersection(*map(set, its_groups)):  # a name that unrelated teams use, such as faq.md, is no sign
        yield _columns.id.in_(ids)

    lines = [line for line in edition.markdown.split("\n") if len(line.encode()) >= _SHORTEST_LINE and squash(line)]
    if sample := lines[:: -(-len(lines) // _LINES_COMPARED) or 1]:
        text = tables.edition_contents.c.markdown
        held = (sa.case((text.contains(line[:_LONGEST_LINE], autoescape=True), 1), else_=0) for line in sample)
        has_most = sum(held, sa.literal(0)) * 2 > len(sample)
        yield its_editions.where(tables.edition_contents.c.edition_id == tables.editions.c.id, has_most)


def _names(path: str, source: str) -> set[str]:
    """An uploaded folder's own name is in its files' paths, and an ingested folder's is not."""
    return {lasting_name(path), lasting_name(path.partition("/")[2]) if source == UPLOADS else ""} - {""}
