"""`sopdesk backup`, `restore`, `purge` and `audit`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import Json, Limit, Yes, open_desk
from sopdesk.cli.output import note, say, say_json, say_result, say_table
from sopdesk.errors import SopdeskError

if TYPE_CHECKING:
    from sopdesk.knowledge.upkeep import BackupContents

File = Annotated[Path, typer.Argument(metavar="FILE")]


def backup(file: File, as_json: Json = False) -> None:
    """Write everything to one file. The service may go on running."""
    with open_desk() as desk:
        contents = desk.upkeep.backup(file)
    say_result(contents, as_json, f"Wrote {file}: {_counted(contents)}.")
    if contents.credentials:
        note("The key that decrypts stored credentials is not in it. Keep SOPDESK_SECRET_KEY or secret.key apart.")


def restore(file: File, as_json: Json = False) -> None:
    """Put a backup into an empty data folder or database."""
    from sopdesk.settings import load_settings
    from sopdesk.store.database import replacing_empty_file

    with replacing_empty_file(load_settings()), open_desk() as desk:
        contents = desk.upkeep.restore(file)
    say_result(contents, as_json, f"Restored {_counted(contents)}.")
    with open_desk() as desk:
        try:
            desk.upkeep.build_index()
        except SopdeskError as error:
            note(f"Warning: the index will be built by the first search instead. {error}")
    if contents.credentials:
        note("Stored credentials need their encryption key. `sopdesk doctor` checks them.")


def purge(yes: Yes = False, as_json: Json = False) -> None:
    """Write the database's and the index's files again, so that nothing deleted or overwritten is left in them."""
    with open_desk() as desk:
        confirmed(desk.upkeep.purge, yes)
    in_words = "Purged. Backups that were made earlier still hold what was deleted."
    say(json.dumps({"purged": True}) if as_json else in_words)


def audit(
    action: Annotated[str | None, typer.Option(help="Only this one, such as key.create, or all of key.")] = None,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List the newest changes that admins and editors made."""
    with open_desk() as desk:
        page, zone = desk.audit_log.list(action=action, limit=limit), desk.settings.time_zone
    if as_json:
        say_json(page)
    elif page.items:
        rows = [
            [f"{e.created_at.astimezone(zone):%Y-%m-%d %H:%M:%S}", e.actor, e.action, e.target, _brief(e.details)]
            for e in page.items
        ]
        say_table(["TIME", "WHO", "ACTION", "TARGET", "DETAILS"], rows)
    else:
        note("There are no such changes.")


def _counted(contents: "BackupContents") -> str:
    return ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in contents)


def _brief(details: dict[str, object]) -> str:
    given = {name: value for name, value in details.items() if value is not None}
    return " ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in given.items())
