"""Scores search, and answers, against questions whose evidence is known."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Literal, get_args

from pydantic import BaseModel

from sopdesk.desk import Desk
from sopdesk.errors import ModelError
from sopdesk.evaluation.questions import Question
from sopdesk.retrieval.results import Mode
from sopdesk.text.fold import squash
from sopdesk.text.quantities import find_quantities

# Only the start of a passage counts, so that returning whole documents would earn nothing.
_COUNTED_BYTES = 1500
_DEPTH = 5

EvalMode = Literal["keyword", "semantic", "hybrid", "reranked", "answers"]
SEARCH_MODES: tuple[EvalMode, ...] = get_args(EvalMode)[:-1]


class Trial(BaseModel, frozen=True):
    id: str
    kind: str
    question: str
    answerable: bool
    rank: int | None  # of the first passage, or citation, that holds evidence
    declined: bool
    first: str | None  # where the first passage or citation is from
    milliseconds: float
    figures_agree: bool | None = None  # whether the answer gives every figure of the expected one
    error: str | None = None


class Scores(BaseModel, frozen=True):
    """A rate is null when it has no questions to count."""

    questions: int
    hit_at_1: float | None
    hit_at_5: float | None
    mrr: float | None
    declined_answerable: float | None
    declined_unanswerable: float | None
    figures_agree: float | None
    p50_ms: float
    p95_ms: float


class ModeReport(BaseModel, frozen=True):
    overall: Scores
    by_kind: dict[str, Scores]
    misses: list[Trial]


class Report(BaseModel, frozen=True):
    modes: dict[EvalMode, ModeReport]


def holds_evidence(question: Question, text: str) -> bool:
    head = squash(text).encode()[:_COUNTED_BYTES].decode(errors="ignore")
    return any(squash(span) in head for span in question.evidence)


def evaluate(
    desk: Desk,
    questions: Sequence[Question],
    modes: Sequence[EvalMode] = SEARCH_MODES,
    knowledge_bases: Sequence[str] | None = None,
    on_trial: Callable[[EvalMode, int], None] = lambda mode, done: None,
) -> Report:
    reports = {}
    for mode in modes:
        if mode != "answers":
            _search(desk, questions[0], mode, knowledge_bases)  # loading the models is not a search's latency
        trials: list[Trial] = []
        for question in questions:
            on_trial(mode, len(trials))
            is_asked = mode == "answers"
            trials.append(
                _ask(desk, question, knowledge_bases) if is_asked else _search(desk, question, mode, knowledge_bases)
            )
        reports[mode] = ModeReport(
            overall=scores(trials),
            by_kind={
                kind: scores([t for t in trials if t.kind == kind]) for kind in sorted({t.kind for t in trials} - {""})
            },
            misses=[t for t in trials if t.error or (t.answerable and (t.rank is None or t.figures_agree is False))],
        )
    return Report(modes=reports)


def scores(trials: Sequence[Trial]) -> Scores:
    answerable = [trial for trial in trials if trial.answerable]
    times = sorted(trial.milliseconds for trial in trials)
    return Scores(
        questions=len(trials),
        hit_at_1=_mean([trial.rank == 1 for trial in answerable]),
        hit_at_5=_mean([trial.rank is not None for trial in answerable]),
        mrr=_mean([1 / trial.rank if trial.rank else 0 for trial in answerable]),
        declined_answerable=_mean([trial.declined for trial in answerable]),
        declined_unanswerable=_mean([trial.declined for trial in trials if not trial.answerable]),
        figures_agree=_mean([trial.figures_agree for trial in trials if trial.figures_agree is not None]),
        p50_ms=round(statistics.median(times), 1),
        p95_ms=times[len(times) * 95 // 100],
    )


def _search(desk: Desk, question: Question, mode: EvalMode, knowledge_bases: Sequence[str] | None) -> Trial:
    how: Mode = "keyword" if mode == "keyword" else "semantic" if mode == "semantic" else "hybrid"
    started = time.perf_counter()
    found = desk.search(
        question.question, knowledge_bases=knowledge_bases, mode=how, rerank=mode == "reranked", top_k=_DEPTH
    )
    sources = [f"{passage.document} · {passage.section}" for passage in found.passages]
    return _trial(question, started, [holds_evidence(question, p.text) for p in found.passages], sources, found.weak)


def _ask(desk: Desk, question: Question, knowledge_bases: Sequence[str] | None) -> Trial:
    started = time.perf_counter()
    try:
        answer = desk.ask(question.question, knowledge_bases=knowledge_bases)
    except ModelError as error:
        if error.run_id:
            desk.runs.delete(error.run_id)
        return _trial(question, started, [], [], declined=False).model_copy(update={"error": str(error)})
    # A quote is one line, which may be a part of a longer span.
    hits = [
        holds_evidence(question, citation.quote)
        or any(squash(citation.quote) in squash(span) for span in question.evidence)
        for citation in answer.citations[:_DEPTH]
    ]
    sources = [f"{citation.document} · {citation.section}" for citation in answer.citations]
    trial = _trial(question, started, hits, sources, declined=answer.status != "answered")
    desk.runs.delete(answer.run_id)  # no employee asked it, so it belongs in neither the runs nor the gap report
    expected = _figures(question.answer) - _figures(question.question) if question.evidence else set()
    return trial.model_copy(update={"figures_agree": expected <= _figures(answer.answer) if expected else None})


def _trial(question: Question, started: float, hits: list[bool], sources: list[str], declined: bool) -> Trial:
    return Trial(
        id=question.id,
        kind=question.kind,
        question=question.question,
        answerable=bool(question.evidence),
        rank=hits.index(True) + 1 if any(hits) else None,
        declined=declined,
        first=sources[0] if sources else None,
        milliseconds=round((time.perf_counter() - started) * 1000, 1),
    )


def _figures(text: str) -> set[object]:
    return {quantity.value for quantity in find_quantities(text)}


def _mean(values: Sequence[float]) -> float | None:
    return round(statistics.fmean(values), 3) if values else None
