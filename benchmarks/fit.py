"""Fits the weights of search again, writes them, and scores each set with the weights from the other sets.

python benchmarks/fit.py SET...
"""

import statistics
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from harness import QuestionSet, further_questions, question_set, sets_from_arguments

from sopdesk import Desk
from sopdesk.encoders.loading import Encoders
from sopdesk.evaluation.fitting import Corpus, fit
from sopdesk.evaluation.questions import read_questions
from sopdesk.evaluation.rates import Trial, calibration, scores
from sopdesk.evaluation.scoring import evaluate

DATA = Path(__file__).parents[1] / "data"
OFF_TOPIC = Path(__file__).with_name("questions") / "off-topic.txt"
IN_CONVERSATION = ("follow-up", "new-topic")


def remembering(encoders: Encoders, known: dict[tuple[str, str], float]) -> Encoders:
    """Fitting asks each question several times."""
    score = encoders.reranker.score

    def remembered(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        new = [pair for pair in pairs if pair not in known]
        known.update(zip(new, map(float, score(new)), strict=True))
        return np.array([known[pair] for pair in pairs], np.float32)

    encoders.reranker.score = remembered
    encoders.embedder.embed_query = cache(encoders.embedder.embed_query)
    return encoders


def show(name: str, searches: list[Trial], answers: list[Trial]) -> None:
    alone = [trial for trial in answers if trial.kind not in IN_CONVERSATION]
    found, said = scores(searches), scores(alone)
    rates = [found.hit_at_1, found.hit_at_5, said.precision, said.sure_and_right, said.shown, said.held_back]
    for kind in ("procedure", *IN_CONVERSATION):
        rates.append(scores(some).shown if (some := [trial for trial in answers if trial.kind == kind]) else None)
    size = statistics.median(trial.quoted_bytes or 0 for trial in alone if trial.sure)
    cells = ["" if rate is None else f"{rate:.2f}".removeprefix("0") for rate in rates]
    print(f"| {name} | {len(answers)} | {' | '.join(cells)} | {size:.0f} |", flush=True)


def main(sets: list[QuestionSet], scratch: Path, stack: ExitStack, known: dict[tuple[str, str], float]) -> dict:
    own = [question_set(folder) for folder in sorted(Path(__file__).with_name("corpora").iterdir())]
    sets = [*sets, QuestionSet("sample", DATA / "handbook", read_questions(DATA / "questions.jsonl")), *own]
    desks = [stack.enter_context(Desk(scratch / each.name)) for each in sets]
    encoders, corpora = remembering(desks[0]._encoders, known), []
    for desk, each in zip(desks, sets, strict=True):
        desk._encoders = desk._searcher.encoders = encoders
        desk.ingest(each.documents)
        corpora.append(Corpus(desk._searcher, [*each.questions, *further_questions(each.name, desk)]))
    weights = fit(corpora, OFF_TOPIC.read_text("utf-8").splitlines())
    Path(str(files("sopdesk.retrieval") / "weights.json")).write_text(weights.model_dump_json(indent=1) + "\n", "utf-8")

    print("| Set | Questions | hit@1 | hit@5 | precision | sure_and_right | shown | held_back ", end="")
    print("| Procedures | Follow-ups | New topics | Median bytes of a sure answer |")
    trials = {}
    for desk, each, corpus in zip(desks, sets, corpora, strict=True):
        modes = evaluate(desk, corpus.questions, ["reranked", "answers"]).modes
        trials[each.name] = modes["reranked"].trials, modes["answers"].trials
        show(each.name, *trials[each.name])
    judged = [trial for _, its in trials.values() if not all(each.answerable for each in its) for trial in its]
    print("\n| Confidence | Answers | Mean | Right |")
    for band in calibration(judged):
        print(f"| {band.low} to {band.high} | {band.answers} | {band.confidence:.2f} | {band.right:.2f} |")
    return trials


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ExitStack() as open_desks:
        main(sets_from_arguments(__doc__), Path(folder), open_desks, {})
