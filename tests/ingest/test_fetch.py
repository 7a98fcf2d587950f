"""Every name resolves to the test's own loopback server, so a guard that fails reaches nothing else."""

import gzip

import pytest

from sopdesk.errors import InvalidInputError
from sopdesk.ingest import fetch
from sopdesk.read_limits import ReadLimits
from tests.support.documents import statuses, stored
from tests.support.web import running_site

PAGE = (200, {"Content-Type": "text/html; charset=big5"}, "<p>病假三十日。</p>".encode("big5"))


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(fetch, "resolve", lambda host: ["127.0.0.1"])
    with running_site() as site:
        site.pages["/leave"] = PAGE
        yield site


def get(url, allow_private=True):
    return fetch.fetch(url, ReadLimits(file_bytes=2**20), allow_private)


def test_a_url_is_ingested_without_its_credentials_and_survives_an_outage(desk, site):
    site.pages["/old"] = (301, {"Location": "/leave"}, b"")
    url = f"{site.url}/old"
    assert statuses(desk.ingest(url.replace("//", "//ann:secret@") + "#top")) == {url: "added"}
    assert site.requests[0][1]["Authorization"].startswith("Basic ")
    assert statuses(desk.ingest(url)) == {url: "unchanged"}
    site.pages["/leave"] = (503, {}, b"Back soon.")
    assert "503" in desk.ingest(url, prune=True).failures[0].reason
    assert (stored(desk), desk.documents.get(url).text) == ([url], "病假三十日。")


def test_an_address_in_the_query_is_no_credential():
    assert fetch.without_credentials("https://wiki.test?by=a@b.test") == "https://wiki.test?by=a@b.test"


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ((404, {}, b"Gone."), "404"),
        ((302, {"Location": "/page"}, b""), "redirects"),
        ((200, {"Content-Length": 100}, b"Cut short"), "could not be downloaded"),
        ((200, {"Content-Length": 2**30}, b""), "over 1 MB"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**21))), "over 1 MB"),
    ],
    ids=["missing", "loop", "truncated", "declared large", "unpacks large"],
)
def test_a_bad_download_names_its_cause(site, page, message):
    site.pages["/page"] = page
    with pytest.raises(InvalidInputError, match=message):
        get(f"{site.url}/page")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_before_connecting(site, host):
    with pytest.raises(InvalidInputError, match="SOPDESK_ALLOW_PRIVATE_URLS"):
        get(f"http://{host}:{site.server_port}/leave", allow_private=False)
    assert site.requests == []


def test_every_hop_is_checked_and_goes_to_the_address_that_was_checked(site, monkeypatch):
    """127.0.0.1 plays a public address here. `localhost` also has ::1, which stays private."""
    answers = {"127.0.0.1": ["127.0.0.1"], "localhost": ["127.0.0.1", "::1"]}
    monkeypatch.setattr(fetch, "resolve", answers.__getitem__)
    monkeypatch.setattr(fetch, "is_public", lambda address: address == "127.0.0.1")
    inside = f"localhost:{site.server_port}"
    site.pages["/out"] = (302, {"Location": f"http://{inside}/leave"}, b"")
    with pytest.raises(InvalidInputError, match="localhost is a private"):
        get(f"{site.url}/out", allow_private=False)
    assert [path for path, _ in site.requests] == ["/out"]

    answers["localhost"].remove("::1")
    assert get(f"{site.url}/out", allow_private=False).data == PAGE[2]
    assert site.requests[-1][1]["Host"] == inside


def test_which_addresses_are_public():
    """Arithmetic on addresses alone: nothing connects."""
    private = [
        "127.0.0.2",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
    ]
    private += ["::1", "fe80::1%eth0", "fd00::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::"]
    assert [address for address in private if fetch.is_public(address)] == []
    assert all(map(fetch.is_public, ["11.1.2.3", "2600::1", "::ffff:11.1.2.3"]))
