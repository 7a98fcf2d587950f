"""The day whose rules a question asks for."""

import re
from datetime import date

import sqlalchemy as sa

from sopdesk.retrieval.catalogue import Catalogue
from sopdesk.store import tables
from sopdesk.store.chunks import Chunk
from sopdesk.text.dates import Period, find_periods
from sopdesk.text.fold import fold
from sopdesk.text.service import hire_date_in, is_about_hiring

# "May I still take the leave left from last year?" asks for today's rule.
_CARRIED_OVER = re.compile(
    r"[没未]休|[没未]用|剩|递延|结转|保留|延到|留到|\b(?:carr(?:y|ied)|unused|left(?:over)?|roll)\b"
)
_LEADS_UP = re.compile(r"(?:\b(?:in|for|on|during|as of|of|the) |[在于])\Z")


def period_asked(question: str, today: date) -> Period | None:
    """The last that it names. A hire date is none."""
    hired, is_carried = hire_date_in(question, today), _CARRIED_OVER.search(fold(question))
    periods = [each for each in find_periods(question, today) if not is_about_hiring(question, each)]
    periods = [each for each in periods if not (hired and hired.start <= each.start < hired.end)]
    return next((each for each in reversed(periods) if not (is_carried and each.is_relative)), None)


def day_in(period: Period, today: date) -> date:
    return today if period.first <= today <= period.last else period.last


def without_dates(question: str, today: date) -> str:
    """They would draw the search to the line on which a document gives its own."""
    for each in reversed(find_periods(question, today)):
        before = _LEADS_UP.search(fold(question), 0, each.start)
        question = f"{question[: before.start() if before else each.start]} {question[each.end :].removeprefix('的')}"
    return " ".join(question.split())


def holds_on(connection: sa.Connection, catalogue: Catalogue, chunk: Chunk, day: date) -> bool | None:
    """None if its document has no dates, so that nobody can tell."""
    columns = tables.editions.c
    its_edition = (columns.document_id == chunk.document_id) & (columns.number == chunk.edition)
    until = connection.scalar(sa.select(columns.effective_until).where(its_edition))
    versions = [each for pair in catalogue.successions for each in (pair.older, pair.newer)]
    stated = [each.starts for each in versions if each.document_id == chunk.document_id and each.starts]
    if not (until or chunk.effective_from or stated):
        return None
    has_begun = max([chunk.effective_from or date.min, *stated]) <= day
    return has_begun and day < (until or date.max) and chunk.document_id not in catalogue.out_of_force(day)
