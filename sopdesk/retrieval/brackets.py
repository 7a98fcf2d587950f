"""Holds the question's quantity against the brackets of the sections that were found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sopdesk.retrieval.query import Query
from sopdesk.store.chunks import Chunk
from sopdesk.text.brackets import is_label, judge_labels, own_columns, select_brackets
from sopdesk.text.locating import places_of
from sopdesk.text.rules import outcomes_under_labels
from sopdesk.text.sections import Section, Span, line_spans

_CHECKED = 12  # chunks; reading brackets is slow


@dataclass(frozen=True)
class Case:
    span: Span
    lead_in: str | None
    holds: bool
    columns: tuple[int, ...] = ()  # that hold, if it is a row of a table whose brackets run along its header


def bracket_verdicts(query: Query, chunks: Sequence[Chunk]) -> list[bool | None]:
    """True if the chunk's heading or section has the question's bracket, and False if its heading names another."""
    if not query.gives_figure:
        return [None] * len(chunks)
    labels: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    places = [(chunk.document_id, *(chunk.section.headings or ("",))) for chunk in chunks]
    for place in places:
        if is_label(place[-1]):
            labels[place[:-1]][place[-1]] = None
    judged = {parent: judge_labels(query.text, list(its)) for parent, its in labels.items()}
    holding = {chunk.section_id for chunk in chunks[:_CHECKED] if any(c.holds for c in cases_in(query, chunk.section))}
    return [
        judged.get(place[:-1], {}).get(place[-1], True if chunk.section_id in holding else None)
        for chunk, place in zip(chunks, places, strict=True)
    ]


def cases_in(query: Query, section: Section) -> tuple[Case, ...]:
    """The section's brackets that the question's quantity can be compared with."""
    return cases_of(query.text, section.text) if query.gives_figure else ()


@lru_cache(maxsize=64)
def cases_of(question: str, text: str) -> tuple[Case, ...]:
    outcomes = outcomes_under_labels(text)
    if verdicts := judge_labels(question, list(outcomes)):
        return tuple(Case(outcomes[label], label, holds) for label, holds in verdicts.items())
    if across := list(own_columns(question, text)):
        rows = ((row, table, columns) for table, columns in across for row in line_spans(text, table.rows))
        return tuple(Case(row, table.header.of(text), bool(columns), columns) for row, table, columns in rows)
    choice = select_brackets(question, text)
    return tuple(
        Case(place, bracket.lead_in, bracket in choice.held)
        for bracket in ((*choice.held, *choice.others) if choice else ())
        for place in places_of(bracket.text, text, bracket.lead_in or "")[:1]
        if choice
    )


def towards_bracket(query: Query, chunk: Chunk) -> Span:
    """The brackets of a long list or table read alike, so a match on a wrong one moves to the right one."""
    cases = cases_in(query, chunk.section)
    touched = [case for case in cases if case.span.overlaps(chunk.span)]
    is_astray = touched and not any(case.holds for case in touched)
    return next((case.span for case in cases if case.holds and is_astray), chunk.span)
