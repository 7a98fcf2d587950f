"""The rates that a set of trials adds up to."""

import statistics
from collections.abc import Sequence
from itertools import pairwise

from pydantic import BaseModel

_BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.85, 1)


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
    sure: bool | None = None  # these four are of answers only
    shown: bool | None = None  # whether its quotes show the evidence
    confidence: float | None = None
    quoted_bytes: int | None = None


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
    precision: float | None = None  # of the sure answers, those that show the evidence
    sure_and_right: float | None = None  # of the answerable questions
    shown: float | None = None  # of the answerable questions, sure or not
    held_back: float | None = None  # of the unanswerable questions, those that get no sure answer


class Band(BaseModel, frozen=True):
    """The answers whose confidence lies in one range."""

    low: float
    high: float
    answers: int
    confidence: float | None
    right: float | None


def scores(trials: Sequence[Trial]) -> Scores:
    answerable, answers = [trial for trial in trials if trial.answerable], [t for t in trials if t.sure is not None]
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
        precision=_mean([bool(trial.shown) for trial in answers if trial.sure]),
        sure_and_right=_mean([bool(trial.sure and trial.shown) for trial in answers if trial.answerable]),
        shown=_mean([bool(trial.shown) for trial in answers if trial.answerable]),
        held_back=_mean([not trial.sure for trial in answers if not trial.answerable]),
    )


def calibration(trials: Sequence[Trial]) -> list[Band]:
    """Whether the confidence means what it says."""
    judged = [(trial.confidence, bool(trial.shown)) for trial in trials if trial.confidence is not None]
    bands = []
    for low, high in pairwise(_BANDS):
        if within := [each for each in judged if low <= each[0] < high or each[0] == high == 1]:
            stated, right = map(_mean, zip(*within, strict=True))
            bands.append(Band(low=low, high=high, answers=len(within), confidence=stated, right=right))
    return bands


def _mean(values: Sequence[float]) -> float | None:
    return round(statistics.fmean(values), 3) if values else None
