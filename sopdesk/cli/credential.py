"""`sopdesk credential`."""

import json
import sys
from typing import Annotated

import typer

from sopdesk.cli.options import Json, open_desk
from sopdesk.cli.output import say, say_list, say_result

app = typer.Typer(help="Store secrets for models and tools.")


@app.command("set")
def set_one(
    name: str,
    variable: Annotated[
        str | None, typer.Option("--from-env", metavar="VARIABLE", help="Store no secret: read it from there.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Store a secret encrypted. It is typed in or piped in, so that it stays out of the shell's history."""
    value = None
    if variable is None:
        value = typer.prompt("Secret", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read()
    with open_desk() as desk:
        stored = desk.credentials.set(name, value=value and value.removeprefix("\ufeff"), variable=variable)
    say_result(stored, as_json, f"Stored. Use it as, for example: SOPDESK_MODEL_KEY=credential:{name}")


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the credentials, without their secrets."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.credentials.list(cursor=cursor),
            as_json,
            ["NAME", "SECRET"],
            lambda each: [each.name, f"in ${each.variable}" if each.variable else "encrypted"],
            "There are no credentials yet. Store one with: sopdesk credential set NAME",
        )


@app.command()
def delete(name: str, as_json: Json = False) -> None:
    """Delete a credential."""
    with open_desk() as desk:
        desk.credentials.delete(name)
    say(json.dumps({"deleted": True}) if as_json else "Deleted.")
