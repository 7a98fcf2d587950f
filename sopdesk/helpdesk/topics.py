"""Editing the list of topics that need a person."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller, checked_name
from sopdesk.cautions import Warned, caution
from sopdesk.errors import InvalidInputError, NotFoundError, TooLargeError
from sopdesk.helpdesk.texts import checked_lines, checked_text
from sopdesk.retrieval import sensitive
from sopdesk.retrieval.sensitive import Topic
from sopdesk.store.database import Database
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.tables import sensitive_topics, users
from sopdesk.text.fold import tidy

MOST_TOPICS, MOST_EXAMPLES, MOST_PEOPLE, LONGEST = 30, 100, 20, 500


class SensitiveTopic(Warned, Topic, frozen=True):
    pass


@dataclass(frozen=True)
class SensitiveTopics:
    _database: Database
    _caller: Caller

    def __post_init__(self) -> None:
        rules.require_editor(self._caller, "manage sensitive topics")

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[SensitiveTopic]:
        with self._database.reading() as connection:
            return page_of([SensitiveTopic(**dict(each)) for each in sensitive.load(connection)], cursor, limit)

    def get(self, name: str) -> SensitiveTopic:
        with self._database.reading() as connection:
            return SensitiveTopic(**dict(_existing(connection, name)))

    def set(
        self,
        name: str,
        *,
        examples: Sequence[str] | None = None,
        contact: str | None = None,
        people: Sequence[str] | None = None,
    ) -> SensitiveTopic:
        """Add or change one. What is left out stays as it was. `people` are the users who get its hand-offs."""
        name = checked_name("topic", name)
        with self._database.writing() as connection:
            others = {each.name: each for each in sensitive.load(connection)}
            before = others.pop(name, Topic(name=name, examples=[]))
            if len(others) >= MOST_TOPICS:
                raise TooLargeError(f"There are {MOST_TOPICS} topics, which is the limit. Remove or join some.")
            topic = Topic(
                name=name,
                examples=checked_lines(
                    before.examples if examples is None else [*examples], "example question", MOST_EXAMPLES, LONGEST
                ),
                contact=before.contact if contact is None else tidy(checked_text(contact, "contact", LONGEST, True)),
                people=before.people if people is None else _users_named(connection, people),
            )
            warnings = [] if topic.people else caution(f"'{name}' names nobody, so its hand-offs go to the admins.")
            sensitive.save(connection, name, topic)
            audit.record(connection, self._caller, "topic.set", name, people=topic.people, contact=topic.contact)
        return SensitiveTopic(**dict(topic), warnings=warnings)

    def remove(self, name: str) -> None:
        """Questions that were asked under it stay private."""
        with self._database.writing() as connection:
            sensitive.save(connection, _existing(connection, name).name, None)
            audit.record(connection, self._caller, "topic.remove", name)

    def restore(self, name: str) -> SensitiveTopic:
        """One of the starting list, as it was shipped."""
        if name not in sensitive.starters():
            raise NotFoundError(f"The starting list has no topic {name[:80]!r}: {', '.join(sensitive.starters())}.")
        with self._database.writing() as connection:
            connection.execute(sensitive_topics.delete().where(sensitive_topics.c.name == name))
            audit.record(connection, self._caller, "topic.restore", name)
        return self.get(name)


def _existing(connection: sa.Connection, name: str) -> Topic:
    if not (found := [each for each in sensitive.load(connection) if each.name == name]):
        raise NotFoundError(f"There is no sensitive topic named {name[:80]!r}. See: sopdesk topic list")
    return found[0]


def _users_named(connection: sa.Connection, names: Sequence[str]) -> list[str]:
    """By user name, or else by the name or address that they sign in with."""
    if len(names) > MOST_PEOPLE:
        raise InvalidInputError(f"A topic may name at most {MOST_PEOPLE} people.")
    found = []
    for name in filter(None, map(tidy, names)):
        known_as = (users.c.name == name) | (users.c.display_name == name) | (users.c.email == name)
        alike = connection.scalars(sa.select(users.c.name).where(known_as)).all()
        if name not in alike and len(alike) != 1:
            raise InvalidInputError(f"{name[:80]!r} names no one user. They need a key, or to have signed in once.")
        found.append(name if name in alike else alike[0])
    return sorted(set(found))
