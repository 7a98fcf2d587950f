import pytest

from sopdesk.errors import RateLimitedError
from tests.support.http import ADMIN_KEY, problem, served, user
from tests.support.stores import on_every_store, on_servers


@on_every_store
def test_each_user_has_an_allowance_that_refills(make_desk, clock):
    with served(make_desk(admin_key=ADMIN_KEY, requests_per_minute=3)) as http:
        ann, anns_other_key, bo = user(http, "ann"), user(http, "ann"), user(http, "bo")
        assert [http.get("/v1/me", headers=ann).status_code for _ in range(3)] == [200] * 3
        refused = http.get("/v1/me", headers=anns_other_key)
        assert "3 requests a minute" in problem(refused, 429)
        assert refused.headers["retry-after"] == "20"
        assert [http.get("/v1/me", headers=other).status_code for other in (bo, None)] == [200, 200]
        clock.now += 20
        assert [http.get("/v1/me", headers=ann).status_code for _ in range(2)] == [200, 429]


def test_questions_have_a_smaller_allowance_of_their_own(make_desk, clock):
    with served(make_desk(admin_key=ADMIN_KEY, questions_per_minute=1)) as http:
        ann = user(http, "ann")
        assert http.post("/v1/ask", json={"question": "Hi"}, headers=ann).status_code == 200
        assert "questions" in problem(http.post("/v1/ask", json={"question": "Hi", "stream": True}, headers=ann), 429)
        assert len(http.get("/v1/runs", headers=ann).json()["items"]) == 1


@on_servers
def test_replicas_share_the_allowance(make_desk, clock):
    desks = [make_desk(requests_per_minute=2) for _ in range(2)]
    key = desks[0].keys.create("ann").key
    for desk in desks:
        desk.with_key(key).spend("requests")
    with pytest.raises(RateLimitedError):
        desks[0].with_key(key).spend("requests")
