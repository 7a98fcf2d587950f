"""`sopdesk handoff`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import AnyKb, Json, Yes, open_desk
from sopdesk.cli.output import note, say, say_json, say_list, say_result, short

if TYPE_CHECKING:
    from sopdesk.helpdesk.handoffs import Handoffs
    from sopdesk.helpdesk.inbox import Enquiry, Handoff

app = typer.Typer(help="Hand a question to a person, and work through the inbox.")

Id = Annotated[str, typer.Argument(metavar="HANDOFF", help="From `handoff list`.")]


@app.command()
def send(
    run_id: Annotated[str, typer.Argument(metavar="RUN", help="Of a question that was asked at the command line.")],
    own_note: Annotated[str | None, typer.Option("--note", help="What the person should know.")] = None,
    kb: AnyKb = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Hand a question to a person. At a terminal, it first shows what will be sent."""
    if sys.stdin.isatty() and not yes:
        with open_desk() as desk:
            preview = desk.handoffs.preview(run_id, kb)
        editors = f"the editors of '{preview.knowledge_base}'"
        whom = {"people": ", ".join(preview.people), "admins": "the admins", "editors": editors}[preview.goes_to]
        note(f"{_described(preview)}\n\nThis goes to {whom}{' and the ticket system' * preview.ticket_system}.")
        typer.confirm("Send it?", abort=True, err=True)
    _change(lambda handoffs: handoffs.send(run_id, own_note, kb), True, as_json)


@app.command("list")
def list_all(
    status: Annotated[Literal["open", "answered", "closed"] | None, typer.Option(help="Only these.")] = None,
    as_json: Json = False,
) -> None:
    """List the inbox, longest waiting first."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.handoffs.list(status=status, cursor=cursor),
            as_json,
            ["ID", "STATUS", "WAITED", "FROM", "TAKEN BY", "QUESTION"],
            lambda each: [each.id, each.status, _waited(each), each.asked_by, each.taken_by, short(each.question)],
            "The inbox is empty.",
        )


@app.command()
def show(handoff_id: Id, as_json: Json = False) -> None:
    """Print a question with the passages found and the replies."""
    with open_desk() as desk:
        found = desk.handoffs.get(handoff_id)
    if as_json:
        return say_json(found)
    say(f"{found.status}, waited {_waited(found)}\n{_described(found)}")
    for text in filter(None, [found.note and f"Note: {found.note}", *(f"{r.by}: {r.text}" for r in found.replies)]):
        say(f"\n{text}")
    return None


@app.command()
def take(
    handoff_id: Id,
    release: Annotated[bool, typer.Option("--release", help="Put it back.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Show colleagues that you are on it."""
    _change(lambda handoffs: handoffs.take(handoff_id, release=release), yes, as_json)


@app.command()
def reply(handoff_id: Id, text: str, as_json: Json = False) -> None:
    """Answer it. The reply appears in the asker's conversation."""
    _change(lambda handoffs: handoffs.reply(handoff_id, text), True, as_json)


@app.command()
def close(handoff_id: Id, yes: Yes = False, as_json: Json = False) -> None:
    """Close it."""
    _change(lambda handoffs: handoffs.close(handoff_id), yes, as_json)


def _change(change: Callable[["Handoffs"], "Handoff"], yes: bool, as_json: bool) -> None:
    with open_desk() as desk:
        found = confirmed(lambda: change(desk.handoffs), yes)
        say_result(found, as_json, f"{found.id} is {found.status}" + f", with {found.taken_by}" * bool(found.taken_by))
        desk.handoffs.deliver()  # there may be no server to do it


def _described(enquiry: "Enquiry") -> str:
    parts = [f"From {enquiry.asked_by}: {enquiry.question}", enquiry.follows and f"It follows: {enquiry.follows}"]
    parts.append(enquiry.answer and f"The desk said: {enquiry.answer}")
    parts += [f"{each.document} · {each.section} ({each.passage_id})\n{each.text}" for each in enquiry.passages]
    return "\n\n".join(filter(None, parts))


def _waited(handoff: "Handoff") -> str:
    days, minutes = divmod(handoff.waited_seconds // 60, 24 * 60)
    return f"{days} d {minutes // 60} h" if days else f"{minutes // 60} h {minutes % 60} min"
