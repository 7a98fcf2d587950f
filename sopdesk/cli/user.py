"""`sopdesk user`."""

import json
from typing import Annotated

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import Groups, Json, NoGroups, Role, Yes, chosen_groups, open_desk
from sopdesk.cli.output import say, say_list, say_result

app = typer.Typer(help="Manage users. `sopdesk key create` adds one.")

Name = Annotated[str, typer.Argument(metavar="USER", help="From `user list`.")]


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List those who were given a key or have signed in."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.users.list(cursor=cursor),
            as_json,
            ["USER", "SIGNS IN AS", "ROLE", "GROUPS", "EMAIL"],
            lambda user: [user.name, user.display_name, user.role, ", ".join(user.groups), user.address],
            "There are no users yet. Add one with: sopdesk key create USER",
        )


@app.command()
def edit(
    user: Name,
    role: Role = None,
    groups: Groups = None,
    no_groups: NoGroups = False,
    email: Annotated[str | None, typer.Option(help="For mail about hand-offs.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Change a user's role, groups or address. Their keys go on working."""
    groups = chosen_groups(groups, no_groups)
    with open_desk() as desk:
        found = confirmed(lambda: desk.users.update(user, role=role, groups=groups, email=email), yes)
    say_result(found, as_json, f"{found.name} has the role {found.role}; groups: {', '.join(found.groups) or 'none'}.")


@app.command()
def delete(user: Name, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a user with their keys, sessions and conversations."""
    with open_desk() as desk:
        confirmed(lambda: desk.users.delete(user), yes)
    say(json.dumps({"deleted": True}) if as_json else f"Deleted {user}.")
