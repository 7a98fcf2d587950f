"""`sopdesk key`."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sopdesk.cli.options import Groups, Json, NoGroups, chosen_groups, open_desk
from sopdesk.cli.output import note, say, say_list

if TYPE_CHECKING:
    from sopdesk.access.keys import KeyInfo

app = typer.Typer(help="Manage API keys.")

Role = Annotated[Literal["admin", "editor", "member"] | None, typer.Option(help="A new user is a member.")]


@app.command()
def create(
    user: str,
    role: Role = None,
    groups: Groups = None,
    as_json: Json = False,
) -> None:
    """Print a new key for a user. A role or groups, if given, apply to all of that user's keys."""
    with open_desk() as desk:
        created = desk.keys.create(user, role=role, groups=groups)
    if (role is None and created.role != "member") or (groups is None and created.groups):
        note(f"{_rights(created)} To change that, see: sopdesk key edit --help")
    say(created.model_dump_json(indent=2) if as_json else created.key)


@app.command()
def edit(
    user: str, role: Role = None, groups: Groups = None, no_groups: NoGroups = False, as_json: Json = False
) -> None:
    """Change a user's role or groups. Their keys go on working."""
    groups = chosen_groups(groups, no_groups)
    with open_desk() as desk:
        keys = desk.keys.update(user, role=role, groups=groups)
    say(keys.model_dump_json(indent=2) if as_json else _rights(keys.items[0]))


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


def _rights(key: "KeyInfo") -> str:
    return f"{key.user} has the role {key.role}; groups: {', '.join(key.groups) or 'none'}."
