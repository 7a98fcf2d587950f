import pytest

from sopdesk.ingest import fetch
from tests.conftest import HANDBOOK
from tests.support.documents import groups, stored
from tests.support.http import ADMIN_KEY, DOCUMENTS, problem, search, served, user
from tests.support.web import running_site

MEMO = {"file": ("memo.txt", b"The bonus is one month.")}


@pytest.fixture
def desk(make_desk, request):
    return make_desk(admin_key=ADMIN_KEY, **getattr(request, "param", {}))


@pytest.fixture
def http(desk):
    """A client with the admin's key."""
    with served(desk) as client:
        yield client


def test_keys_are_issued_changed_and_revoked_by_admins_only(http):
    ann = user(http, "ann", role="editor")
    assert "admin" in problem(http.post("/v1/keys", json={"user": "ann", "role": "admin"}, headers=ann), 403)
    assert "admin" in problem(http.patch("/v1/users/ann", json={"role": "admin"}, headers=ann), 403)
    http.patch("/v1/users/ann", json={"role": "admin"})
    [listed] = http.get("/v1/keys", headers=ann).json()["items"]
    assert "key" not in listed
    assert http.delete(f"/v1/keys/{listed['id']}").status_code == 204
    assert "revoked" in problem(http.get("/v1/keys", headers=ann), 401)


def test_a_knowledge_base_from_creation_to_deletion(http):
    base, ann = "/v1/knowledge-bases/人資", user(http, "ann", groups=["hr"])
    assert http.post("/v1/knowledge-bases", json={"name": "人資"}).status_code == 201
    assert "taken" in problem(http.post("/v1/knowledge-bases", json={"name": "人資"}), 409)
    word = {"file": ("請假辦法.docx", (HANDBOOK / "請假辦法.docx").read_bytes())}
    [added] = http.post(f"{base}/documents", files=word, data={"effective_from": "2020-01-01"}).json()["files"]
    document = f"{base}/documents/{added['document_id']}"
    problem(http.get(document, headers=ann), 404)

    http.patch(base, json={"access": "group-read", "groups": ["hr"]})
    assert search(http, "婚假", ann)[0] == "請假辦法.docx"
    assert search(http, "婚假", ann, as_of="2019-12-31") == []
    assert "婚假" in http.get(document, headers=ann).json()["text"]
    original = http.get(f"{document}/original", headers=ann)
    assert (original.content, original.headers["content-disposition"][:11]) == (word["file"][1], "attachment;")
    problem(http.delete(document, headers=ann), 403)
    problem(http.post(f"{base}/documents", files=MEMO, headers=ann), 403)
    assert http.post(f"{base}/reindex").json()["total"] == 1
    first = http.get("/v1/knowledge-bases", params={"limit": 1}).json()
    second = http.get("/v1/knowledge-bases", params={"cursor": first["next_cursor"]}).json()
    assert [item["name"] for item in first["items"] + second["items"]] == ["default", "人資"]

    assert http.delete(document).status_code == 204
    assert http.get(f"{base}/documents").json() == {"items": [], "next_cursor": None}
    assert http.delete(base).status_code == 204
    assert "no knowledge base named '人資'" in problem(http.post(f"{base}/documents", files=MEMO), 404)


def test_uploads_keep_their_groups_until_they_are_lifted(http, desk):
    ann = user(http, "ann")
    http.post(DOCUMENTS, files=MEMO, data={"group": ["board", "hr"]})
    assert http.post(DOCUMENTS, files=MEMO).json()["counts"]["unchanged"] == 1
    assert (groups(desk), search(http, "bonus", ann)) == ({"memo.txt": ["board", "hr"]}, [])
    http.post(DOCUMENTS, files=MEMO, data={"no_groups": "true"})
    assert search(http, "bonus", ann) == ["memo.txt"]


def test_a_misplaced_group_is_refused_rather_than_leaving_the_document_open(http, desk):
    for mistake in ({"data": {"groups": "hr"}}, {"params": {"group": "hr"}}, {"data": {"group": ""}}):
        assert "group" in problem(http.post(DOCUMENTS, files=MEMO, **mistake), 422)
    assert stored(desk) == []


@pytest.mark.parametrize("desk", [{"max_file_mb": 1}], indirect=True)
def test_bad_uploads(http, tmp_path):
    empty = ("file", ("empty.pdf", b""))
    assert "empty.pdf: It is empty" in problem(http.post(DOCUMENTS, files=[empty]), 422)
    assert "multipart" in problem(http.post(DOCUMENTS, json={"file": "a.txt"}), 422)
    assert "MB" in problem(http.post(DOCUMENTS, files={"file": ("big.txt", b"a" * 3 * 2**20)}), 413)
    (tmp_path / "private.txt").write_text("A file on the server.")
    assert "http://" in problem(http.post(DOCUMENTS, data={"url": str(tmp_path / "private.txt")}), 422)
    counts = http.post(DOCUMENTS, files=[empty, *MEMO.items()]).json()["counts"]
    assert (counts["added"], counts["failed"]) == (1, 1)


@pytest.mark.parametrize("desk", [{}, {"allow_private_urls": True}], indirect=True)
def test_a_url_reaches_a_private_address_only_if_an_admin_allows_it(http, desk, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(fetch, "resolve", lambda host: ["127.0.0.1"])
    with running_site() as site:
        site.pages["/leave"] = (200, {}, b"Leave is paid.")
        response = http.post(DOCUMENTS, data={"url": f"{site.url}/leave"})
    if desk.settings.allow_private_urls:
        assert stored(desk) == [f"{site.url}/leave"]
    else:
        assert "SOPDESK_ALLOW_PRIVATE_URLS" in problem(response, 422)
        assert site.requests == []


def test_glossary(http):
    term = "/v1/knowledge-bases/default/glossary/N/A day"
    problem(http.put(term, json={"means": ["leave"]}, headers=user(http, "ann")), 403)
    http.put(term, json={"means": ["leave"]})
    assert http.get("/v1/knowledge-bases/default/glossary").json()["items"] == [{"term": "N/A day", "means": ["leave"]}]
    assert http.delete(term).status_code == 204
    problem(http.delete(term), 404)


def test_bad_requests_name_their_cause(http):
    for path, field in (("/v1/search", "query"), ("/v1/ask", "question")):
        assert "empty" in problem(http.post(path, json={field: " "}), 422)
        assert "limit" in problem(http.post(path, json={field: "a" * 5000}), 413)
        assert "'typo'" in problem(http.post(path, json={field: "leave", "knowledge_bases": ["typo"]}), 404)
        assert "knowledge_base" in problem(http.post(path, json={field: "leave", "knowledge_base": "hr"}), 422)
        assert "'default' is empty" in http.post(path, json={field: "How long is leave?"}).text
    as_json = {"Content-Type": "application/json"}
    for body in (b"{", b"[]", rb'{"name": "a\ud800"}', b'{"name": "a", "access": "all"}'):
        problem(http.post("/v1/knowledge-bases", content=body, headers=as_json), 422)
    problem(http.get("/v1/nothing"), 404)
