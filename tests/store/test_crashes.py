"""A short form of benchmarks/crashes.py, and searches that run during a change."""

import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sopdesk import Upload
from tests.support.documents import found
from tests.support.stores import as_environment, on_every_store
from tests.support.waiting import wait_until


@pytest.fixture
def trial(desk, store, tmp_path):
    if sys.platform != "linux":
        pytest.skip("it needs Linux's signals and limits")
    from benchmarks.crashes import Trial

    trial = Trial(desk, tmp_path / "docs", random.Random(3), as_environment(store.settings_for(desk.settings.home)))
    trial.begin()
    return trial


@on_every_store
def test_a_killed_ingest_leaves_whole_documents(trial):
    for by_time in (False, True):
        trial.kill(by_time)
    assert trial.outcomes["killed"]


def test_a_full_disk_leaves_whole_documents(trial):
    trial.fill_disk(None)
    assert trial.outcomes["ran out of room"]


@on_every_store
def test_searches_during_a_reingest_never_see_a_mixed_or_missing_document(make_desk):
    writer, readers = make_desk(), [make_desk() for _ in range(2)]
    topics = ["weddings", "funerals", "illness", "childbirth"]
    seen = set()

    def version(number):
        return Upload(
            "leave.md", "\n\n".join(f"# {topic}\n\nLeave v{number} for {topic}." for topic in topics).encode()
        )

    def search_until_done(desk):
        while not writing.done():
            versions = re.findall(r"v\d+", " ".join(found(desk, "leave")))
            assert len(versions) == len(topics) and len(set(versions)) == 1, versions
            seen.update(versions)

    def write():
        for number in range(1, 7):
            writer.ingest(version(number))
            wait_until(lambda number=number: f"v{number}" in seen)
        writer.knowledge_bases.reindex("default")
        writer.upkeep.rebuild_index()

    writer.ingest(version(0))
    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(write)
        list(pool.map(search_until_done, readers))
    writing.result()
    assert len(seen) > 2
