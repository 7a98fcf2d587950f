"""No request that schemathesis derives from the OpenAPI document gets a 5xx."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from sopdesk import ToolError
from sopdesk.ingest import fetch
from tests.support.company import company
from tests.support.fake_models import say
from tests.support.http import bearer, served
from tests.support.stores import on_every_store
from tests.support.waiting import PATIENCE

EXAMPLES = int(os.environ.get("SOPDESK_TEST_EXAMPLES", "6"))


def unreachable(*_, **__):
    raise ToolError("It cannot be reached.")


@on_every_store
def test_no_request_gets_a_server_error(make_desk, fake, monkeypatch):
    monkeypatch.setattr(fetch, "resolve", lambda host: ["127.0.0.1"])  # so a made-up URL is refused, and never fetched
    monkeypatch.setenv("no_proxy", "*")
    for reaching_out in (
        "gateway.Gateway.list_mcp_tools",
        "openapi.download",
        "cards.fetch_card",
        "nacos.Nacos._send",
    ):  # nor is a made-up tool server
        monkeypatch.setattr(f"sopdesk.tools.remote.{reaching_out}", unreachable)
    desk = make_desk(**fake.settings("openai-compatible"), requests_per_minute=0, questions_per_minute=0)
    key = desk.keys.create("ann", role="admin").key
    own, _ = company(desk, fake, desk.with_key(key))
    own["conflict_id"], statuses = "absent", []
    with served(desk, key) as http:
        schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
        operations = [result.ok() for result in schema.get_all_operations()]
        for operation in sorted(operations, key=lambda each: (each.method.upper() == "DELETE", -len(each.path))):
            cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

            @settings(
                max_examples=EXAMPLES,
                derandomize=True,
                database=None,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(cases, st.integers(0, 3))
            def attempt(case, choice):
                if choice < 3:  # made-up ids alone would never get past the 404
                    case.path_parameters = {name: own[name] for name in case.path_parameters or ()}
                if "generate" in case.path:  # a model that fails is rightly a 502
                    fake.play(say('{"name": "a", "display_name": "A", "description": "A", "role": "A"}'))
                reply = case.call(base_url=str(http.base_url), headers=bearer(key), timeout=PATIENCE)
                statuses.append(reply.status_code)
                case.validate_response(reply, checks=[not_a_server_error])

            attempt()
    assert {200, 204, 404, 422} <= set(statuses)
