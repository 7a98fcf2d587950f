"""What only a real process can show."""

import re
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.conftest import HANDBOOK
from tests.support.commands import run_process
from tests.support.documents import stored, write
from tests.support.http import server_process
from tests.support.waiting import PATIENCE
from tests.support.web import running_site

ROOT = Path(__file__).parents[2]


@contextmanager
def server(home, output):
    """Runs `sopdesk serve`, and gives its URL. The flag must win over the port in the environment, which is taken."""
    with running_site() as taken, output.open("w") as out:
        environment = {"SOPDESK_HOME": str(home), "SOPDESK_PORT": str(taken.server_port)}
        with server_process(environment, out) as process:
            yield process.url


def test_commands_work_beside_a_server_that_prints_its_admin_key_once(tmp_path):
    home, output = tmp_path / "home", tmp_path / "output"

    def sopdesk(*arguments):
        done = run_process(*arguments, SOPDESK_HOME=home)
        assert done.code == 0, done.err
        return done

    def search(url, key):
        headers = {"Authorization": f"Bearer {key}"}
        reply = httpx.post(
            f"{url}/v1/search", json={"query": "pay"}, headers=headers, timeout=PATIENCE, trust_env=False
        )
        return {passage["document"] for passage in reply.raise_for_status().json()["passages"]}

    sopdesk("ingest", write(tmp_path / "docs", {"day.txt": "Payday is Friday."}))
    sopdesk("key", "create", "admin")
    with server(home, output) as url:
        assert [key["role"] for key in sopdesk("key", "list", "--json").json["items"]] == ["member", "admin"]
        assert url.startswith("http://127.0.0.1:")
        [admin_key] = re.findall(r"sopdesk_\S+", output.read_text())
        assert search(url, admin_key) == {"day.txt"}
        sopdesk("ingest", write(tmp_path / "docs", {"night.txt": "Night shifts pay double."}))
        assert search(url, sopdesk("key", "create", "ann").out.strip()) == {"day.txt", "night.txt"}
        answer = sopdesk("ask", "What do night shifts pay?", "--json").json
        assert answer["citations"][0]["document"] == "night.txt"
    with server(home, output) as url:  # after a kill
        assert output.read_text() == ""
        assert search(url, admin_key) == {"day.txt", "night.txt"}


def test_help_imports_nothing_heavy():
    done = run_process("--help", PYTHONPROFILEIMPORTTIME=1)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.err.splitlines()}
    assert "ingest" in done.out
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "onnxruntime", "sqlalchemy", "fastapi", "pydantic", "pydantic_ai", "httpx"}


def test_a_failed_model_download_gets_a_clear_message(tmp_path):
    folder = write(tmp_path / "docs", {"a.txt": "Leave is paid."})
    empty_caches = dict.fromkeys(["SOPDESK_CACHE", "HF_HOME", "HF_HUB_CACHE", "SENTENCE_TRANSFORMERS_HOME"], tmp_path)
    with running_site() as hub:
        done = run_process(
            "ingest", folder, SOPDESK_HOME=tmp_path / "home", HF_ENDPOINT=hub.url, no_proxy="*", **empty_caches
        )
    assert (done.code, done.out) == (1, "")
    assert "granite-embedding-97m-multilingual-r2" in done.err.partition("Error: ")[2]
    assert "SOPDESK_EMBEDDER" in done.err
    assert "Traceback" not in done.err


def test_the_wheel_runs_the_demo_in_a_data_folder_of_its_own(tmp_path, desk):
    built = run_process("--wheel", "--no-isolation", "-o", tmp_path, ROOT, command=[sys.executable, "-m", "build"])
    assert built.code == 0, built.err
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        carried = set(wheel.namelist())
    assert carried >= {f"sopdesk/data/handbook/{file.name}" for file in HANDBOOK.iterdir()}
    assert carried >= {"sopdesk/store/migrations/env.py", "sopdesk/retrieval/starter_glossary.txt", "sopdesk/py.typed"}

    installed = {"PYTHONPATH": tmp_path / "site", "SOPDESK_HOME": desk.settings.home}
    where = run_process("import sopdesk; print(sopdesk.__file__)", command=[sys.executable, "-c"], **installed)
    assert where.out.startswith(str(tmp_path / "site"))
    demo = run_process("demo", "--no-serve", **installed, SOPDESK_DATABASE_URL="never opened")
    assert demo.code == 0, demo.err
    assert re.search(r"十日.*\[1\] 請假辦法\.docx · 請假辦法 > 第二章", demo.out, re.DOTALL)
    assert stored(desk) == []
