"""Ingest, search and answers, against the peer on torch and on int8, in the same run.

python benchmarks/speed.py SET...

With RELEASE set to the `sopdesk` command of another version, its searches and answers are timed too.
"""

import os
import tempfile
from collections import defaultdict
from pathlib import Path

import peer
import peer_int8
from harness import SOPDESK, QuestionSet, median_ms, run, serving, sets_from_arguments, timed

from sopdesk import Desk

TIMED = 20  # questions of each set


def ingest_until_searchable(desk: Desk, documents: Path) -> None:
    desk.ingest(documents)
    desk.search("builds the index", mode="keyword", rerank=False)


def main(sets: list[QuestionSet], scratch: Path) -> None:
    peers = {"peer on torch": peer.models(), "peer on int8": peer_int8.models()}
    totals: defaultdict[str, float] = defaultdict(float)
    for chosen in sets:
        home, questions = scratch / chosen.name, [each for each in chosen.questions if not each.earlier][:TIMED]
        with Desk(home) as desk:
            desk.warm_up()
            totals["ingest, sopdesk (s)"] += timed(ingest_until_searchable, desk, chosen.documents)[0]
        versions = {"sopdesk": (SOPDESK, home)}
        if release := os.environ.get("RELEASE"):
            versions["release"] = (release,), scratch / f"release-{chosen.name}"
            run([release, "ingest", chosen.documents], versions["release"][1])
        for name, (command, folder) in versions.items():
            with serving(folder, command=command) as server:
                totals[f"search, {name} (ms)"] += median_ms(server.search, questions) / len(sets)
                totals[f"answer, {name} (ms)"] += median_ms(server.ask, questions) / len(sets)
        for name, encoders in peers.items():
            seconds, theirs = timed(peer.Peer.ingest, chosen.documents, scratch / f"{name}-{chosen.name}", encoders)
            totals[f"ingest, {name} (s)"] += seconds
            totals[f"search, {name} (ms)"] += median_ms(theirs.search, questions) / len(sets)
    print("Ingests are summed. The others are the mean of each set's median.")
    for label, value in sorted(totals.items()):
        print(f"{label}: {value:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sets_from_arguments(__doc__), Path(folder))
