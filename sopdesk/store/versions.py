"""Finds documents that are plainly versions of one policy, though nobody has linked them as editions."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import combinations
from typing import Any

import sqlalchemy as sa

from sopdesk.store import editions as edition_rows
from sopdesk.store.tables import documents, editions
from sopdesk.text.audiences import audiences_in, office_in_title
from sopdesk.text.dates import stated_date
from sopdesk.text.terms import terms
from sopdesk.text.versions import date_in_name, lasting_name, rank_in_name, without_version

_MOST_VERSIONS = 20  # more namesakes than this are a series, such as minutes
_ALIKE = 0.5  # the share of the longer one's words that both have
_COMPARED = 20_000  # characters


@dataclass(frozen=True)
class Version:
    document_id: str
    document: str
    starts: date | None  # as its text says, or else its name
    stored_from: date | None  # the day that its first edition was given


@dataclass(frozen=True)
class Succession:
    older: Version
    newer: Version
    older_ends: date | None = None  # the end of the year in its name, if that has passed

    @property
    def document_ids(self) -> tuple[str, str]:
        return self.older.document_id, self.newer.document_id

    @property
    def takes_over(self) -> date | None:
        """None: the newer one has always held."""
        given = max(filter(None, [self.newer.stored_from, self.newer.starts]), default=None)
        return given or self.older_ends

    def out_of_force(self, day: date) -> str:
        return (self.older if (self.takes_over or date.min) <= day else self.newer).document_id


def successions(
    connection: sa.Connection, where: sa.ColumnElement[bool], today: date, of: Collection[str] | None = None
) -> list[Succession]:
    """Among the documents with no end, which are those that are not linked. `of` keeps to these and their versions."""
    query = sa.select(*documents.c["id", "knowledge_base_id", "path", "applies_to"], editions.c.title)
    query = query.add_columns(editions.c.id.label("edition_id")).join_from(documents, editions)
    namesakes = defaultdict[object, list[Any]](list)
    for row in connection.execute(query.where(where, editions.c.effective_until.is_(None)).order_by(documents.c.id)):
        for name in _names(row.path, row.title):
            namesakes[row.knowledge_base_id, str(row.applies_to), name].append(row)
    found: dict[Succession, None] = {}
    for rows in namesakes.values():
        if 1 < len(rows) <= _MOST_VERSIONS and (of is None or any(row.id in of for row in rows)):
            found |= dict.fromkeys(_among(connection, rows, today))
    return list(found)


@lru_cache(maxsize=50_000)
def _names(path: str, title: str) -> tuple[object, ...]:
    """Two offices' rules often have one title, and differ only in a word of their names."""
    folder, _, name = path.rpartition("/")
    whom = frozenset(audiences_in(f"{path} {title}")), office_in_title(name)
    by_title = lasting_name(f"{folder}/{title.replace('/', ' ')}.md")
    return tuple((kind, key, whom) for kind, key in (("name", lasting_name(path)), ("title", by_title)) if key)


def _among(connection: sa.Connection, rows: list[Any], today: date) -> Iterator[Succession]:
    texts = [edition_rows.markdown_of(connection, row.edition_id) for row in rows]
    words = [{term for term in terms(text[:_COMPARED]) if len(term) > 1 and term.isalpha()} for text in texts]
    stated = [stated_date(text) for text in texts]
    for one, other in combinations(range(len(rows)), 2):
        if len(words[one] & words[other]) < _ALIKE * max(len(words[one]), len(words[other]), 1):
            continue
        pair = rows[one], rows[other]
        if any(_own_subject(rows[a], words[a]) - words[b] for a, b in ((one, other), (other, one))):
            continue  # day.md and night.md, which share a title and their boilerplate
        is_by_name = lasting_name(pair[0].path) == lasting_name(pair[1].path)
        days = stated[one], stated[other]
        if is_by_name and (days[0] == days[1] or not all(days)):  # a copied file often keeps its old date line
            named = date_in_name(pair[0].path), date_in_name(pair[1].path)
            days = named if all(named) else (days[0] or named[0], days[1] or named[1])
        given = [edition_rows.of_document(connection, row.id)[0].effective_from for row in pair]
        days = (given[0] or days[0], given[1] or days[1]) if given[0] != given[1] and not all(days) else days
        first, second = (Version(row.id, row.path, *its) for row, *its in zip(pair, days, given, strict=True))
        if lead := _lead(first, second, is_by_name, today):
            older, newer = (second, first) if lead > 0 else (first, second)
            is_past = older.starts and older.starts.year < today.year and not newer.starts
            yield Succession(older, newer, date(older.starts.year + 1, 1, 1) if older.starts and is_past else None)


def _own_subject(row: Any, words: set[str]) -> set[str]:
    """The words of its title and name that its text uses, but for those that mark a version."""
    named = without_version(f"{row.title} {row.path.rpartition('/')[2]}")
    return words.intersection(terms(named))


def _lead(one: Version, other: Version, is_by_name: bool, today: date) -> int:
    """Positive if the first is the newer, and 0 if that is not plain."""
    ranks = [rank_in_name(each.document) if is_by_name else (1,) for each in (one, other)]
    if ranks[0][0] == ranks[1][0] and one.starts and other.starts and one.starts != other.starts:
        return (one.starts - other.starts).days
    if ranks[0] != ranks[1]:
        return 1 if ranks[0] > ranks[1] else -1
    # leave.md is newer than leave_2019.md and older than next year's. Against this year's it may be either.
    dated, sign = (one, 1) if one.starts else (other, -1)
    if not is_by_name or not dated.starts or one.starts == other.starts or not date_in_name(dated.document):
        return 0
    return sign if dated.starts > today else -sign if dated.starts.year < today.year - 1 else 0
