"""What the search benchmarks share: the question sets, a real server, and a stopwatch."""

import argparse
import os
import secrets
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import httpx

from sopdesk.evaluation.questions import Question, read_questions

Result = TypeVar("Result")

SOPDESK = (sys.executable, "-m", "sopdesk")


@dataclass(frozen=True)
class QuestionSet:
    name: str
    documents: Path
    questions: list[Question]


@dataclass(frozen=True)
class Server:
    pid: int
    client: httpx.Client

    def search(self, query: str, **options: object) -> list[str]:
        reply = self.client.post("/v1/search", json={"query": query, **options}).raise_for_status()
        return [passage["text"] for passage in reply.json()["passages"]]


def sets_from_arguments(description: str | None) -> list[QuestionSet]:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET", help="a folder with docs/ and questions.jsonl")
    folders = parser.parse_args().sets
    return [QuestionSet(folder.name, folder / "docs", read_questions(folder / "questions.jsonl")) for folder in folders]


def timed(action: Callable[..., Result], *arguments: object, **options: object) -> tuple[float, Result]:
    started = time.perf_counter()
    result = action(*arguments, **options)
    return time.perf_counter() - started, result


def median_ms(search: Callable[[str], object], questions: Iterable[Question]) -> float:
    return 1000 * statistics.median(timed(search, question.question)[0] for question in questions)


def run(command: Iterable[object], home: Path) -> None:
    subprocess.run(
        list(map(str, command)), env=os.environ | {"SOPDESK_HOME": str(home)}, capture_output=True, check=True
    )


@contextmanager
def serving(home: Path, key: str | None = None) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    admin_key = secrets.token_hex(16)
    settings = {"SOPDESK_HOME": str(home), "SOPDESK_ADMIN_KEY": admin_key}
    process = subprocess.Popen(
        [*SOPDESK, "serve", "--port", str(port)], env=os.environ | settings, stderr=subprocess.DEVNULL
    )
    headers = {"Authorization": f"Bearer {key or admin_key}"}
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300) as client:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    client.get("/readyz")
                    break
                time.sleep(0.2)
            yield Server(process.pid, client)
    finally:
        process.terminate()
        process.wait()
