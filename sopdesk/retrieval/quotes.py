"""Chooses what to quote: the whole rule of each likely line, a whole procedure, or the rows that match."""

from collections.abc import Sequence

from sopdesk.retrieval.coverage import Coverage
from sopdesk.retrieval.lines import Line
from sopdesk.retrieval.picks import Outline, Pick, chance_of, merged, size_of
from sopdesk.retrieval.procedures import procedure
from sopdesk.retrieval.query import Query
from sopdesk.retrieval.rows import matching_rows
from sopdesk.text.rules import Rule, rule_around, with_exceptions

_IN_DOUBT = 0.7  # while the quotes have less of the chance than this, a less likely rule is worth adding
_WORTH_IN_DOUBT, _WORTH_OTHERWISE = 0.06, 0.15
_MOST_RULES = 3
_SHORT_ANSWER = 1200  # in bytes; past this, a further rule must be twice as likely


def choose(query: Query, lines: Sequence[Line], coverage: Coverage, outline: Outline) -> list[Pick]:
    """Never a bracket that the question's quantity is outside."""
    left = [line for line in lines if not line.is_wrong_case]
    if not left:
        return []
    if _wants_all_of_it(query, left[0]):
        picks = procedure(left, outline)
    else:
        picks = _rule_of(query, _own_bracket(left), coverage, outline)
    if left[0].case:  # the asker's own bracket settles what its document says
        left = [line for line in left if line.case or line.chunk.document_id != left[0].chunk.document_id]
    for _ in range(_MOST_RULES - 1):
        left = [line for line in left if not any(pick.holds(line) or _shares_table(pick, line) for pick in picks)]
        options = [_rule_of(query, line, coverage, lambda chunk: [chunk]) for line in left[:4]]
        chances = [chance_of(option, left) for option in options]
        worth = _WORTH_IN_DOUBT if chance_of(picks, lines) < _IN_DOUBT else _WORTH_OTHERWISE
        if not options or max(chances) < worth:
            break
        wider = merged([*picks, *options[chances.index(max(chances))]])
        if size_of(wider) > max(_SHORT_ANSWER, size_of(picks)) and max(chances) < 2 * worth:
            break
        picks = wider
    return picks


def _wants_all_of_it(query: Query, best: Line) -> bool:
    is_row = best.chunk.section.table_at(best.span.start)
    names_clause = best.window.members[0].signals["named"] and (query.shape != "rule" or not query.wants_figure)
    return bool(query.shape != "rule" or names_clause) and not best.case and not is_row


def _own_bracket(lines: Sequence[Line]) -> Line:
    """The best line, unless it only introduces the brackets of which one is the asker's."""
    best = lines[0]
    text = best.chunk.section.text
    around = rule_around(text, best.span).span
    alike = (line for line in lines if line.case and line.chunk.section_id == best.chunk.section_id)
    return next((line for line in alike if around.overlaps(line.span)), best)


def _rule_of(query: Query, line: Line, coverage: Coverage, outline: Outline) -> list[Pick]:
    chunk, text = line.chunk, line.chunk.section.text
    if line.case:
        return [Pick(chunk, Rule(with_exceptions(text, line.span), line.case.lead_in, columns=line.case.columns))]
    rule = rule_around(text, line.span)
    tables = chunk.section.tables
    below = next((table for table in tables if table.header.start == line.span.end + 1), None)
    if table := chunk.section.table_at(line.span.start) or (below if line.signals["introduces"] else None):
        parts = [each for each in outline(chunk) if each.section.headings == chunk.section.headings]
        rows = matching_rows(query, table.header.of(text), parts or [chunk], coverage)
        return [Pick(part, each) for part, each in rows] or [Pick(chunk, rule)]
    return [Pick(chunk, rule)]


def _shares_table(pick: Pick, line: Line) -> bool:
    """Its rows have been chosen already, and one that merely reads alike would mislead."""
    chunk = line.chunk
    is_same = (pick.chunk.document_id, pick.chunk.section.headings) == (chunk.document_id, chunk.section.headings)
    return is_same and pick.text.startswith("|") and chunk.section.table_at(line.span.start) is not None
