"""The rows of a table that a question asks for."""

from collections import Counter
from collections.abc import Sequence
from math import log

from sopdesk.retrieval.coverage import Coverage
from sopdesk.retrieval.query import Query
from sopdesk.store.chunks import Chunk
from sopdesk.text.rules import Rule
from sopdesk.text.sections import Span, line_spans
from sopdesk.text.tables import cells_of
from sopdesk.text.terms import terms

MOST_ROWS = 40
_AS_GOOD = 0.8  # of the best row's match


def matching_rows(query: Query, header: str, parts: Sequence[Chunk], coverage: Coverage) -> list[tuple[Chunk, Rule]]:
    """In their order. A question that tells no rows apart asks for all. A long table has several `parts`."""
    rows = [
        (part, row)
        for part in parts
        for table in part.section.tables
        if table.header.of(part.section.text) == header
        for row in line_spans(part.section.text, table.rows)
    ]
    asked = {term for term in query.own_terms if len(term) > 1 or term.isascii()}
    asked -= coverage.met_in(f"{parts[0].path}\n{header}") - _whole_cells(query, rows[:200])
    met = [coverage.met_in(row.of(part.section.text)) & asked for part, row in rows]
    counts = Counter(term for its in met for term in its)
    scores = [sum(query.own_terms[term] * log(len(rows) / counts[term]) for term in its) for its in met]
    best = max(scores, default=0)
    chosen = [row for row, its in zip(rows, scores, strict=True) if its >= _AS_GOOD * best]
    found: list[tuple[Chunk, Rule]] = []
    for at, (part, row) in enumerate(chosen[:MOST_ROWS], 1):
        if found and found[-1][0] is part and found[-1][1].span.end + 1 == row.start:
            row = Span(found.pop()[1].span.start, row.end)
        found.append((part, Rule(row, header, len(chosen) - at if at == MOST_ROWS else 0)))
    return found


def _whole_cells(query: Query, rows: Sequence[tuple[Chunk, Span]]) -> set[str]:
    """A word of the title or the header says nothing about a row, unless it is a cell's whole value."""
    cells = (set(terms(cell)) for part, row in rows for cell in cells_of(row.of(part.section.text)))
    return set().union(*(cell for cell in cells if cell <= query.own_terms.keys()))
