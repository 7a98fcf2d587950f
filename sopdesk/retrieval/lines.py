"""Scores the lines of the windows that were read, from what the search has already worked out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, log

from sopdesk.retrieval.brackets import Case, cases_in
from sopdesk.retrieval.coverage import Coverage
from sopdesk.retrieval.query import Query
from sopdesk.retrieval.weights import Signals, log_shares, score
from sopdesk.retrieval.windows import Window
from sopdesk.store.chunks import Chunk
from sopdesk.text.addresses import without_addresses
from sopdesk.text.rules import has_figure, is_caption, is_lead_in, is_question, pieces_of
from sopdesk.text.sections import Section, Span, line_spans
from sopdesk.text.terms import terms

_WINDOWS = 6


@dataclass
class Line:
    window: Window
    span: Span
    case: Case | None  # if it is a bracket that the question's quantity was held against
    signals: Signals
    is_off_subject: bool  # its rule has no word of the topic that the question names
    chance: float = 0

    @property
    def chunk(self) -> Chunk:
        return self.window.chunk

    @property
    def is_wrong_case(self) -> bool:
        """Three years of service fall in a bracket of every rule, and the reranker takes that for an answer."""
        is_other = self.case is not None and (not self.case.holds or self.is_off_subject)
        return is_other or self.window.members[0].is_wrong_case


def ranked_lines(query: Query, windows: Sequence[Window], coverage: Coverage, weights: Signals) -> list[Line]:
    lines: dict[tuple[int, Span], Line] = {}
    for window in [each for each in windows if each.logit is not None][:_WINDOWS]:
        for line in _lines(query, window, coverage):
            lines.setdefault((window.chunk.section_id, line.span), line)
    shares = log_shares([score(weights, line.signals) for line in lines.values()])
    for line, share in zip(lines.values(), shares, strict=True):
        line.chance = exp(share)
    return sorted(lines.values(), key=lambda line: -line.chance)


def _units(query: Query, window: Window) -> list[tuple[Span, Case | None]]:
    """Its lines, a long one in pieces. A bracket may be one clause of a sentence, and then stands for that line."""
    section, text = window.chunk.section, window.chunk.section.text
    heads = {at for table in section.tables for at in (table.header.start, table.header.end + 1)}
    lines = (line for line in line_spans(text) if line.overlaps(window.span) and line.start not in heads)
    pieces = [piece for line in lines for piece in pieces_of(text, line) if piece.overlaps(window.span)]
    cases = [case for case in cases_in(query, section) if case.holds or case.span.overlaps(window.span)]
    shown = window.span.of(text)
    if not any(case.span.overlaps(window.span) or (case.lead_in and case.lead_in in shown) for case in cases):
        cases = []
    plain = [(piece, None) for piece in pieces if not any(case.span.overlaps(piece) for case in cases)]
    return [*plain, *((case.span, case) for case in cases)] or [(window.span, None)]


def _under_what_heads_it(section: Section, span: Span) -> str:
    """In a FAQ, the words that match are on the line above the answer. For a row, they are above the table's rows."""
    text, table = section.text, section.table_at(span.start)
    above = text[: (table.header if table else span).start].removesuffix("\n").rpartition("\n")[2]
    if table:
        return f"{above if is_lead_in(above) or is_caption(above) else ''}\n{section.excerpt(span)}"
    line = span.of(text)
    return f"{above}\n{line}" if (is_question(above) or is_caption(above)) and not is_question(line) else line


def _lines(query: Query, window: Window, coverage: Coverage) -> Iterator[Line]:
    text, every = window.chunk.section.text, _units(query, window)
    covered = [coverage.of_seen(coverage.met_in(_under_what_heads_it(window.chunk.section, span))) for span, _ in every]
    newly_asked = query.own_terms.keys() - set(terms(query.topic)) if query.topic else set()
    lengths = {span: len(without_addresses(span.of(text))) or 1 for span, _ in every}
    total, best = sum(lengths[span] for span, _ in every), window.members[0].chunk.span
    for (span, case), its in zip(every, covered, strict=True):
        line, length = span.of(text), span.end - span.start
        signals = {
            "window": window.share,
            "part": log(lengths[span] / total),
            "in_best_chunk": max(0, min(span.end, best.end) - max(span.start, best.start)) / length,
            "coverage": its,
            "new_words": coverage.of_seen(coverage.met_in(line) & newly_asked),
            "behind_best": its - max(covered),
            "opens_section": span.start == 0,
            "figure": query.wants_figure and has_figure(line),
            "bracket": bool(case and case.holds) and window.signals["bracket"],
            "beside_bracket": not case and any(other and other.holds for _, other in every),
            "other_bracket": bool(case and not case.holds),
            "row": line.startswith("|"),
            "introduces": is_lead_in(line) or is_question(line) or is_caption(line),
        }
        yield Line(window, span, case, signals, window.signals["off_subject"] == 1 and query.names_a_topic)
