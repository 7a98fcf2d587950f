"""Compares each new edition with the rest of its knowledge base, once. Only a chunk's nearest few are read."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import sqlalchemy as sa

from sopdesk.encoders.loading import Encoders
from sopdesk.knowledge.conflicts.claims import Claim, claims_in
from sopdesk.knowledge.conflicts.judging import Judge
from sopdesk.knowledge.conflicts.neighbours import nearest
from sopdesk.knowledge.conflicts.pairing import Pair, pairs_among
from sopdesk.settings import Settings
from sopdesk.store import chunks, conflicts, knowledge_bases, tables
from sopdesk.store.database import Database
from sopdesk.store.knowledge_bases import KnowledgeBase

_CHUNKS_AT_ONCE, _LOADED_AT_ONCE, _MOST_KEPT = 2000, 50, 5000
_OFF = "Conflicts are not looked for while SOPDESK_ENTAILER is off."
_editions, _documents, _chunks = tables.editions.c, tables.documents.c, tables.chunks.c


def not_ended(base_id: str, today: date) -> sa.ColumnElement[bool]:
    """A coming edition is compared now, so that its conflicts are known on its first day."""
    ends = _editions.effective_until
    return (_documents.knowledge_base_id == base_id) & (ends.is_(None) | (ends > today))


def waiting(base_id: str, today: date) -> sa.Select[int]:
    query = sa.select(_editions.id).join_from(tables.editions, tables.documents)
    return query.where(not_ended(base_id, today), ~_editions.is_compared).order_by(_editions.id)


class Sweep:
    def __init__(self, database: Database, encoders: Encoders, settings: Settings) -> None:
        self._database, self._encoders, self._settings = database, encoders, settings
        self.failure: str | None = None  # of a server's last sweep

    @property
    def fault(self) -> str | None:
        """Why conflicts are not being found."""
        return _OFF if self._settings.entailer == "off" else self.failure

    def has_work(self) -> bool:
        return any(map(self._next_editions, self._bases()))

    def catch_up(self, only: KnowledgeBase | None = None) -> None:
        for base in (base for base in self._bases() if not only or base.id == only.id):
            while edition_ids := self._next_editions(base):
                disagreeing = Judge(self._encoders).disagreeing(self.pairs(base, edition_ids))
                found = [(pair.kind, pair.one.side, pair.other.side) for pair in disagreeing]
                with self._database.writing() as connection:
                    conflicts.insert(connection, found)
                    compared = tables.editions.update().where(_editions.id.in_(edition_ids))
                    connection.execute(compared.values(is_compared=True))

    def pairs(self, base: KnowledgeBase, edition_ids: Sequence[int]) -> Iterator[Pair]:
        """The claims of near chunks that differ in a figure, or in what they allow."""
        among = not_ended(base.id, self._settings.today()) & (_chunks.embedder == base.embedder)
        near = nearest(self._database, among, edition_ids, self._encoders.embedder.floor)
        claims: dict[int, list[Claim]] = {}
        for some in (near[start : start + _LOADED_AT_ONCE] for start in range(0, len(near), _LOADED_AT_ONCE)):
            claims = claims if len(claims) < _MOST_KEPT else {}
            missing = {id_ for each in some for id_ in (each.id, *dict(each.others))} - claims.keys()
            with self._database.reading() as connection:
                loaded = chunks.load_where(connection, _chunks.id.in_(missing))
            claims |= {id_: claims_in(chunk) for id_, chunk in loaded.items()}
            for each in some:
                others = [(claims.get(id_, ()), signals) for id_, signals in each.others]
                yield from pairs_among(claims.get(each.id, ()), others)

    def _bases(self) -> list[KnowledgeBase]:
        with self._database.reading() as connection:
            every = [] if self._settings.entailer == "off" else knowledge_bases.load_all(connection)
        return [base for base in every if base.embedder and base.embedder == self._encoders.embedder_name]

    def _next_editions(self, base: KnowledgeBase) -> list[int]:
        query = waiting(base.id, self._settings.today()).limit(_CHUNKS_AT_ONCE)
        with self._database.reading() as connection:
            if not (ids := connection.scalars(query).all()):
                return []
            sizes = sa.select(_editions.id, sa.func.count()).select_from(chunks.CHUNKS_TO_DOCUMENTS)
            counted = dict(connection.execute(sizes.where(_editions.id.in_(ids)).group_by(_editions.id)).all())
        totals = np.cumsum([counted.get(id_, 0) for id_ in ids])
        return [*ids[: int(np.searchsorted(totals, _CHUNKS_AT_ONCE)) + 1]]
