"""`sopdesk key`."""

import json
from typing import Annotated, Literal

import typer

from sopdesk.cli.options import Groups, Json, open_desk
from sopdesk.cli.output import say, say_list

app = typer.Typer(help="Manage API keys.")


@app.command()
def create(
    user: str,
    role: Annotated[Literal["admin", "editor", "member"] | None, typer.Option(help="Default: member.")] = None,
    groups: Groups = None,
    as_json: Json = False,
) -> None:
    """Print a new key for a user. A role or groups, if given, apply to all of that user's keys."""
    with open_desk() as desk:
        created = desk.keys.create(user, role=role, groups=groups)
    say(created.model_dump_json(indent=2) if as_json else created.key)


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the live keys. The keys themselves are not stored."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.keys.list(cursor=cursor),
            as_json,
            ["ID", "USER", "ROLE", "GROUPS", "CREATED"],
            lambda key: [key.id, key.user, key.role, ", ".join(key.groups), key.created_at.date()],
            "There are no keys yet. Make one with: sopdesk key create USER",
        )


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="From `key list`.")], as_json: Json = False
) -> None:
    """Stop a key from working."""
    with open_desk() as desk:
        desk.keys.revoke(key_id)
    say(json.dumps({"revoked": True}) if as_json else "Revoked.")
