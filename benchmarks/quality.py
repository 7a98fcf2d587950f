"""Hit rates and refusals of default search, with each mechanism taken away in turn.

python benchmarks/quality.py SET...
"""

import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from harness import QuestionSet, sets_from_arguments

from sopdesk import Desk
from sopdesk.evaluation.rates import Scores
from sopdesk.evaluation.scoring import EvalMode, evaluate

# What to replace under sopdesk.retrieval to take a mechanism away.
WITHOUT: dict[str, dict[str, Any]] = {
    "the glossary": {"query.expansions": lambda *_: []},
    "mending slips": {"search.respelled": lambda question, *_: question},
    "named clauses": {"query.cited_clauses": lambda _: []},
    "the lines around a chunk": {"windows.WINDOW_BYTES": 300},
    "stopping the reranker early": {"windows._HOPEFUL_LOGIT": 99},
}


def scored(desks: list[Desk], sets: list[QuestionSet], mode: EvalMode = "reranked") -> list[Scores]:
    return [
        evaluate(desk, chosen.questions, [mode]).modes[mode].overall for desk, chosen in zip(desks, sets, strict=True)
    ]


def show(label: str, results: list[Scores]) -> None:
    rates = [(scores.hit_at_1 or 0, scores.hit_at_5 or 0) for scores in results]
    rates.append((statistics.fmean(first for first, _ in rates), statistics.fmean(fifth for _, fifth in rates)))
    print(f"| {label} | " + " | ".join(f"{first:.3f} / {fifth:.3f}" for first, fifth in rates) + " |", flush=True)


def ingested(stack: ExitStack, sets: list[QuestionSet], scratch: Path, runtime: str) -> list[Desk]:
    desks = [stack.enter_context(Desk(scratch / runtime / chosen.name, encoder_runtime=runtime)) for chosen in sets]
    for desk, chosen in zip(desks, sets, strict=True):
        desk.ingest(chosen.documents)
    return desks


def main(sets: list[QuestionSet], scratch: Path, stack: ExitStack) -> None:
    desks = ingested(stack, sets, scratch, "onnx")
    print("| hit@1 / hit@5 | " + " | ".join(chosen.name for chosen in sets) + " | mean |")
    default = scored(desks, sets)
    show("default", default)
    for mode in ("hybrid", "keyword", "semantic"):
        show(f"{mode}, not reranked", scored(desks, sets, mode))
    for mechanism, replacements in WITHOUT.items():
        with ExitStack() as patches:
            for target, replacement in replacements.items():
                patches.enter_context(patch(f"sopdesk.retrieval.{target}", replacement))
            show(f"without {mechanism}", scored(desks, sets))
    for chosen, scores in zip(sets, default, strict=True):
        wrongly, rightly = scores.declined_answerable, scores.declined_unanswerable
        print(f"{chosen.name}: declined {wrongly} of the answerable questions, and {rightly} of the unanswerable")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ExitStack() as open_desks:
        main(sets_from_arguments(__doc__), Path(folder), open_desks)
