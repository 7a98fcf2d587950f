import csv
import runpy
from pathlib import Path

import pytest

from tests.support.commands import in_this_process
from tests.support.documents import stored, write

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def script(desk, encoders, monkeypatch, capsys):
    def load(name):
        def main():
            runpy.run_path(str(EXAMPLES / name), run_name="__main__")

        return in_this_process(main, desk.settings.home, encoders, monkeypatch, capsys)

    return load


def test_sync_folder(script, desk, tmp_path):
    sync, share = script("sync_folder.py"), write(tmp_path / "share", {"a.txt": "Leave.", "b.txt": "Pay."})
    assert sync(share, "hr").code == 0
    (share / "a.txt").unlink()
    assert sync(share, "hr").out == "removed: a.txt\n"
    (share / "b.txt").unlink()
    assert (sync(share, "hr").code, stored(desk, "hr")) == (1, ["b.txt"])


def test_issue_keys(script, desk, tmp_path):
    issue, staff = script("issue_keys.py"), tmp_path / "staff.csv"
    staff.write_text("user,role,groups\n王小明,Editor,hr; payroll\nbad,boss,\nbo\n", "utf-8-sig")
    first = issue(staff)
    keys = dict(csv.reader(first.out.splitlines()))
    assert (first.code, list(keys)) == (1, ["王小明", "bo"])
    assert "Line 3" in first.err
    assert desk.with_key(keys["王小明"]).caller.groups == ("hr", "payroll")

    staff.write_text("user,role,groups\n王小明,,it\n", "utf-8")
    assert (issue(staff).out, desk.with_key(keys["王小明"]).caller.groups) == ("", ("it",))
    staff.write_text("name,role,groups\n", "utf-8")
    assert "lacks the columns: user" in issue(staff).code
