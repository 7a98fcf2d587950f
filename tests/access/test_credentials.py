import stat

import pytest

from sopdesk.errors import ConfigurationError, InvalidInputError, ModelError
from tests.support.fake_models.server import KEY
from tests.support.stores import on_every_store, on_servers


@on_every_store
def test_a_model_gets_its_stored_key_and_a_new_one_without_a_restart(make_desk, fake, monkeypatch):
    desk = make_desk(**fake.settings("openai-compatible") | {"model_key": "credential:model"})
    with pytest.raises(ConfigurationError, match="sopdesk credential set model"):
        desk.ask("Hi")
    desk.credentials.set("model", value="outdated")
    with pytest.raises(ModelError) as raised:  # the provider's refusal repeats the key
        desk.ask("Hi")
    assert "outdated" not in str(raised.value)
    monkeypatch.setenv("OUR_MODEL_KEY", KEY)
    for secret in ({"value": f"{KEY}\r\n"}, {"variable": "OUR_MODEL_KEY"}):
        desk.credentials.set("model", **secret)
        assert desk.ask("Hi").answer == "Hello."


def test_a_secret_is_nowhere_in_the_clear(desk):
    shown = [desk.credentials.set("model", value="a-made-up-secret"), desk.credentials.list(), desk.audit_log.list()]
    assert not [each for each in shown if "made-up" in each.model_dump_json()]
    assert not [file for file in desk.settings.home.iterdir() if b"made-up" in file.read_bytes()]
    assert stat.S_IMODE((desk.settings.home / "secret.key").stat().st_mode) == 0o600


def test_bad_credentials_are_refused(desk):
    for bad in (
        {},
        {"value": " "},
        {"value": "a", "variable": "A"},
        {"variable": "sk-1"},
        {"variable": "SOPDESK_SECRET_KEY"},
    ):
        with pytest.raises(InvalidInputError):
            desk.credentials.set("model", **bad)
    assert desk.credentials.list().items == []


@on_servers
def test_replicas_never_make_a_key_of_their_own(make_desk):
    with pytest.raises(ConfigurationError, match="SOPDESK_SECRET_KEY"):
        make_desk(secret_key=None).credentials.set("model", value="secret")
