"""`sopdesk eval`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.options import Json, Kbs, open_desk
from sopdesk.cli.output import complain, say, say_json, say_table, showing_progress
from sopdesk.errors import InvalidInputError

if TYPE_CHECKING:
    from sopdesk.evaluation.rates import Scores
    from sopdesk.evaluation.scoring import EvalMode, ModeReport, Report

_HEADER = ["MODE", "KIND", "N", "HIT@1", "HIT@5", "MRR", "DECLINED ANSWERABLE", "UNANSWERABLE", "P50 MS", "P95 MS"]


class SearchMode(StrEnum):
    keyword = "keyword"
    semantic = "semantic"
    hybrid = "hybrid"
    reranked = "reranked"


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="QUESTIONS", help="JSON Lines or CSV, with question and evidence.")],
    kbs: Kbs = None,
    modes: Annotated[list[SearchMode] | None, typer.Option("--mode", help="Repeatable. Default: all.")] = None,
    answers: Annotated[
        bool, typer.Option("--answers", help="Check the answers too, also with a language model or --mode.")
    ] = False,
    fail_under: Annotated[
        float | None, typer.Option(min=0, max=1, help="Exit 1 if the fullest search mode's hit@5 is below this.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score search and answers on your own questions."""
    from sopdesk.evaluation import scoring
    from sopdesk.evaluation.questions import read_questions
    from sopdesk.ingest.report import Progress

    questions = read_questions(file)
    searches: list[EvalMode] = [mode.value for mode in SearchMode if not modes or mode in modes]
    with open_desk() as desk, showing_progress() as on_progress:
        for warning in desk.search(questions[0].question, knowledge_bases=kbs, mode="keyword", rerank=False).warnings:
            raise InvalidInputError(warning.message)
        draft = desk.agents.get("default").draft
        only_quotes = not (desk.settings.model or (draft and draft.model))  # then answers cost nothing
        chosen: list[EvalMode] = [*searches, "answers"] if answers or (only_quotes and not modes) else searches

        def on_trial(mode: "EvalMode", done: int) -> None:
            on_progress(Progress(mode, chosen.index(mode) + done / len(questions), len(chosen)))

        report = scoring.evaluate(desk, questions, chosen, kbs, on_trial)
    if as_json:
        say_json(report)
    else:
        _show(report, [searches[-1], *chosen[len(searches) :]])
    reached = report.modes[searches[-1]].overall.hit_at_5 or 0
    if fail_under is not None and reached < fail_under:
        complain(f"hit@5 of {searches[-1]} search is {reached}, which is under {fail_under}.")
        raise typer.Exit(1)


def _show(report: "Report", detailed: list["EvalMode"]) -> None:
    say_table(
        _HEADER,
        (
            [mode, kind, *_cells(scores)]
            for mode, found in report.modes.items()
            for kind, scores in {"all": found.overall, **found.by_kind}.items()
        ),
    )
    for mode in detailed:
        found = report.modes[mode]
        if mode == "answers":
            _show_answers(found)
        if found.overall.figures_agree is not None:
            say(f"\nAnswers that give every figure of the expected answer: {found.overall.figures_agree:.2f}")
        say(f"\nMisses ({mode}): {len(found.misses)}")
        for miss in found.misses:
            say(f"  {miss.id}: {miss.question}\n    {miss.error or f'first: {miss.first}'}")


def _show_answers(found: "ModeReport") -> None:
    say()
    say_table(
        ["ANSWERS", "N", "PRECISION", "SURE AND RIGHT", "SHOWN", "HELD BACK"],
        (
            [kind, its.questions, *_rounded(its.precision, its.sure_and_right, its.shown, its.held_back)]
            for kind, its in {"all": found.overall, **found.by_kind}.items()
        ),
    )
    if found.calibration:
        say()
        rows = [[f"{b.low} to {b.high}", b.answers, *_rounded(b.confidence, b.right)] for b in found.calibration]
        say_table(["CONFIDENCE", "N", "MEAN", "RIGHT"], rows)
    say(f"\nSure but wrong: {len(found.sure_but_wrong)}")
    for trial in found.sure_but_wrong:
        say(f"  {trial.id}: {trial.question}\n    first: {trial.first}")


def _cells(scores: "Scores") -> list[object]:
    rates = [scores.hit_at_1, scores.hit_at_5, scores.mrr, scores.declined_answerable, scores.declined_unanswerable]
    return [scores.questions, *_rounded(*rates), round(scores.p50_ms), round(scores.p95_ms)]


def _rounded(*rates: float | None) -> list[str | None]:
    return [None if rate is None else f"{rate:.2f}" for rate in rates]
