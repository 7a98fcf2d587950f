"""Each knowledge base's own words."""

from collections.abc import Sequence
from dataclasses import dataclass

from sopdesk.access import audit, rules
from sopdesk.access.callers import Caller
from sopdesk.cautions import caution
from sopdesk.errors import InvalidInputError, NotFoundError
from sopdesk.store import glossary
from sopdesk.store.changes import record_curation
from sopdesk.store.database import Database
from sopdesk.store.glossary import GlossaryEntry
from sopdesk.store.knowledge_bases import DEFAULT
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.text.fold import tidy
from sopdesk.text.terms import words

_MOST_MEANINGS, _MOST_WORDS, _LONGEST_PHRASE = 20, 24, 200


@dataclass(frozen=True)
class Glossaries:
    _database: Database
    _caller: Caller

    def list(
        self, knowledge_base: str = DEFAULT, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None
    ) -> Page[GlossaryEntry]:
        with self._database.reading() as connection:
            [base] = rules.readable(connection, self._caller, [knowledge_base])
            return page_of(glossary.load(connection, [base.id]), cursor, limit)

    def set(
        self,
        term: str,
        means: Sequence[str] | str,
        knowledge_base: str = DEFAULT,
        *,
        replaces: Sequence[str] | None = None,
    ) -> GlossaryEntry:
        """Search for `means` too when a question says `term`. With no meanings, the starter list's are turned off.

        The reply warns if the term loses meanings, unless the caller shows with `replaces` that they knew them.
        """
        meanings = [means] if isinstance(means, str) else means
        if len(meanings) > _MOST_MEANINGS:
            raise InvalidInputError(f"A term may have at most {_MOST_MEANINGS} meanings.")
        entry = GlossaryEntry(term=_checked(term), means=[_checked(meaning) for meaning in meanings])
        with self._database.writing() as connection:
            base = rules.editable(connection, self._caller, knowledge_base)
            before = next((each.means for each in glossary.load(connection, [base.id]) if each.term == entry.term), [])
            lost = ", ".join(each for each in before if each not in (*entry.means, *(replaces or ())))
            warnings = caution(f"The term '{entry.term}' exists, and loses these meanings: {lost}.") if lost else []
            glossary.put(connection, base.id, entry)
            record_curation(connection)
            details = {"knowledge_base": knowledge_base, "means": entry.means, **({"before": before} if before else {})}
            audit.record(connection, self._caller, "glossary.set", entry.term, **details)
        return entry.with_warnings(warnings)

    def remove(self, term: str, knowledge_base: str = DEFAULT) -> None:
        with self._database.writing() as connection:
            if not glossary.remove(connection, rules.editable(connection, self._caller, knowledge_base).id, tidy(term)):
                raise NotFoundError(f"The glossary of '{knowledge_base}' has no term {term[:80]!r}.")
            record_curation(connection)
            audit.record(connection, self._caller, "glossary.remove", tidy(term), knowledge_base=knowledge_base)


def _checked(phrase: str) -> str:
    if len(phrase) > _LONGEST_PHRASE or not 0 < len(words(phrase)) <= _MOST_WORDS:
        raise InvalidInputError(f"A glossary phrase needs 1 to {_MOST_WORDS} words or characters: {phrase[:80]!r}.")
    return tidy(phrase)
