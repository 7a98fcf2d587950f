"""Many questions at once against a real `sopdesk serve` on the sample handbook, then the gap report at its limit.

python benchmarks/rush.py --clients 200
"""

import argparse
import asyncio
import itertools
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx
import psutil
import sqlalchemy as sa
from harness import Server, serving, timed

from sopdesk import Desk
from sopdesk.evaluation.questions import read_questions
from sopdesk.runs.gap_vectors import MOST_RUNS
from sopdesk.store import tables
from sopdesk.store.database import new_id

DATA = Path(__file__).parents[1] / "data"


async def rush(server: Server, questions: list[str], clients: int) -> None:
    """A status is false if it is not the one that the same question gets alone."""
    alone = {each: server.client.post("/v1/ask", json={"question": each}).json()["status"] for each in questions}
    options = {"base_url": server.client.base_url, "headers": server.client.headers, "timeout": 600}
    process, waits, ends = psutil.Process(server.pid), [], Counter[str]()

    async def ask(client: httpx.AsyncClient, question: str) -> None:
        reply = await client.post("/v1/ask", json={"question": question})
        if reply.status_code == 503 and "Retry-After" in reply.headers:
            ends["told to retry"] += 1
        else:
            waits.append(time.monotonic() - started)
            ends["right status" if reply.json()["status"] == alone[question] else "FALSE STATUS"] += 1

    async with httpx.AsyncClient(limits=httpx.Limits(max_connections=None), **options) as client:
        started, memory = time.monotonic(), 0
        everyone = asyncio.gather(
            *(ask(client, each) for each in itertools.islice(itertools.cycle(questions), clients))
        )
        while not everyone.done():
            memory = max(memory, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            await asyncio.sleep(0.2)
        await everyone
    median, longest = statistics.median(waits), max(waits)
    print(f"{clients} at once: {dict(ends)}")
    print(f"First answer {waits[0]:.1f} s, median {median:.1f} s, longest {longest:.1f} s ({median / longest:.0%})")
    print(f"Peak memory {memory / 1e9:.2f} GB")


def fill_gap_report(home: Path, questions: list[str]) -> None:
    """Copies of one run, each with a wording of its own. They are embedded as a server does between jobs."""
    with Desk(home) as desk:
        run = desk.ask("Who painted the ceiling of the Sistine Chapel?").run_id
        with desk._database.writing() as connection:
            row = connection.execute(sa.select(tables.runs).where(tables.runs.c.id == run)).mappings().one()
            wordings = itertools.islice(itertools.permutations(questions, 2), MOST_RUNS)
            connection.execute(tables.runs.insert(), [{**row, "id": new_id(), "question": a + b} for a, b in wordings])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--clients", type=int, nargs="+", default=[200])
    files = DATA / "questions.jsonl", Path(__file__).with_name("questions") / "off-topic.txt"
    questions = [each.question for each in read_questions(files[0]) if not each.earlier]
    questions += files[1].read_text("utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder:
        with Desk(home := Path(folder)) as desk:
            desk.ingest(DATA / "handbook")
        with serving(home) as server:
            for clients in parser.parse_args().clients:
                asyncio.run(rush(server, questions, clients))
        fill_gap_report(home, [*questions, *(each[::-1] for each in questions)])
        for when in ("none embedded yet", "all embedded"):
            with serving(home) as server:
                seconds, reply = timed(server.client.get, "/v1/gaps")
                reply.raise_for_status()
                print(f"The gap report of {MOST_RUNS:,} questions after a restart, {when}: {seconds:.2f} s")
            with Desk(home) as desk:
                desk.gaps()


if __name__ == "__main__":
    main()
