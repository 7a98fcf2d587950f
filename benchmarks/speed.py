"""Ingest, default search and start-up, against the peer in the same run.

python benchmarks/speed.py SET...
"""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import peer
from harness import SOPDESK, QuestionSet, run, serving, sets_from_arguments, timed

from sopdesk import Desk
from sopdesk.evaluation.scoring import holds_evidence


def searched(search: Callable[[str], list[str]], chosen: QuestionSet) -> tuple[float, str]:
    """The median seconds, and the hit rates."""
    search("warm up")
    runs = [(question, *timed(search, question.question)) for question in chosen.questions]
    hits = [[holds_evidence(question, text) for text in texts] for question, _, texts in runs if question.evidence]
    rates = " / ".join(f"{statistics.fmean(any(marks[:k]) for marks in hits):.2f}" for k in (1, 5))
    return statistics.median(seconds for _, seconds, _ in runs), rates


def ingest_until_searchable(desk: Desk, documents: Path) -> None:
    desk.ingest(documents)
    desk.search("builds the index", mode="keyword", rerank=False)


def compare(label: str, ours: float, theirs: float) -> None:
    print(f"{label}: sopdesk {ours:.3f} s, peer {theirs:.3f} s, {theirs / ours:.1f} times faster", flush=True)


def main(sets: list[QuestionSet], scratch: Path) -> None:
    peer.models()
    ingests, searches = [], []
    for chosen in sets:
        home = scratch / chosen.name
        with Desk(home) as desk:
            desk.warm_up()
            our_ingest, _ = timed(ingest_until_searchable, desk, chosen.documents)
        their_ingest, theirs = timed(peer.Peer.ingest, chosen.documents, scratch / f"peer-{chosen.name}")
        with serving(home) as server:
            our_search, our_rates = searched(server.search, chosen)
        their_search, their_rates = searched(theirs.search, chosen)
        compare(f"{chosen.name} ingest", our_ingest, their_ingest)
        compare(f"{chosen.name} search (hit@1 / hit@5: {our_rates} against {their_rates})", our_search, their_search)
        ingests.append((our_ingest, their_ingest))
        searches.append((our_search, their_search))
    compare("All ingests, models loaded", *map(sum, zip(*ingests, strict=True)))
    compare("Sum of median searches", *map(sum, zip(*searches, strict=True)))

    commands = [*SOPDESK, "search", sets[0].questions[0].question], [sys.executable, peer.__file__]
    medians = [statistics.median(timed(run, line, scratch / sets[0].name)[0] for _ in range(5)) for line in commands]
    compare("`sopdesk search` against the peer's import and load", *medians)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sets_from_arguments(__doc__), Path(folder))
