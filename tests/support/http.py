"""The service over real HTTP."""

import os
import re
import subprocess
import threading
from contextlib import contextmanager

import httpx

from sopdesk.api.app import create_app
from tests.support.commands import COMMAND
from tests.support.serving import serving
from tests.support.waiting import PATIENCE

ADMIN_KEY = "an-admin-key-for-tests"
DOCUMENTS = "/v1/knowledge-bases/default/documents"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def client(url, key=ADMIN_KEY):
    headers, hooks = bearer(key) if key else {}, {"request": [_waiting_for_its_job]}
    return httpx.Client(base_url=url, headers=headers, event_hooks=hooks, timeout=PATIENCE, trust_env=False)


def _waiting_for_its_job(request):
    """Left to itself, the server answers 202 after half a minute."""
    starts_job = request.method == "POST" and request.url.path.endswith(("/documents", "/reindex"))
    if starts_job and "wait" not in request.url.params:
        request.url = request.url.copy_add_param("wait", PATIENCE)


@contextmanager
def served(desk, key=ADMIN_KEY):
    """A client of this desk."""
    with serving(create_app(desk)) as url, client(url, key) as http:
        yield http


@contextmanager
def server_process(environment, stdout=subprocess.DEVNULL):
    """Runs `sopdesk serve`. The process that it gives has a `url`, and its `log` so far."""
    command = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            said = ""
            while not (url := re.search(r"Serving .* at (http://\S+)", said)):
                said += (line := process.stderr.readline())
                assert line, said
            process.url, process.log = url[1], []
            threading.Thread(target=process.log.extend, args=(process.stderr,), daemon=True).start()
            yield process
        finally:
            process.kill()
            process.wait()


def user(http, name, **rights):
    return bearer(http.post("/v1/keys", json={"user": name, **rights}).json()["key"])


def problem(response, status):
    """The detail of a problem, which must have this status."""
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert response.json()["title"]
    return response.json()["detail"]


def search(http, query, headers=None, **options):
    body = {"query": query, "mode": "keyword", "rerank": False, **options}
    return [passage["document"] for passage in http.post("/v1/search", json=body, headers=headers).json()["passages"]]
