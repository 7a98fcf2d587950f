from benchmarks.soak import soak


def test_a_short_soak(open_desk, tmp_path):
    result = soak(open_desk, tmp_path, runs=120, seed=1)
    assert result.violations == []
    assert result.outcomes["(side effects)"] and len(result.outcomes) >= 8
