"""Whether a member of an office gets its own rule where it has one, and the general rule where it has none.

    python -m benchmarks.offices [--fit]

Each made-up handbook gets its supplement from supplements/. Each is judged by weights fitted on the other two.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from sopdesk import Desk
from sopdesk.evaluation.regression import fit_odds
from sopdesk.retrieval import supplements
from sopdesk.retrieval.reach import Search
from sopdesk.retrieval.weights import probability, score
from sopdesk.text.fold import squash

HERE = Path(__file__).parent


def questions_for(name: str) -> Iterator[tuple[str, str | None]]:
    """With the span of the supplement that answers each, if one does."""
    added = [json.loads(line) for line in (HERE / "supplements" / "questions.jsonl").read_text("utf-8").splitlines()]
    usual = map(json.loads, (HERE / "corpora" / name / "questions.jsonl").read_text("utf-8").splitlines())
    alone = {each["question"]: None for each in usual if not each.get("earlier") and each["kind"] != "procedure"}
    yield from (alone | {each["question"]: each["own"] for each in added if each["set"] == name}).items()


def examples_of(name: str) -> Iterator[tuple[bool, dict | None, bool]]:
    """For each question: whether the office has a rule, the signals if it was weighed, and whether that rule was it."""
    with tempfile.TemporaryDirectory() as home, Desk(home) as desk:
        desk.ingest(HERE / "corpora" / name / "docs")
        desk.ingest(HERE / "supplements" / f"{name}.md", applies_to="office")
        member, seen = desk.with_key(desk.keys.create("ann", groups=["office"]).key).caller, []
        with patch.object(supplements, "chance_of_a_rule", lambda signals: seen.append(signals) or 1):
            for question, own in questions_for(name):
                _, finding = desk._searcher.search(member, Search(question, for_answer=True))
                quoted = squash("".join(each.text for each in finding.quotes))
                yield bool(own), seen.pop() if seen else None, bool(own) and squash(own) in quoted


def main() -> None:
    examples = {folder.name: list(examples_of(folder.name)) for folder in sorted((HERE / "corpora").iterdir())}

    def fitted(without: str | None) -> dict:
        others = (each for name, its in examples.items() if name != without for each in its)
        return fit_odds([(signals, is_it) for _, signals, is_it in others if signals])

    counts = Counter()
    for name, its in examples.items():
        weights = fitted(without=name)
        for has_one, signals, is_it in its:
            chance = probability(score(weights, signals)) if signals else 0
            place = (
                "first" if chance >= supplements.HAS_A_RULE else "beside" if chance >= supplements.MAY_HAVE_ONE else ""
            )
            shown = (
                f"{'it' if is_it else 'another rule of the office'} comes {place}"
                if place
                else "the general rule alone"
            )
            counts["The office has a rule" if has_one else "It has none", shown] += 1
    for (case, shown), count in sorted(counts.items()):
        print(f"{case}, and {shown}: {count}")
    if "--fit" in sys.argv:
        Path(supplements.__file__).with_suffix(".json").write_text(json.dumps(fitted(None), indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
