"""`sopdesk conflict`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sopdesk.cli.options import Json, OneKb, open_desk
from sopdesk.cli.output import note, say, say_json

if TYPE_CHECKING:
    from sopdesk.knowledge.conflicts.review import Conflict

app = typer.Typer(help="Review the clauses of two documents that disagree.")

Id = Annotated[str, typer.Argument(metavar="ID", help="From `conflict list`.")]


@app.command("list")
def list_all(
    kb: OneKb = "default",
    status: Annotated[Literal["open", "resolved", "dismissed"] | None, typer.Option(help="Only these.")] = None,
    wait: Annotated[bool, typer.Option(help="First compare the documents that no server has compared yet.")] = True,
    as_json: Json = False,
) -> None:
    """List them, the open ones first."""
    from sopdesk.store.paging import every_item

    with open_desk() as desk:
        if wait and (waiting := desk.conflicts.list(kb, wait=False, limit=1).waiting):
            note(f"Comparing {waiting:,} documents with the rest.")
        page = desk.conflicts.list(kb, wait=wait, limit=1)
        found = [*every_item(lambda at: desk.conflicts.list(kb, status=status, wait=False, limit=1000, cursor=at))]
    if not page.up_to_date:
        note(f"This list is not up to date. {page.note or f'Documents still to compare: {page.waiting:,}.'}")
    if as_json:
        say_json(page.model_copy(update={"items": found, "next_cursor": None}))
    elif found:
        say("\n\n".join(map(described, found)))
    else:
        note("No conflicts were found.")


@app.command()
def resolve(
    conflict_id: Id,
    prevails: Annotated[str, typer.Option(metavar="DOCUMENT", help="The id or path of the one that holds.")],
    kb: OneKb = "default",
    as_json: Json = False,
) -> None:
    """Say which side prevails. Answers quote that one, until either text changes."""
    with open_desk() as desk:
        _show(desk.conflicts.resolve(conflict_id, prevails, kb), as_json)


@app.command()
def dismiss(conflict_id: Id, kb: OneKb = "default", as_json: Json = False) -> None:
    """Say that the two do not disagree."""
    with open_desk() as desk:
        _show(desk.conflicts.dismiss(conflict_id, kb), as_json)


@app.command()
def reopen(conflict_id: Id, kb: OneKb = "default", as_json: Json = False) -> None:
    """Take back a decision."""
    with open_desk() as desk:
        _show(desk.conflicts.reopen(conflict_id, kb), as_json)


def described(found: "Conflict") -> str:
    sides = (
        f"{each.in_words()}{' (prevails)' if each.document_id == found.prevails else ''}\n    {each.text}"
        for each in found.passages
    )
    return "\n  ".join([f"{found.id}: {found.status}", *sides])


def _show(found: "Conflict", as_json: bool) -> None:
    say_json(found) if as_json else say(described(found))
