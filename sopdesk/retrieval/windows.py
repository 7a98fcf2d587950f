"""The reranker reads the best candidates, each with the lines around it, so that it judges a rule and not a scrap."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log

from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.brackets import towards_bracket
from sopdesk.retrieval.candidates import Candidate
from sopdesk.retrieval.coverage import Coverage
from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.query import Query
from sopdesk.retrieval.weights import Signals, log_shares, log_sum, score
from sopdesk.store.chunks import Chunk
from sopdesk.text.addresses import without_addresses
from sopdesk.text.sections import Span, line_spans
from sopdesk.text.tables import in_words
from sopdesk.text.wording import in_words_of

WINDOW_BYTES = 520
# Reranking is most of a search's time.
_FIRST_ROUND, _ROUND, _MOST = 4, 2, 10
_HOPEFUL_LOGIT = 4.0  # what a window that is not yet read is assumed to reach


@dataclass
class Window:
    members: list[Candidate]  # the chunks within it, best first
    span: Span
    text: str = ""  # what the reranker read
    logit: float | None = None
    signals: Signals = field(default_factory=dict)
    share: float = 0  # the logarithm of its chance

    @property
    def chunk(self) -> Chunk:
        return self.members[0].chunk

    @property
    def prior(self) -> float:
        return log_sum([member.prior for member in self.members])


def windows_of(query: Query, candidates: Sequence[Candidate], widened: int = 2 * _MOST) -> list[Window]:
    windows: list[Window] = []
    for candidate in candidates:
        chunk = candidate.chunk
        same = (each for each in windows if each.chunk.section_id == chunk.section_id)
        if around := next((each for each in same if each.span.holds(chunk.span)), None):
            around.members.append(candidate)
        elif len(windows) < widened:
            windows.append(Window([candidate], widen(chunk.section, towards_bracket(query, chunk), size=WINDOW_BYTES)))
        else:
            windows.append(Window([candidate], chunk.span))
    for window in windows:
        window.share = window.prior
    return sorted(windows, key=lambda window: -window.share)


def reranked(
    query: Query, windows: Sequence[Window], coverage: Coverage, reranker: Reranker, weights: Signals, at_least: int
) -> list[Window]:
    """Reads in rounds, and stops once no unread window is likely to overtake the best."""
    read: list[Window] = []
    while batch := windows[len(read) : len(read) + (_ROUND if read else max(_FIRST_ROUND, at_least))]:
        hope = score(weights, {**read[0].signals, "prior": batch[0].prior, "logit": _HOPEFUL_LOGIT}) if read else 0
        if read and (len(read) >= _MOST or max(score(weights, each.signals) for each in read) > hope):
            break
        for window in batch:
            window.text = _text_of(window, coverage)
        for window, logit in zip(batch, logits(query, [each.text for each in batch], reranker), strict=True):
            window.logit, window.signals = logit, _signals(window, logit)
        read += batch
    together = log_sum([window.prior for window in read])
    for window, share in zip(read, log_shares([score(weights, each.signals) for each in read]), strict=True):
        window.share = together + share
    return sorted(windows, key=lambda window: -window.share)


def logits(query: Query, texts: Sequence[str], reranker: Reranker) -> list[float]:
    pairs = [(in_words_of(text, query.text, query.added_words), text) for text in texts]
    return list(map(float, reranker.score(pairs)))


def _signals(window: Window, logit: float) -> Signals:
    best = window.members[0].signals
    own = {name: best[name] for name in ("dense", "named", "code", "bracket", "off_subject", "steps")}
    return {"prior": window.prior, "logit": logit, "length": log(len(window.text.encode())), **own}


def _text_of(window: Window, coverage: Coverage) -> str:
    """The reranker scores a grid low, however well it answers, so the likeliest rows are put to it as sentences."""
    section, rows, lines = window.chunk.section, [], []
    for line in line_spans(section.text, window.span):
        if table := section.table_at(line.start):
            rows.append(in_words(table.header.of(section.text), line.of(section.text)))
        elif not section.text.startswith("|", line.start) or not section.tables:
            lines.append(line.of(section.text))
    rows.sort(key=lambda row: -coverage.of_seen(coverage.met_in(row)))
    text = without_addresses("\n".join([*lines, *rows]) or window.span.of(section.text))
    return f"{window.chunk.path}\n{text.encode()[: WINDOW_BYTES + 100].decode(errors='ignore')}"
