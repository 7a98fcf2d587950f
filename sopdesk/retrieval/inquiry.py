"""One reading of a question, from the chunks that were found to the quotes and the confidence in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sopdesk.encoders.protocols import Direction, Reranker
from sopdesk.retrieval.candidates import Candidate, Hit, scored
from sopdesk.retrieval.confidence import confidence_signals
from sopdesk.retrieval.coverage import Coverage
from sopdesk.retrieval.lines import Line, ranked_lines
from sopdesk.retrieval.overview import Overview, overview_of
from sopdesk.retrieval.picks import Outline, Pick
from sopdesk.retrieval.query import Query
from sopdesk.retrieval.quotes import choose
from sopdesk.retrieval.weights import Signals, Weights, score
from sopdesk.retrieval.windows import Window, reranked, windows_of

_NOTHING_TO_QUOTE = -10.0  # in log odds


@dataclass
class Inquiry:
    query: Query
    towards: Direction | None
    candidates: list[Candidate]
    coverage: Coverage
    windows: list[Window]
    lines: list[Line] = field(default_factory=list)
    picks: list[Pick] = field(default_factory=list)
    overview: Overview | None = None
    signals: Signals = field(default_factory=dict)
    log_odds: float = _NOTHING_TO_QUOTE  # that the picks hold the answer
    chance_meant: float = 1  # that the question was meant as it was read


def inquire(query: Query, towards: Direction | None, hits: Sequence[Hit], weights: Weights) -> Inquiry:
    candidates, coverage = scored(query, hits, weights.chunk)
    return Inquiry(query, towards, candidates, coverage, windows_of(query, candidates))


def judge(inquiry: Inquiry, reranker: Reranker, outline: Outline, weights: Weights, at_least: int) -> None:
    query, coverage = inquiry.query, inquiry.coverage
    inquiry.windows = reranked(query, inquiry.windows, coverage, reranker, weights.window, at_least)
    inquiry.lines = ranked_lines(query, inquiry.windows, coverage, weights.line)
    inquiry.overview = overview_of(query, inquiry.candidates, inquiry.lines[0], coverage, outline)
    inquiry.picks = inquiry.overview.picks if inquiry.overview else choose(query, inquiry.lines, coverage, outline)
    if inquiry.picks:
        inquiry.signals = confidence_signals(
            query, inquiry.windows, inquiry.lines, inquiry.picks, coverage, bool(inquiry.overview)
        )
        inquiry.log_odds = score(weights.confidence, inquiry.signals)
