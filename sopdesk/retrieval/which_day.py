"""The day whose rules a question asks for."""

import re
from dataclasses import replace
from datetime import date, timedelta

import sqlalchemy as sa

from sopdesk.retrieval.catalogue import Catalogue
from sopdesk.store import tables
from sopdesk.store.chunks import Chunk
from sopdesk.text.asking import clause_around
from sopdesk.text.dates import Period, find_periods
from sopdesk.text.fold import fold
from sopdesk.text.service import hire_date_in, is_about_hiring, speaks_of_oneself

# "May I still take the leave left from last year?" asks for today's rule.
_CARRIED_OVER = re.compile(
    r"[没未]休|[没未]用|剩|递延|结转|保留|延到|留到|\b(?:carr(?:y|ied)|unused|left(?:over)?|roll)\b"
)
_AFTER_A_NOUN = re.compile(r"\b(?!(?:in|for|of|during|before|until|after|the|year|from|about|and|fy) )[a-z]+ \Z")
_BACK_THEN = re.compile(r"[当那]时|那[次年]|\b(?:then|was|were|did)\b")
_OTHER_DAY = re.compile(
    r"[以之先从]前|过去|原[本来]|旧|新[制版规]|修[订改正]|改[版制]|以后|未来|[上下前]一?个?[月季版]|[年月]前"
    r"|\b(?:ago|before|earlier|previous\w*|former\w*|old|used to|chang\w+|last|next|will|future|upcoming)\b"
)
_LEADS_UP = re.compile(r"(?:\b(?:in|for|on|during|before|as of|of|the) |[在于])\Z")


def period_asked(question: str, today: date) -> Period | None:
    """The last whose rules are asked for. A hire date is none, nor is the year of the asker's wedding."""
    folded, hired = fold(question), hire_date_in(question, today)
    for each in reversed([] if asks_for_now(question) else find_periods(question, today)):
        before, (clause, asks) = folded[: each.start], clause_around(folded, each.start)
        is_a_hire_date = is_about_hiring(question, each) or (hired and hired.start <= each.start < hired.end)
        is_a_number = folded[each.start : each.end].isdigit() and _AFTER_A_NOUN.search(before)
        is_history = (
            not asks and each.last < today and speaks_of_oneself(clause) and not _BACK_THEN.search(folded, each.end)
        )
        if is_a_hire_date or is_a_number or is_history or (each.is_relative and _CARRIED_OVER.search(folded)):
            continue
        if re.search(r"\b(?:before|until) \Z", before) or re.match("[以之]?前", folded[each.end :]):
            return replace(each, first=each.first - timedelta(1), last=each.first - timedelta(1))
        return each
    return None


def speaks_of_another_day(question: str, today: date) -> bool:
    return bool(find_periods(question, today) or _BACK_THEN.search(fold(question)) or _OTHER_DAY.search(fold(question)))


def asks_for_now(question: str) -> bool:
    return bool(re.search(r"现[在行]|目前|如今|\b(?:now|today|currently)\b", fold(question)))


def day_in(period: Period, today: date) -> date:
    return today if period.first <= today <= period.last else period.last


def without_dates(question: str, today: date) -> str:
    """They would draw the search to the line on which a document gives its own."""
    for each in reversed(find_periods(question, today)):
        before = _LEADS_UP.search(fold(question), 0, each.start)
        after = re.sub("^(?:[以之]?[前后後])?的?", "", question[each.end :])
        question = f"{question[: before.start() if before else each.start]} {after}"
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
