"""Runs the command line, or a script, as a user would."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

from tests.support.waiting import PATIENCE

COMMAND = [sys.executable, "-m", "sopdesk"]


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_process(*arguments, command=COMMAND, **environment):
    done = subprocess.run(
        [*command, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    return Finished(done.returncode, done.stdout, done.stderr)


def in_this_process(main, home, encoders, monkeypatch, capsys):
    """A function that calls `main` with arguments. It is quicker than a process, as the encoders are already loaded."""
    monkeypatch.setenv("SOPDESK_HOME", str(home))
    monkeypatch.setattr("sopdesk.desk.Encoders", lambda *_: encoders)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sopdesk", *map(str, arguments)])
        try:
            main()
        except SystemExit as end:
            return Finished(end.code, *capsys.readouterr())
        return Finished(0, *capsys.readouterr())

    return run
