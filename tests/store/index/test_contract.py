"""What every index adapter must do: embedded Qdrant, qdrant-client's local mode, and a server.

The server is the one that SOPDESK_TEST_QDRANT_URL names, or else the local mode behind Qdrant's REST routes.
"""

import uuid
from contextlib import closing, contextmanager
from datetime import date

import numpy as np
import pytest
from qdrant_client import QdrantClient

from sopdesk.store.index.edge import EdgeIndex
from sopdesk.store.index.protocol import Point
from sopdesk.store.index.server import ServerIndex
from sopdesk.store.index.shared import connect
from sopdesk.store.scope import Scope

pytestmark = pytest.mark.filterwarnings("ignore:(Payload indexes have no effect|Local mode performs exact)")

DAY = date(2026, 1, 1)
EVERYTHING = Scope(("kb",), None, DAY)
EAST = np.array([1, 0], np.float32)


def point(chunk_id, dense=(1, 0), sparse=None, base="kb", document=None, groups=(), starts=None, ends=None):
    vector = np.array(dense, np.float32)
    return Point(chunk_id, vector, sparse or {1: 1.0}, base, document or f"d{chunk_id}", groups, starts, ends)


@pytest.fixture(params=["edge", "local mode", "server"])
def opened(request, tmp_path):
    """opened(new): this test's index, made afresh or opened again."""
    name = f"sopdesk_test_{uuid.uuid4().hex}"

    @contextmanager
    def edge(new):
        with closing(EdgeIndex.create(tmp_path / name, 2) if new else EdgeIndex.load(tmp_path / name)) as index:
            yield index
            index.flush()

    @contextmanager
    def through_the_client(new):
        server = request.getfixturevalue("qdrant") if request.param == "server" else None
        client = connect(server["qdrant_url"], server.get("qdrant_key")) if server else QdrantClient(path=tmp_path)
        with closing(client):
            index = ServerIndex(client, name)
            if new:
                index.create(2)
                index.write_stamp({"revision": 0})
            yield index

    return edge if request.param == "edge" else through_the_client


@pytest.fixture
def index(opened):
    with opened(new=True) as index:
        yield index


def visible(index, scope=EVERYTHING):
    dense, sparse = index.search_dense(EAST, scope, 100), index.search_sparse({1: 1.0}, scope, 100)
    assert dense.keys() == sparse.keys()
    return set(dense)


def test_the_best_come_first_up_to_the_limit(index):
    assert visible(index) == set()
    index.add([point(1, (0, 1), {1: 1}), point(2, (1, 0), {1: 2}), point(3, (0.6, 0.8), {2: 1}), point(4, (-1, 0))])
    assert list(index.search_dense(EAST, EVERYTHING, 2).items()) == [(2, 1), (3, pytest.approx(0.6))]
    assert list(index.search_sparse({1: 1, 2: 1}, EVERYTHING, 2)) == [3, 2]  # the rare term weighs more
    assert index.search_sparse({9: 1}, EVERYTHING, 2) == {}


def test_knowledge_bases_and_groups_filter(index):
    index.add([point(1), point(2, groups=["hr", "人資"]), point(3, groups=["it"]), point(4, base="other")])
    assert visible(index) == {1, 2, 3}
    assert visible(index, Scope(("kb",), (), DAY)) == {1}
    assert visible(index, Scope(("kb", "other"), ("人資",), DAY)) == {1, 2, 4}
    assert visible(index, Scope((), None, DAY)) == set()


def test_an_edition_holds_from_its_first_day_until_the_next_starts(index):
    index.add([point(1, ends=DAY), point(2, starts=DAY)])
    days = [date.min, date(2025, 12, 31), DAY, date.max]
    assert [visible(index, Scope(("kb",), None, day)) for day in days] == [{1}, {1}, {2}, {2}]


def test_text_outside_the_scope_never_moves_a_score(index):
    scope, query = Scope(("kb",), (), DAY), {1: 1.0, 2: 1.0}
    index.add([point(1), point(2, sparse={2: 1})])
    before = index.search_sparse(query, scope, 10)
    index.add([point(3, groups=["hr"]), point(4, base="other"), point(5, ends=DAY), point(6)])
    index.remove_documents(["d6"])
    assert index.search_sparse(query, scope, 10) == pytest.approx(before)


def test_changes_can_be_repeated_and_survive_reopening(opened):
    with opened(new=True) as index:
        for _ in range(2):
            index.add([point(1, document="a"), point(2, document="a"), point(3, document="b")])
            index.remove_documents(["a", "unknown"])
    with opened(new=False) as index:
        assert (visible(index), index.count("kb"), index.count("other")) == ({3}, 1, 0)
