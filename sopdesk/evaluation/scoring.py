"""Scores search, and answers, against questions whose evidence is known."""

import time
from collections.abc import Callable, Sequence
from typing import Literal, get_args

from pydantic import BaseModel, Field

from sopdesk.answering.answers import Answer
from sopdesk.desk import Desk
from sopdesk.errors import ModelError
from sopdesk.evaluation.questions import Question
from sopdesk.evaluation.rates import Band, Scores, Trial, calibration, scores
from sopdesk.retrieval.results import Mode
from sopdesk.text.fold import squash
from sopdesk.text.quantities import find_quantities

# Only the start of a passage counts, so that returning whole documents would earn nothing.
_COUNTED_BYTES, _PROCEDURE_BYTES = 1500, 4000
_DEPTH = 5

EvalMode = Literal["keyword", "semantic", "hybrid", "reranked", "answers"]
SEARCH_MODES: tuple[EvalMode, ...] = get_args(EvalMode)[:-1]


class ModeReport(BaseModel, frozen=True):
    overall: Scores
    by_kind: dict[str, Scores]
    misses: list[Trial]
    calibration: list[Band] = []
    sure_but_wrong: list[Trial] = []
    trials: list[Trial] = Field([], exclude=True)


class Report(BaseModel, frozen=True):
    modes: dict[EvalMode, ModeReport]


def holds_evidence(question: Question, text: str) -> bool:
    head = squash(text).encode()[:_COUNTED_BYTES].decode(errors="ignore")
    return any(squash(span) in head for span in question.evidence)


def shows_evidence(question: Question, quotes: Sequence[str]) -> bool:
    """A procedure must have every step, in order."""
    if not question.steps:
        return holds_evidence(question, "".join(quotes))
    head = squash("".join(quotes)).encode()[:_PROCEDURE_BYTES].decode(errors="ignore")
    places = [head.find(squash(step)) for step in question.steps]
    return min(places) >= 0 and places == sorted(places)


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
        # A search has no conversation, so a follow-up would count against it.
        for question in [each for each in questions if mode == "answers" or not each.earlier] or questions:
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
            calibration=calibration(trials),
            sure_but_wrong=[trial for trial in trials if trial.sure and not trial.shown],
            trials=trials,
        )
    return Report(modes=reports)


def _search(desk: Desk, question: Question, mode: EvalMode, knowledge_bases: Sequence[str] | None) -> Trial:
    how: Mode = "keyword" if mode == "keyword" else "semantic" if mode == "semantic" else "hybrid"
    started = time.perf_counter()
    found = desk.search(
        question.question, knowledge_bases=knowledge_bases, mode=how, rerank=mode == "reranked", top_k=_DEPTH
    )
    sources = [f"{passage.document} · {passage.section}" for passage in found.passages]
    return _trial(question, started, [holds_evidence(question, p.text) for p in found.passages], sources, found.weak)


def _ask(desk: Desk, question: Question, knowledge_bases: Sequence[str] | None) -> Trial:
    started, conversation, run_ids = time.perf_counter(), None, []
    try:
        for text in (*question.earlier, question.question):
            started = time.perf_counter()
            answer = desk.ask(text, knowledge_bases=knowledge_bases, conversation_id=conversation)
            conversation = answer.conversation_id
            run_ids.append(answer.run_id)
        return _judged(question, answer, started)
    except ModelError as error:
        run_ids += [error.run_id] if error.run_id else []
        failed = {"error": str(error), "sure": False, "shown": False}
        return _trial(question, started, [], [], declined=False).model_copy(update=failed)
    finally:
        for run_id in run_ids:  # no employee asked it, so it belongs in neither the runs nor the gap report
            desk.runs.delete(run_id)


def _judged(question: Question, answer: Answer, started: float) -> Trial:
    # A quote may be a part of a longer span.
    hits = [
        holds_evidence(question, citation.quote)
        or any(squash(citation.quote) in squash(span) for span in question.evidence)
        for citation in answer.citations[:_DEPTH]
    ]
    sources = [f"{citation.document} · {citation.section}" for citation in answer.citations]
    trial = _trial(question, started, hits, sources, declined=answer.status != "answered")
    expected = _figures(question.answer) - _figures(question.question) if question.evidence else set()
    quotes = [citation.quote for citation in answer.citations]
    verdicts = {
        "figures_agree": expected <= _figures(answer.answer) if expected else None,
        "sure": answer.is_sure,
        "shown": shows_evidence(question, quotes),
        "confidence": answer.confidence,
        "quoted_bytes": len("".join(quotes).encode()),
    }
    return trial.model_copy(update=verdicts)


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
