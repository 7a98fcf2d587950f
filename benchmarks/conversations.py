"""Many conversations at once against a real `sopdesk serve` on the sample handbook, and a slow fake model.

    python -m benchmarks.conversations --conversations 50

Each conversation is a question and a streamed follow-up. Each of those is two model turns and one real search.
"""

import argparse
import asyncio
import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from sopdesk import Desk
from tests.support.asking import sse_events
from tests.support.fake_models import PROVIDERS, FakeModels, Reply, say
from tests.support.serving import serving
from tests.support.waiting import wait_until

HANDBOOK = Path(__file__).parents[1] / "data" / "handbook"
QUESTIONS = ["我年資 2 年 10 個月，特休可以休幾天？", "出差住宿一晚可以報多少？"]
KEY = secrets.token_urlsafe(24)


def reply(asked):
    if not asked.results:
        return Reply(calls=(("search_docs", {"query": asked.prompts[-1]}),), delay=1)
    return say(f"請見這項規定。[{asked.number_of('')}]", delay=1)


@contextmanager
def server(folder, settings):
    environment = os.environ | {f"SOPDESK_{name.upper()}": str(value) for name, value in settings.items()}
    log = Path(folder, "log")
    with log.open("w") as output:
        command = [sys.executable, "-m", "sopdesk", "serve", "--host", "127.0.0.1", "--port", "0"]
        process = subprocess.Popen(command, env=environment, stderr=output, cwd=folder)
    try:
        wait_until(lambda: "Serving" in log.read_text())
        yield re.search(r"http://[\d.:]+", log.read_text())[0]
    finally:
        process.terminate()
        process.wait()


async def converse(client):
    started = time.monotonic()
    first = (await client.post("/v1/ask", json={"question": QUESTIONS[0]})).raise_for_status().json()
    follow_up = {"question": QUESTIONS[1], "conversation_id": first["conversation_id"], "stream": True}
    _, second = sse_events((await client.post("/v1/ask", json=follow_up)).raise_for_status().text)[-1]
    for answer in (first, second):
        assert answer["status"] == "answered" and answer["citations"] and not answer["warnings"], answer
    return time.monotonic() - started


async def measure(url, conversations):
    options = {"base_url": url, "timeout": 300, "limits": httpx.Limits(max_connections=None)}
    async with (
        httpx.AsyncClient(headers={"Authorization": f"Bearer {KEY}"}, **options) as client,
        httpx.AsyncClient(**options) as prober,
    ):
        await converse(client)
        alone = await converse(client)
        everyone = asyncio.gather(*(converse(client) for _ in range(conversations)), return_exceptions=True)
        probes = []
        while not everyone.done():
            probes.append((await prober.get("/healthz")).raise_for_status().elapsed.total_seconds() * 1000)
            await asyncio.sleep(0.05)
    errors = [each for each in everyone.result() if isinstance(each, Exception)]
    seconds = [each for each in everyone.result() if each not in errors] or [0]
    print(f"One conversation alone: {alone:.1f} s, of which the model takes 4 s")
    print(f"{conversations} at once: {len(errors)} errors, median {statistics.median(seconds):.1f} s, ", end="")
    print(f"slowest {max(seconds):.1f} s", *errors[:3], sep="\n")
    print(f"/healthz, {len(probes)} probes: median {statistics.median(probes):.0f} ms, slowest {max(probes):.0f} ms")
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--conversations", type=int, default=50)
    parser.add_argument("--provider", choices=PROVIDERS, default="anthropic")
    options = parser.parse_args()
    models = FakeModels()
    models.play(reply)
    with tempfile.TemporaryDirectory() as folder, serving(models) as models.url:
        with Desk(home := Path(folder, "home")) as desk:
            desk.ingest(HANDBOOK)
        with server(folder, {"home": home, "admin_key": KEY, **models.settings(options.provider)}) as url:
            errors = asyncio.run(measure(url, options.conversations))
    sys.exit(bool(errors or models.refused))


if __name__ == "__main__":
    main()
