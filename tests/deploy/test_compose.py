"""What `docker-compose config` makes of the file. No container is started."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from sopdesk.settings import Settings
from tests.support.programs import require_program

ROOT = Path(__file__).parents[2]
SECRETS = ["POSTGRES_PASSWORD", "SOPDESK_QDRANT_KEY", "SOPDESK_ADMIN_KEY", "SOPDESK_SECRET_KEY"]


@pytest.fixture
def config(tmp_path):
    command = [require_program("docker-compose"), "--env-file", "compose.env"]
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def run(secrets, *options):
        (tmp_path / "compose.env").write_text("".join(f"{name}={'x' * 32}\n" for name in secrets))
        return subprocess.run([*command, *options, "config"], cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_every_service_is_pinned_watched_unprivileged_and_keeps_its_data(config):
    services = yaml.safe_load(config(SECRETS, "--profile", "ollama").stdout)["services"]
    assert services.keys() == {"sopdesk", "postgres", "qdrant", "ollama"}
    assert [name for name, service in services.items() if service.get("ports")] == ["sopdesk"]
    assert [name for name, service in services.items() if service.get("profiles")] == ["ollama"]
    for name, service in services.items():
        assert re.search(r":v?\d+\.\d+", service["image"]), name
        assert service["volumes"] and service["user"] not in ("0", "root"), name
        assert "healthcheck" in service or name == "sopdesk"
    assert "\nHEALTHCHECK " in (ROOT / "Dockerfile").read_text()
    ours = [name for name in services["sopdesk"]["environment"] if name.startswith("SOPDESK_")]
    assert {name.removeprefix("SOPDESK_").lower() for name in ours} <= Settings.model_fields.keys()


@pytest.mark.parametrize("left_out", SECRETS)
def test_no_secret_has_a_default(config, left_out):
    done = config(set(SECRETS) - {left_out})
    assert done.returncode and left_out in done.stderr
