"""The stored conflicts that passages are in, as one reader may know of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import sqlalchemy as sa

from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.reach import Reach
from sopdesk.retrieval.results import Dispute, Finding, Passage, Quote
from sopdesk.retrieval.selection import passage_of
from sopdesk.store import conflicts
from sopdesk.store.conflicts import Side
from sopdesk.text.fold import squash
from sopdesk.text.quantities import find_quantities


def disputes_of(connection: sa.Connection, reach: Reach, passages: Iterable[Passage]) -> list[Dispute]:
    """With those of each clause that prevails, since it may have lost to a third."""
    scope, found, seen = reach.without(reach.catalogue.out_of_force(reach.scope.day)).scope, [], set[int]()
    sections = {int(each.passage_id.partition(":")[0]) for each in passages}
    while sections:
        rows, seen = conflicts.load(connection, scope, sections), seen | sections
        sides = [
            (own, other, row.status == "resolved")
            for row in rows
            for own, other in (row.sides, row.sides[::-1])
            if own.chunk.section_id in sections and (row.status == "open" or row.prevails == other.chunk.document_id)
        ]
        for own, other, is_overruled in sides:
            quote = quote_of(other, reach.base_names)
            found.append(
                Dispute(document_id=own.chunk.document_id, text=own.text, other=quote, is_overruled=is_overruled)
            )
        sections = {other.chunk.section_id for _, other, is_overruled in sides if is_overruled} - seen
    return found


def with_disputes(finding: Finding, disputes: Sequence[Dispute]) -> Finding:
    """A clause that HR has overruled gives way to the one that prevails."""
    if not (lost := [each for each in disputes if each.is_overruled]):
        return finding.model_copy(update={"disputes": list(disputes)})
    quotes, beside = (
        _distinct(q for each in some for q in _prevailing(each, lost)) for some in (finding.quotes, finding.beside)
    )
    return finding.model_copy(update={"quotes": quotes, "beside": beside, "disputes": list(disputes)})


def _prevailing(quote: Quote, lost: Sequence[Dispute]) -> Iterator[Quote]:
    """What prevails over it, then what else it says. Each decision is used once, so a circle of them ends."""
    if not (own := [each for each in lost if each.concerns(quote.passage, quote.text)]):
        yield quote
        return
    rest = quote.text
    for dispute in own:
        yield from _prevailing(dispute.other, [each for each in lost if each is not dispute])
        rest = rest.replace(dispute.text, f"\n{_undisputed_end(dispute)}") if dispute.text in rest else ""
    pieces = (piece.strip() for piece in rest.split("\n"))
    yield from (quote.model_copy(update={"text": each}) for each in pieces if squash(each) and each in quote.text)


def _undisputed_end(dispute: Dispute) -> str:
    """A Chinese sentence may go on to other matters after the figure that lost."""
    units = {each.unit for each in find_quantities(dispute.other.text)}
    ends = [each.end for each in find_quantities(dispute.text) if each.unit in units]
    return dispute.text[max(ends) :].partition("，")[2] if ends else ""


def _distinct(quotes: Iterable[Quote]) -> list[Quote]:
    kept: list[Quote] = []
    for quote in quotes:
        place = quote.passage.document_id, quote.passage.section
        if not any(
            place == (each.passage.document_id, each.passage.section) and quote.text in each.text for each in kept
        ):
            kept.append(quote)
    return kept


def quote_of(side: Side, base_names: Mapping[str, str]) -> Quote:
    section, span = side.chunk.section, side.span
    around, table = widen(section, span), section.table_at(span.start)
    passage = passage_of(side.chunk, around if around.holds(span) else span, base_names, span.start)
    return Quote(passage=passage, text=side.text, lead_in=table.header.of(section.text) if table else None)
