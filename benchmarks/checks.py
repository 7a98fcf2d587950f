"""How many wrong answers of a scripted model are shown, and how many right ones are doubted or withheld.

    python -m benchmarks.checks benchmarks/answers/kept-back.jsonl

In an answer, [[words]] cites the passage that has those words. The model gives the same answer when it is told to mend.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from sopdesk import Desk
from sopdesk.text.fold import squash
from tests.support.fake_models import FakeModels, Reply, call, say
from tests.support.serving import serving

CORPORA = Path(__file__).with_name("corpora")
_CITED = re.compile(r"\[\[(.*?)\]\]")


def script(case: dict) -> object:
    """Searches the question, then for each cited passage that is still missing."""
    to_search, to_calculate = [case["question"], *_CITED.findall(case["answer"])], [case.get("expression")]

    def reply(asked) -> Reply:
        found = [passage for result in asked.results for passage in result.get("data", {}).get("passages", [])]

        def marker(words: str) -> str:
            return next((f"[{p['n']}]" for p in found if squash(words) in squash(p["section"] + p["text"])), "")

        while to_search:
            if (query := to_search.pop(0)) == case["question"] or not marker(query):
                return call("search_docs", query=query)
        if to_calculate and (expression := to_calculate.pop()):
            return call("calculator", expression=expression)
        return say(_CITED.sub(lambda cited: marker(cited[1]), case["answer"]))

    return reply


def main(file: Path) -> None:
    models, desks, counts, missed = FakeModels(), {}, Counter(), Counter()
    with ExitStack() as stack:
        models.url, scratch = stack.enter_context(serving(models)), stack.enter_context(tempfile.TemporaryDirectory())
        for case in map(json.loads, file.read_text("utf-8").splitlines()):
            if (name := case["set"]) not in desks:
                desks[name] = stack.enter_context(Desk(Path(scratch, name), **models.settings("openai-compatible")))
                desks[name].ingest(CORPORA / name / "docs")
            models.play(script(case))
            codes = {warning.code for warning in desks[name].ask(case["question"]).warnings}
            fate = "withheld" if "withheld" in codes else "shown as unsure" if codes else "shown"
            label = "right" if case["right"] else "wrong"
            counts[label, fate] += 1
            if fate != ("shown" if case["right"] else "withheld"):
                missed[label, case["kind"]] += 1
    for (label, fate), count in sorted(counts.items()):
        print(f"{label}, {fate}: {count}")
    print("Misjudged, by kind:", {" ".join(kind): count for kind, count in sorted(missed.items())})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
