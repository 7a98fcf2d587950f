"""What the search benchmarks share: the question sets, a real server, and a stopwatch."""

import argparse
import json
import os
import re
import secrets
import socket
import statistics
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import httpx

from sopdesk import Desk
from sopdesk.evaluation.questions import Question, read_questions
from sopdesk.store.paging import every_item
from sopdesk.text.fold import squash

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

    def ask(self, question: str) -> str:
        return self.client.post("/v1/ask", json={"question": question}).raise_for_status().json()["answer"]


def sets_from_arguments(description: str | None) -> list[QuestionSet]:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET", help="a folder with docs/ and questions.jsonl")
    return [question_set(folder) for folder in parser.parse_args().sets]


def question_set(folder: Path) -> QuestionSet:
    return QuestionSet(folder.name, folder / "docs", read_questions(folder / "questions.jsonl"))


def further_questions(name: str, desk: Desk) -> list[Question]:
    """Those in questions/NAME.jsonl. The documents are other people's, so a span is kept as a pointer into them."""
    if not (file := Path(__file__).with_name("questions") / f"{name}.jsonl").exists():
        return []
    stored = every_item(lambda cursor: desk.documents.list(cursor=cursor))
    text = squash("".join(desk.documents.get(each.document_id).text for each in stored))

    def span(pointer: str) -> str:
        return pointed_at(pointer, text) or f"lost {pointer}"

    records = map(json.loads, file.read_text("utf-8").splitlines())
    return [
        Question(**each | {key: [*map(span, each.get(key, []))] for key in ("evidence", "steps")}) for each in records
    ]


def pointed_at(pointer: str, squashed: str) -> str | None:
    """A pointer is a span's first three letters, its length and its checksum."""
    start, length, checksum = pointer.split(":")
    places = (squashed[each.start() : each.start() + int(length)] for each in re.finditer(f"(?={start})", squashed))
    return next((each for each in places if f"{zlib.crc32(each.encode()):x}" == checksum), None)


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
def serving(home: Path, key: str | None = None, command: Iterable[str] = SOPDESK) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    admin_key = secrets.token_hex(16)
    settings = {"SOPDESK_HOME": str(home), "SOPDESK_ADMIN_KEY": admin_key, "SOPDESK_QUESTIONS_PER_MINUTE": "0"}
    process = subprocess.Popen(
        [*command, "serve", "--port", str(port)], env=os.environ | settings, stderr=subprocess.DEVNULL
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
