"""The snippets in the manual run as they stand."""

import re
from pathlib import Path

import pytest

from tests.support.http import served

PAGE = Path(__file__).parents[3] / "docs" / "integrations.md"
SNIPPETS = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("snippet", SNIPPETS, ids=["openai", "mcp", "a2a"])
def test_a_snippet_prints_a_cited_answer(handbook, monkeypatch, capsys, snippet):
    endpoint_id = handbook.agents.publish("default", a2a=True).endpoint_id
    with served(handbook) as http:
        url, key = str(http.base_url), handbook.keys.create("bot").key
        for name, value in {"URL": url, "KEY": key, "AGENT": f"{url}/nb/a2a/{endpoint_id}", "no_proxy": "*"}.items():
            monkeypatch.setenv(name, value)
        exec(snippet, {})
    assert "[1] 請假辦法.docx" in capsys.readouterr().out
