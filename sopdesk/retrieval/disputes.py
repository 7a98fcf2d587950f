"""The stored conflicts that passages are in, as one reader may know of them."""

from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa

from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.reach import Reach
from sopdesk.retrieval.results import Dispute, Finding, Passage, Quote
from sopdesk.retrieval.selection import passage_of
from sopdesk.store import conflicts
from sopdesk.store.conflicts import Side


def disputes_of(connection: sa.Connection, reach: Reach, passages: Iterable[Passage]) -> list[Dispute]:
    sections = {int(each.passage_id.partition(":")[0]) for each in passages}
    scope = reach.without(reach.catalogue.out_of_force(reach.scope.day)).scope
    return [
        Dispute(
            document_id=own.chunk.document_id,
            text=own.text,
            other=quote_of(other, reach.base_names),
            is_overruled=row.status == "resolved",
        )
        for row in (conflicts.load(connection, scope, sections) if sections else ())
        for own, other in (row.sides, row.sides[::-1])
        if own.chunk.section_id in sections and (row.status == "open" or row.prevails == other.chunk.document_id)
    ]


def with_disputes(finding: Finding, disputes: Sequence[Dispute]) -> Finding:
    """A clause that HR has overruled gives way to the one that prevails."""
    quotes: list[Quote] = []
    for quote in finding.quotes:
        lost = [each for each in disputes if each.is_overruled and each.concerns(quote.passage, quote.text)]
        rest = [line for line in quote.text.split("\n") if not any(each.concerns(quote.passage, line) for each in lost)]
        kept = [quote.model_copy(update={"text": line}) for line in rest if len(rest) > 1] if lost else [quote]
        for each in (*(dispute.other for dispute in lost), *kept):
            if not any(each.passage.document_id == q.passage.document_id and each.text in q.text for q in quotes):
                quotes.append(each)
    return finding.model_copy(update={"quotes": quotes, "disputes": list(disputes)})


def quote_of(side: Side, base_names: Mapping[str, str]) -> Quote:
    section, span = side.chunk.section, side.span
    around, table = widen(section, span), section.table_at(span.start)
    passage = passage_of(side.chunk, around if around.holds(span) else span, base_names, span.start)
    return Quote(passage=passage, text=side.text, lead_in=table.header.of(section.text) if table else None)
