"""Checks that ingest scales: a long PDF against a short one, and a re-ingest against the first run.

    python benchmarks/ingest.py

Each run is the `sopdesk ingest` command in a new process, start-up included, with the default encoders.
Memory is the largest sum of the resident sizes of that process and its children. It exits with 1 if a target is missed.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from reportlab.pdfgen.canvas import Canvas

MOST_TIME_RATIO, MOST_GIGABYTES, MOST_REINGEST_SHARE = 12, 1.5, 0.05

WHO = ["An employee", "A supervisor", "The payroll team", "A part-time worker", "The site manager", "A new hire"]
DOES = ["must report", "may claim", "should record", "can defer", "must approve", "may not share"]
WHAT = ["overtime hours", "travel costs", "unused leave", "a lost badge", "training fees", "a change of shift"]


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    chunks: int


def rule(chance: random.Random) -> str:
    who, does, what = map(chance.choice, (WHO, DOES, WHAT))
    return f"{who} {does} {what} within {chance.randint(2, 90)} days, on form HR-{chance.randint(100, 999)}."


def write_pdf(path: Path, pages: int) -> Path:
    """Each page has a running header, a page number, and three articles of about 100 words."""
    chance, canvas = random.Random(pages), Canvas(str(path))
    for page in range(1, pages + 1):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(72, 800, "Staff Rules, version 3")
        canvas.drawString(290, 40, str(page))
        for place in range(3):
            top = 750 - 220 * place
            canvas.setFont("Helvetica-Bold", 13)
            canvas.drawString(72, top, f"Article {3 * page + place - 2}")
            canvas.setFont("Helvetica", 11)
            for line in range(1, 9):
                canvas.drawString(72, top - 20 * line, rule(chance))
        canvas.showPage()
    canvas.save()
    return path


def write_files(folder: Path, count: int) -> Path:
    """One-page policies of about 300 words."""
    chance = random.Random(count)
    folder.mkdir()
    for number in range(count):
        articles = [f"## Article {n}\n\n" + " ".join(rule(chance) for _ in range(8)) for n in (1, 2, 3)]
        (folder / f"policy-{number}.md").write_text("\n\n".join([f"# Policy {number}", *articles]), "utf-8")
    return folder


def ingest(path: Path, home: Path, expected: str) -> Run:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SOPDESK_")}
    command, peak = [sys.executable, "-m", "sopdesk", "ingest", str(path), "--json"], 0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = psutil.Popen(
            command, stdout=output, stderr=log, cwd=home.parent, env=environment | {"SOPDESK_HOME": str(home)}
        )
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        for stream in (output, log):
            stream.seek(0)
        files = [] if process.returncode else json.load(output)["files"]
        if {file["status"] for file in files} != {expected}:
            sys.exit(f"Not every file of {path} was {expected}.\n{log.read().decode()[-2000:]}")
    return Run(seconds, peak / 1e9, sum(file["chunks"] or 0 for file in files))


def measure(label: str, path: Path, home: Path, expected: str = "added") -> Run:
    run = ingest(path, home, expected)
    print(f"{label:26}{run.seconds:8.1f} s{run.gigabytes:7.2f} GB{run.chunks:8,} chunks", flush=True)
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description="Check that ingest scales.")
    parser.add_argument("--pages", type=int, default=2000, help="of the long PDF; the short one has a tenth")
    parser.add_argument("--files", type=int, default=1000)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        ingest(write_pdf(work / "warm.pdf", 1), work / "warm", "added")  # downloads the embedder if need be
        short, long = (
            measure(f"{pages:,}-page PDF", write_pdf(work / f"{pages}.pdf", pages), work / f"home-{pages}")
            for pages in (size.pages // 10, size.pages)
        )
        folder = write_files(work / "policies", size.files)
        first = measure(f"{size.files:,} files", folder, work / "home")
        again = measure("the same files, unchanged", folder, work / "home", "unchanged")
    ratio, share = long.seconds / short.seconds, again.seconds / first.seconds
    targets = {
        f"long PDF: {ratio:.1f} times the short one (at most {MOST_TIME_RATIO})": ratio <= MOST_TIME_RATIO,
        f"long PDF: {long.gigabytes:.2f} GB (under {MOST_GIGABYTES})": long.gigabytes < MOST_GIGABYTES,
        f"re-ingest: {share:.1%} of the first run (under {MOST_REINGEST_SHARE:.0%})": share < MOST_REINGEST_SHARE,
    }
    for target, is_met in targets.items():
        print("met   " if is_met else "MISSED", target)
    sys.exit(0 if all(targets.values()) else 1)


if __name__ == "__main__":
    main()
