"""Kills an ingest, or fills its disk, at random points. Every document must be wholly old or wholly new afterwards,
and a rerun must finish the job.

    python -m benchmarks.crashes --kills 50 --full-disks 20 [--small-disk FOLDER]

Half of the kills come after a random time, and half at a random SQL statement, since little of the time is spent
inside transactions. FOLDER is on a small file system of its own, which is really filled; without it a limit on the
size of files stands in. With SOPDESK_DATABASE_URL, the kills run against that database, which must be empty.
"""

import argparse
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from sopdesk import Desk
from sopdesk.store import tables
from sopdesk.store.chunks import CHUNKS_TO_DOCUMENTS

FORMS = ["amber", "coral", "ivory", "olive", "slate", "umber"]  # a word that only one document has
DOCUMENTS, CLAUSES = len(FORMS), 12
_WRITES_PER_DOCUMENT = 12

# `sopdesk ingest`, which kills itself just after its nth write. With 0 it never does.
_INGEST = """
import itertools, os, signal, sys
import sqlalchemy as sa
from sopdesk.cli import main
fatal, counter = int(sys.argv.pop()), itertools.count(1)
def count(connection, cursor=None, statement="", *_):
    if statement.startswith(("INSERT", "UPDATE", "DELETE")) and next(counter) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
sa.event.listen(sa.Engine, "after_cursor_execute", count)
main()
"""


@dataclass
class Trial:
    desk: Desk
    folder: Path
    chance: random.Random
    environment: dict[str, str] = field(default_factory=dict)
    version: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)

    def begin(self) -> None:
        self._write_next_version()
        self._finish()

    def kill(self, by_time: bool) -> None:
        self._write_next_version()
        with self._ingest(0 if by_time else self.chance.randint(1, DOCUMENTS * _WRITES_PER_DOCUMENT)) as process:
            if by_time:
                reached = f"[{self.chance.randint(2, DOCUMENTS - 1)}/"
                next(line for line in process.stderr if line.startswith(reached))
                time.sleep(self.chance.uniform(0, 0.05))
                process.kill()
            process.communicate()
        self._judge("killed" if process.returncode == -signal.SIGKILL else "finished first")

    def fill_disk(self, small_disk: Path | None) -> None:
        self._write_next_version()
        self.desk._database.backend.erase_deleted()  # so that the log has no room of its own left
        room = self.chance.randint(40_000, 600_000)
        with _leaving(room, small_disk), self._ingest(0) as process:
            if small_disk is None:
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
            said = process.communicate()[1]
        assert process.returncode == 0 or ("cannot be used" in said and "Traceback" not in said), said
        self._judge("ran out of room" if process.returncode else "finished first")

    def _ingest(self, fatal: int) -> "subprocess.Popen[str]":
        command = [sys.executable, "-c", _INGEST, "ingest", str(self.folder), str(fatal)]
        environment = os.environ | self.environment | {"SOPDESK_HOME": str(self.desk.settings.home)}
        return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def _write_next_version(self) -> None:
        self.version += 1
        self.folder.mkdir(exist_ok=True)
        for number in range(DOCUMENTS):
            clauses = [f"# Article {n}\n\nForm {FORMS[number]} v{self.version} takes {n} days." for n in range(CLAUSES)]
            (self.folder / f"{number}.md").write_text("\n\n".join(clauses))

    def _judge(self, outcome: str) -> None:
        versions = self._whole_versions()
        assert set(versions) <= {self.version - 1, self.version}, versions
        self.outcomes[outcome] += 1
        self.outcomes["left some documents old and some new"] += len(set(versions)) == 2
        self._finish()

    def _finish(self) -> None:
        assert not self.desk.ingest(self.folder).failures
        assert self._whole_versions() == [self.version] * DOCUMENTS

    def _whole_versions(self) -> list[int]:
        """Each document's version, which its bytes, its text, its chunks and the index must all agree on."""
        versions = []
        for number in range(DOCUMENTS):
            document = self.desk.documents.get(f"{number}.md")
            passages = self.desk.search(FORMS[number], mode="keyword", rerank=False, top_k=50).passages
            with self.desk._database.reading() as connection:
                [edition] = (each for each in document.editions if each.number == document.edition)
                rows = sa.select(tables.sections.c.text).select_from(CHUNKS_TO_DOCUMENTS)
                chunks = connection.scalars(rows.where(tables.editions.c.id == edition.id)).all()
            assert len(chunks) == CLAUSES and passages, document.document
            texts = [self.desk.documents.original(f"{number}.md").decode(), document.text, *chunks]
            [version] = set(re.findall(r" v(\d+) ", " ".join([*texts, *(passage.text for passage in passages)])))
            versions.append(int(version))
        return versions


@contextmanager
def _leaving(room: int, small_disk: Path | None) -> Iterator[None]:
    if small_disk is None:
        yield
        return
    filler = small_disk / "filler"
    with suppress(OSError), filler.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(small_disk).free - room)
    try:
        yield
    finally:
        filler.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--full-disks", type=int, default=20)
    parser.add_argument("--small-disk", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as documents,
        tempfile.TemporaryDirectory(dir=asked.small_disk) as home,
        Desk(home) as desk,
    ):
        trial = Trial(desk, Path(documents), random.Random(asked.seed))
        trial.begin()
        for number in range(asked.kills):
            trial.kill(by_time=bool(number % 2))
        for _ in range(asked.full_disks):
            trial.fill_disk(asked.small_disk)
    print(f"No document was mixed or missing, and every rerun finished. {dict(trial.outcomes)}")


if __name__ == "__main__":
    main()
