"""A search that fails is no gap in the documents."""

import threading

import pytest

from tests.support.asking import QUESTION, SEARCH, codes
from tests.support.fake_models import say
from tests.support.waiting import PATIENCE


@pytest.mark.parametrize("model", [{}, {"model": "quoting"}], ids=["written", "quoted"])
@pytest.mark.parametrize("fault", ["times out", "breaks"])
def test_it_is_reported_as_a_failure(model_desk, fake, monkeypatch, time_out_when, model, fault):
    began = threading.Event()
    time_out = time_out_when(lambda: began.is_set() and fault == "times out")

    def read(*_, **__):
        began.set()
        if fault == "times out":
            time_out.passed.wait(PATIENCE)
        raise RuntimeError("broken")

    desk = model_desk(**model, tool_timeout=time_out.seconds)
    monkeypatch.setattr(desk._searcher, "read", read)
    fake.play(SEARCH, say("文件中沒有這項規定。"))
    answer = desk.ask(QUESTION)
    assert (answer.status, answer.stop_reason) == ("failed", "error") and "tool_failed" in codes(answer)
    assert answer.answer.startswith("這次搜尋失敗了")
    assert (desk.runs.get(answer.run_id).status, desk.gaps()) == ("failed", [])
