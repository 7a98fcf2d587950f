"""`sopdesk profile`."""

from typing import Annotated

import typer

from sopdesk.cli.options import Json, day_option, open_desk
from sopdesk.cli.output import say, say_json


def profile(
    hired_on: Annotated[str | None, day_option("--hired-on", "Keep this hire date.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Erase it.")] = False,
    as_json: Json = False,
) -> None:
    """Show or set the hire date that the command line's own questions use."""
    if hired_on and delete:
        raise typer.BadParameter("Give --hired-on or --delete, not both.")
    with open_desk() as desk:
        if delete:
            desk.profile.delete()
        kept = desk.profile.set(hired_on=hired_on) if hired_on else desk.profile.get()
    say_json(kept) if as_json else say(f"Hired on {kept.hired_on}." if kept.hired_on else "No hire date is kept.")
