"""The documents that do not simply hold for everyone: those for some groups, and versions of one policy."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from sopdesk.store import changes, documents, tables
from sopdesk.store.scope import Scope
from sopdesk.store.versions import Succession, successions
from sopdesk.text.audiences import office_in_title

_AT_ONCE = 1000


@dataclass(frozen=True)
class Supplement:
    applies_to: tuple[str, ...]
    office: str | None  # as its name or title has it


@dataclass(frozen=True)
class Catalogue:
    supplements: dict[str, Supplement]  # by document
    successions: list[Succession]

    def out_of_force(self, day: date) -> frozenset[str]:
        return frozenset(each.out_of_force(day) for each in self.successions)

    def not_for(self, groups: Collection[str]) -> frozenset[str]:
        return frozenset(id_ for id_, each in self.supplements.items() if set(groups).isdisjoint(each.applies_to))


class Catalogues:
    """Keeps the whole catalogue in memory until a document changes."""

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._loaded: tuple[object, Catalogue, dict[str, tuple[str, set[str]]]] | None = None

    def for_reader(self, connection: sa.Connection, scope: Scope, today: date) -> Catalogue:
        """A document that they may not read displaces none."""
        with self._loading:
            if (state := (changes.position(connection), today)) != (self._loaded and self._loaded[0]):
                self._loaded = state, *_load(connection, today)
            assert self._loaded
            _, whole, readers = self._loaded

        def may_read(document_id: str) -> bool:
            base, groups = readers[document_id]
            is_open = scope.groups is None or not groups or not groups.isdisjoint(scope.groups)
            return is_open and base in scope.knowledge_base_ids

        return Catalogue(
            {id_: each for id_, each in whole.supplements.items() if may_read(id_)},
            [each for each in whole.successions if all(map(may_read, each.document_ids))],
        )


def _load(connection: sa.Connection, today: date) -> tuple[Catalogue, dict[str, tuple[str, set[str]]]]:
    columns = tables.documents.c
    query = sa.select(columns.id, columns.applies_to, columns.path, tables.editions.c.title).join(tables.editions)
    supplements = {
        id_: Supplement(tuple(groups), office_in_title(path.rpartition("/")[2]) or office_in_title(title))
        for id_, groups, path, title in connection.execute(query.where(columns.applies_to.is_not(None)))
    }
    pairs, readers = successions(connection, sa.true(), today), dict[str, tuple[str, set[str]]]()
    ids = [*{*supplements, *(id_ for pair in pairs for id_ in pair.document_ids)}]
    for some in (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE)):
        groups = documents.groups_of(connection, some)
        bases = connection.execute(sa.select(*columns["id", "knowledge_base_id"]).where(columns.id.in_(some)))
        readers |= {id_: (base, set(groups[id_])) for id_, base in bases}
    return Catalogue(supplements, pairs), readers
