"""Whether a member of an office gets its own rule where it has one, and the general rule where it has none.

    python -m benchmarks.offices [--fit]

Each made-up handbook gets two supplements in turn. That in supplements/ avoids the handbook's words. The other repeats
some of its lines with other figures. Each handbook is judged by weights that were fitted on the other two.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from unittest.mock import patch

from sopdesk import Desk, Upload
from sopdesk.evaluation.regression import fit_odds
from sopdesk.retrieval import supplements
from sopdesk.retrieval.reach import Search
from sopdesk.retrieval.weights import probability, score
from sopdesk.text.fold import squash

HERE = Path(__file__).parent
Questions = dict[str, str | None]  # each with the span of the supplement that answers it, if one does


def lines_of(file: Path) -> list[dict]:
    return [*map(json.loads, file.read_text("utf-8").splitlines())]


def usual_questions(name: str) -> list[dict]:
    every = lines_of(HERE / "corpora" / name / "questions.jsonl")
    return [each for each in every if not each.get("earlier") and each["kind"] != "procedure"]


def in_other_words(name: str, desk: Desk) -> tuple[str, Questions]:
    added = {q["question"]: q["own"] for q in lines_of(HERE / "supplements" / "questions.jsonl") if q["set"] == name}
    text = (HERE / "supplements" / f"{name}.md").read_text("utf-8")
    return text, {each["question"]: None for each in usual_questions(name)} | added


def in_the_same_words(name: str, desk: Desk) -> tuple[str, Questions]:
    def changed(text: str) -> str:
        return re.sub(
            "[2-8二三四五六七八]", lambda digit: "3456789三四五六七八九"["2345678二三四五六七八".index(digit[0])], text
        )

    questions, copied = usual_questions(name), {}
    for each in [each for each in questions if each["evidence"]][::4]:
        span = squash(each["evidence"][0])
        for passage in desk.search(each["evidence"][0], mode="keyword", rerank=False).passages[:1]:
            lines = [line for line in passage.text.split("\n") if span in squash(line) and not line.startswith("|")]
            copied |= {line: passage.section.rpartition(" > ")[2] for line in lines if changed(line) != line}
    title = (HERE / "supplements" / f"{name}.md").read_text("utf-8").partition("\n")[0]
    text = "\n\n".join([title, *(f"## {heading}\n\n{changed(line)}" for line, heading in copied.items())])

    def own(spans: list[str]) -> str | None:
        return next((changed(span) for span in spans for line in copied if squash(span) in squash(line)), None)

    return text, {each["question"]: own(each["evidence"]) for each in questions}


def examples_of(name: str, supplement) -> Iterator[tuple[bool, dict | None, bool]]:
    """For each question: whether the office has a rule, the signals if one was weighed, and whether that was it."""
    with tempfile.TemporaryDirectory() as home, Desk(home) as desk:
        desk.ingest(HERE / "corpora" / name / "docs")
        text, questions = supplement(name, desk)
        desk.ingest(Upload("supplement.md", text.encode()), applies_to="office")
        member, seen = desk.with_key(desk.keys.create("ann", groups=["office"]).key).caller, []
        with patch.object(supplements, "chance_of_a_rule", lambda signals: seen.append(signals) or 1):
            for question, own in questions.items():
                _, finding = desk._searcher.search(member, Search(question, for_answer=True))
                quoted = squash("".join(each.text for each in finding.quotes))
                yield bool(own), seen.pop() if seen else None, bool(own) and squash(own) in quoted


def main() -> None:
    names, kinds = sorted(each.name for each in (HERE / "corpora").iterdir()), (in_the_same_words, in_other_words)
    report({(name, kind.__name__): [*examples_of(name, kind)] for name, kind in product(names, kinds)})


def report(examples: dict) -> None:
    def fitted(without: str | None) -> dict:
        others = (each for (name, _), its in examples.items() if name != without for each in its)
        return fit_odds([(signals, is_it) for _, signals, is_it in others if signals])

    counts = Counter()
    for (name, kind), its in examples.items():
        weights = fitted(without=name)
        for has_one, signals, is_it in its:
            chance = probability(score(weights, signals)) if signals else 0
            place = "first" if chance >= supplements.HAS_A_RULE else "beside" * (chance >= supplements.MAY_HAVE_ONE)
            shown = f"{'it' if is_it else 'another of its rules'} comes {place}" if place else "none is shown"
            counts[kind, "the office has a rule" if has_one else "it has none", shown] += 1
    for (kind, case, shown), count in sorted(counts.items()):
        print(f"{kind}: {case}, and {shown}: {count}")
    if "--fit" in sys.argv:
        Path(supplements.__file__).with_suffix(".json").write_text(json.dumps(fitted(None), indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
