"""Says how a rule was applied: whose it is, which length of service was assumed, and which day's edition it is from."""

import re
from collections.abc import Iterator

from sopdesk.answering.phrases import Phrases
from sopdesk.retrieval.results import Finding


def notes_on(finding: Finding, phrases: Phrases) -> Iterator[str]:
    if finding.standing:
        quotes = finding.beside if finding.standing == "maybe_own" else [*finding.quotes, *finding.beside]
        groups = dict.fromkeys(group for quote in quotes for group in quote.passage.applies_to)
        yield getattr(phrases, finding.standing).format(groups=", ".join(groups))
    if served := finding.service:
        lengths = dict.fromkeys(_length(months, phrases) for months in served.months)
        told = phrases.service.format(length=" – ".join(lengths), day=served.on)
        yield told + (phrases.from_profile if served.is_from_profile else "")
    if finding.day_asked:
        yield (phrases.of_that_day if finding.is_of_that_day else phrases.not_of_that_day).format(day=finding.day_asked)


def _length(months: int, phrases: Phrases) -> str:
    written = phrases.length.format(years=months // 12, months=months % 12)
    return re.sub(r"\b(1 (?:year|month))s", r"\1", written)
