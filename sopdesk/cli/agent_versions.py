"""`sopdesk agent`: the commands on versions."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import AgentName, Json, Yes, open_desk
from sopdesk.cli.output import note, say, say_json, say_list, say_result

if TYPE_CHECKING:
    from pydantic import BaseModel

    from sopdesk.studio.views import Node

app = typer.Typer()

Version = Annotated[str | None, typer.Option(metavar="N|draft", help="Default: the published one.")]


@app.command()
def publish(
    agent: AgentName,
    text: Annotated[str, typer.Option("--note", help="What changed.")] = "",
    a2a: Annotated[bool, typer.Option("--a2a", help="Open an A2A endpoint for it too.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Make the draft a new version, which users then reach."""
    with open_desk() as desk:
        published = confirmed(lambda: desk.agents.publish(agent, text, a2a=a2a or None), yes)
        shown = desk.agents.get(agent)
    done = "Users still reach" if shown.has_unpublished_changes else "Published"
    say_result(published, as_json, f"{done} version {published.version} of '{shown.name}'.")
    if shown.a2a and not as_json:
        show_endpoint(published)
    if a2a and not desk.settings.public_url:
        note("If others reach the server at another address, set SOPDESK_PUBLIC_URL to it.")
    for problem in shown.problems:
        note(f"Warning: {problem}")
    if shown.access == "private":
        note(f"It is private. To share it: sopdesk agent edit {shown.name} --access open")


@app.command("a2a")
def endpoint(
    agent: AgentName,
    open_it: Annotated[bool, typer.Option("--open", help="Open it, with no new version.")] = False,
    close: Annotated[bool, typer.Option("--close", help="Close it. Opened again, it has the same id.")] = False,
    as_json: Json = False,
) -> None:
    """Show, open or close an agent's A2A endpoint."""
    if open_it and close:
        raise typer.BadParameter("Give --open or --close, not both.")
    with open_desk() as desk:
        if close:
            desk.agents.close_endpoint(agent)
            return say(json.dumps({"deleted": True}) if as_json else f"Closed the A2A endpoint of '{agent}'.")
        found = desk.agents.open_endpoint(agent) if open_it else desk.agents.endpoint(agent)
    return say_json(found) if as_json else show_endpoint(found)


@app.command()
def versions(agent: AgentName, as_json: Json = False) -> None:
    """List an agent's versions."""
    with open_desk() as desk:
        zone = desk.settings.time_zone
        say_list(
            lambda cursor: desk.agents.versions(agent, cursor=cursor),
            as_json,
            ["VERSION", "IN USE", "DATE", "BY", "NOTE"],
            lambda v: [v.version, "yes" * v.is_published, v.created_at.astimezone(zone).date(), v.published_by, v.note],
            "It has not been published yet.",
        )


@app.command()
def compare(
    agent: AgentName,
    before: Annotated[str | None, typer.Argument(help="A number or draft. Default: the published one.")] = None,
    after: Annotated[str, typer.Argument(help="The same.")] = "draft",
    as_json: Json = False,
) -> None:
    """Show what differs between two versions."""
    with open_desk() as desk:
        found = desk.agents.compare(agent, _version(before), _version(after))
    if as_json:
        return say_json(found)
    for difference in found.items:
        say(difference.field)
        for sign, value in (("-", difference.before), ("+", difference.after)):
            shown = "(no settings)" if value == {} else value
            text = shown if isinstance(shown, str) else json.dumps(shown, ensure_ascii=False)
            for line in () if value is None else text.splitlines():
                say(f"  {sign} {line}")
    return None if found.items else note("They are the same.")


@app.command()
def rollback(
    agent: AgentName,
    version: Annotated[int | None, typer.Argument(help="Default: the one that the present replaced.")] = None,
    as_json: Json = False,
) -> None:
    """Let users reach an earlier version again. The draft stays as it is."""
    with open_desk() as desk:
        now = desk.agents.rollback(agent, version)
    say_result(now, as_json, f"Users now reach version {now.version} of '{agent}'.")


@app.command()
def graph(agent: AgentName, version: Version = None, as_json: Json = False) -> None:
    """Show the tree of agents and tools."""
    with open_desk() as desk:
        root = desk.agents.graph(agent, _version(version))
    say_result(root, as_json, "\n".join(_tree(root)))


@app.command()
def export(agent: AgentName, version: Version = None, as_json: Json = False) -> None:
    """Print an agent as JSON, with its collaborators and tool servers and without secrets."""
    with open_desk() as desk:
        say_json(desk.agents.export(agent, _version(version)))


def show_endpoint(endpoint: "BaseModel") -> None:
    labels = {
        "endpoint_id": "A2A endpoint",
        "card_url": "card",
        "protocol_version": "protocol version",
        "rest_url": "HTTP+JSON",
        "jsonrpc_url": "JSON-RPC",
    }
    for field, label in labels.items():
        say(f"{label + ':':19}{getattr(endpoint, field)}")


def _version(text: str | None) -> int | Literal["draft"] | None:
    if text is None or text.isdecimal():
        return None if text is None else int(text)
    if text != "draft":
        raise typer.BadParameter(f"{text!r} is neither a version's number nor draft.")
    return "draft"


def _tree(node: "Node") -> list[str]:
    lines = [f"{node.name} ({f'version {node.version}' if node.version else 'draft'}{', as above' * node.is_repeat})"]
    branches = [*([tool] for tool in node.tools), *map(_tree, node.collaborators)]
    branches += [[f"{name} (outside, A2A)"] for name in node.outside_collaborators]
    for number, (first, *rest) in enumerate(branches, 1):
        fork, stem = ("└─ ", "   ") if number == len(branches) else ("├─ ", "│  ")
        lines += [fork + first, *(stem + line for line in rest)]
    return lines
