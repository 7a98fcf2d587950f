"""Has an ingest's report offer to link the files that are plainly versions of one policy."""

from collections.abc import Sequence
from datetime import date

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.access.callers import Caller
from sopdesk.ingest.report import FileOutcome
from sopdesk.store.knowledge_bases import KnowledgeBase
from sopdesk.store.versions import Succession, successions


def with_versions_told(
    connection: sa.Connection, caller: Caller, base: KnowledgeBase, outcomes: Sequence[FileOutcome], today: date
) -> list[FileOutcome]:
    """Each pair is told of once, with the newer file if that has just gone in."""
    changed = {each.document_id for each in outcomes if each.document_id and each.status != "unchanged"}
    found = successions(connection, rules.readable_documents(caller, [base]), today, changed) if changed else []
    told: dict[str | None, list[str]] = {}
    for pair in neighbours(found):
        if new := [each.document_id for each in (pair.newer, pair.older) if each.document_id in changed]:
            told.setdefault(new[0], []).append(_offer(pair))
    return [
        each.model_copy(update={"warnings": [*each.warnings, *told.get(each.document_id, ())]}) for each in outcomes
    ]


def neighbours(found: Sequence[Succession]) -> list[Succession]:
    """Those with no third version between them."""
    steps = {each.document_ids for each in found}
    skips = {(first, last) for first, middle in steps for also, last in steps if also == middle}
    return [each for each in found if each.document_ids not in skips]


def _offer(pair: Succession) -> str:
    day = f" --on {pair.takes_over}" if pair.takes_over else ""
    return (
        f"{pair.newer.document} looks like a later version of {pair.older.document}, so only the one in force answers. "
        f"To link them as editions, run: sopdesk doc supersede {pair.older.document_id} {pair.newer.document_id}{day}"
    )
