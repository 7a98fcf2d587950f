"""Which questions get a verified answer or a sensitive topic's contact, and what 5,000 verified answers cost.

python -m benchmarks.verified match | topics | speed | fit
"""

import csv
import io
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from unittest.mock import patch

from sopdesk import Desk
from sopdesk.access.callers import OPERATOR
from sopdesk.evaluation.regression import fit_odds
from sopdesk.retrieval import same_question
from sopdesk.retrieval.reach import Search
from sopdesk.retrieval.weights import probability, score
from sopdesk.text.fold import squash
from sopdesk.text.language import is_chinese

HERE = Path(__file__).parent
SETS, CORPORA = HERE / "paraphrases", HERE / "corpora"


def lines_of(file: Path) -> list[dict]:
    return [*map(json.loads, file.read_text("utf-8").splitlines())]


def lookups(file: Path) -> Iterator[tuple[dict, str, str | None, str | None]]:
    """All of a handbook's answers are stored at once. Yields a case, a question, its kind of miss, and the answer."""
    for folder in sorted(CORPORA.iterdir()):
        cases = [case for case in lines_of(file) if case["set"] == folder.name]
        with tempfile.TemporaryDirectory() as home, Desk(home, model="quoting") as desk:
            desk.ingest(folder / "docs")
            for case in cases:
                found = desk.search(case["evidence"], mode="keyword", rerank=False, top_k=20).passages
                passage = max(found, key=lambda each: squash(case["evidence"]) in squash(each.text))
                desk.verified_answers.create(case["question"], case["answer"], [passage.passage_id])
            reach = desk._searcher.reach(OPERATOR, Search(""))
            for case in cases:
                for question, kind in [
                    *product(case["same"], [None]),
                    *((n["question"], n["kind"]) for n in case["near"]),
                ]:
                    served = desk._trial.verified.find(
                        same_question.wording_of(question, desk._encoders.embedder), reach
                    )
                    yield case, question, kind, served.answer if served else None


def match(name: str = "kept-back") -> None:
    asked, served = Counter(), Counter()
    for case, question, kind, answer in lookups(SETS / f"{name}.jsonl"):
        language = "the same" if is_chinese(question) == is_chinese(case["question"]) else "another"
        for group in (
            ("near misses", f"near misses: {kind}") if kind else ("paraphrases", f"paraphrases in {language} language")
        ):
            asked[group] += 1
            served[group] += bool(answer) if kind else answer == case["answer"]
        asked["paraphrases with another's answer"] += not kind
        served["paraphrases with another's answer"] += not kind and answer not in (None, case["answer"])
    for group in sorted(asked):
        print(f"{group}: {served[group]} of {asked[group]} served")


def fit() -> None:
    """It also prints what each bar would let through, for choosing `SAME_FROM`."""
    seen, examples, is_near = [], [], []
    with patch.multiple(same_question, chance_of_same=lambda signals: seen.append(signals) or 1, _PAST_SAVING=-99):
        for file in sorted(SETS.glob("tuned-on*.jsonl")):
            for case, _, kind, answer in lookups(file):
                examples += [(signals, not kind and answer == case["answer"]) for signals in seen]
                is_near.append(bool(kind))
                seen.clear()
    weights = fit_odds(examples)
    Path(same_question.__file__).with_suffix(".json").write_text(json.dumps(weights, indent=2) + "\n", "utf-8")
    for bar in (0.7, 0.75, 0.8, 0.83, 0.86, 0.9):
        served = Counter(is_right for signals, is_right in examples if probability(score(weights, signals)) >= bar)
        print(f"From {bar}: {served[True]} of {is_near.count(False)} paraphrases, {served[False]} wrongly")


def topics() -> None:
    cases = [(each["question"], each["topic"] or "near") for each in lines_of(SETS / "sensitive.jsonl")]
    cases += [(each["question"], "ordinary") for file in CORPORA.glob("*/questions.jsonl") for each in lines_of(file)]
    with tempfile.TemporaryDirectory() as home, Desk(home) as desk:
        flagged = Counter(label for question, label in cases if desk._trial.topics.among([question]))
    for label, count in sorted(Counter(label for _, label in cases).items()):
        print(f"{label}: {flagged[label]} of {count} taken as sensitive")


def speed(count: int = 5000) -> None:
    """The stored questions are those of every other set, again with a number. So most questions have one nearby."""
    files = [*(HERE / "questions").glob("*.jsonl"), *SETS.glob("tuned-on*.jsonl")]
    wordings = sorted({each["question"] for file in files for each in lines_of(file)})
    stored = [
        f"{wording} (site {n})" if n else wording for n in range(count // len(wordings) + 1) for wording in wordings
    ]
    questions = [each["question"] for each in lines_of(CORPORA / "factory" / "questions.jsonl")]
    with tempfile.TemporaryDirectory() as a, tempfile.TemporaryDirectory() as b, Desk(a) as plain, Desk(b) as full:
        for desk in (plain, full):
            desk.ingest(CORPORA / "factory" / "docs")
        passage, sheet = full.search("婚假").passages[0], io.StringIO()
        rows = ([question, "An answer.", passage.document, passage.text] for question in stored[:count])
        csv.writer(sheet).writerows([["questions", "answer", "document", "text"], *rows])
        started, report = time.monotonic(), full.verified_answers.import_file(sheet.getvalue().encode())
        print(f"Imported {report.added:,} in {time.monotonic() - started:.0f} s")
        times = {plain: [], full: []}
        for desk in times:
            desk.warm_up()
        for question in questions:
            taken = {desk: timed(desk, question) for desk in times}
            for desk in times if all(taken.values()) else ():
                times[desk].append(taken[desk])
        without, with_them = map(statistics.median, times.values())
        print(f"Median of {len(times[full])} that got none: {without:.0f} ms without, {with_them:.0f} ms with them")


def timed(desk: Desk, question: str) -> float:
    """0 for a verified answer, which is quicker than a search and would flatter the median."""
    started, answer = time.perf_counter(), desk.ask(question)
    return 0 if answer.verified else 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    {"match": match, "topics": topics, "speed": speed, "fit": fit}[sys.argv[1]](*sys.argv[2:])
