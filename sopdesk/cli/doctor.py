"""`sopdesk doctor`."""

import typer

from sopdesk.cli.options import Json, open_desk
from sopdesk.cli.output import say, say_json


def doctor(as_json: Json = False) -> None:
    """Try the configured model with a real tool call."""
    with open_desk() as desk:
        checkup = desk.doctor()
    if as_json:
        say_json(checkup)
    else:
        for check in checkup.checks:
            say(f"{'ok' if check.ok else 'FAILED'}  {check.name}: {check.message}")
    raise typer.Exit(0 if checkup.ok else 1)
