from benchmarks.soak import LIMITS, soak
from tests.support.waiting import PATIENCE


def test_a_short_soak(open_desk, tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "max_run_seconds", PATIENCE)  # or the machine's speed would choose the outcomes
    result = soak(open_desk, tmp_path, runs=120, seed=1)
    assert result.violations == []
    assert result.outcomes["(side effects)"] and len(result.outcomes) >= 8
