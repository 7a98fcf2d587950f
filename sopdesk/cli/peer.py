"""`sopdesk peer`."""

import json
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sopdesk.cli.options import Groups, Headers, Json, NoGroups, chosen_groups, open_desk, parsed_headers
from sopdesk.cli.output import complain, note, say, say_json, say_list, say_result, say_table
from sopdesk.errors import ToolError

if TYPE_CHECKING:
    from sopdesk.studio.peer_views import Peer
    from sopdesk.tools.remote.address import Binding

app = typer.Typer(help="Add and try outside agents, which are reached over A2A.")

Name = Annotated[str, typer.Argument(metavar="PEER")]
Protocol = Annotated[
    Literal["jsonrpc", "http+json"] | None,
    typer.Option("--binding", case_sensitive=False, help="Default: its card's first."),
]
CredentialHost = Annotated[str | None, typer.Option(metavar="URL", help="The only address that gets the headers.")]

_BINDINGS: dict[str | None, "Binding"] = {"jsonrpc": "JSONRPC", "http+json": "HTTP+JSON"}


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the outside agents."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.peers.list(cursor=cursor),
            as_json,
            ["NAME", "ON", "GROUPS", "DESCRIPTION"],
            lambda p: [p.name, "yes" if p.enabled else "no", ", ".join(p.groups), " ".join(p.description.split())[:70]],
            "There are none yet. Run: sopdesk peer add CARD_URL",
        )


@app.command()
def add(
    card_url: Annotated[str, typer.Argument(help="Its card, or its own address.")],
    name: Annotated[str | None, typer.Option(help="Default: from its card.")] = None,
    headers: Headers = None,
    credential_host: CredentialHost = None,
    binding: Protocol = None,
    groups: Groups = None,
    replace: Annotated[bool, typer.Option("--replace", help="In place of one with this name.")] = False,
    as_json: Json = False,
) -> None:
    """Add an outside agent by its card. Headers go only to the card's own host, unless you name another."""
    with open_desk() as desk:
        added = desk.peers.add(
            card_url,
            name=name,
            headers=parsed_headers(headers),
            credential_host=credential_host,
            binding=_BINDINGS.get(binding),
            groups=groups or (),
            replace=replace,
        )
    _show(added, as_json)
    note(f"Try it: sopdesk peer test {added.name}. Use it: sopdesk agent edit AGENT --collaborator {added.name}")


@app.command()
def scan(
    address: Annotated[str, typer.Argument(help="Of Nacos, such as nacos.example:8848.")],
    namespace: Annotated[str, typer.Option(help="In Nacos.")] = "public",
    nacos_group: Annotated[str, typer.Option(help="Nacos 3.x ignores it.")] = "DEFAULT_GROUP",
    user: Annotated[str | None, typer.Option(help="Of Nacos.")] = None,
    password: Annotated[str | None, typer.Option(help="Or credential:NAME. Default: typed or piped in.")] = None,
    name: Annotated[str, typer.Option(help="Only agents whose names contain it.")] = "",
    groups: Groups = None,
    as_json: Json = False,
) -> None:
    """Add the agents in a Nacos registry, or refresh them. Experimental."""
    if user and password is None:
        is_typed = sys.stdin.isatty()
        password = typer.prompt("Password", hide_input=True, err=True) if is_typed else sys.stdin.read().strip("\r\n")
    with open_desk() as desk:
        report = desk.peers.scan(
            address,
            groups=groups or (),
            namespace=namespace,
            group=nacos_group,
            user=user,
            password=password,
            name=name,
        )
    if as_json:
        say_json(report)
    elif report.agents:
        say_table(["IN NACOS", "NAME", "STATUS", "REASON"], ([*dict(each).values()] for each in report.agents))
    else:
        note(f"The namespace '{namespace}' has no agent" + (f" whose name contains '{name}'." if name else "."))
    raise typer.Exit(any(each.status == "failed" for each in report.agents))


@app.command()
def show(name: Name, as_json: Json = False) -> None:
    """Print an outside agent, without its secrets."""
    with open_desk() as desk:
        _show(desk.peers.get(name), as_json)


@app.command("edit", help="Change how an outside agent is reached. What is left out stays.")
@app.command("enable", help="Turn it on, with any secrets that an import left out.")
@app.command("disable", help="Turn it off. Agents go on without it.")
def change(
    context: typer.Context,
    name: Name,
    card_url: Annotated[str | None, typer.Option(metavar="URL", help="A new address of its card.")] = None,
    headers: Headers = None,
    credential_host: CredentialHost = None,
    binding: Protocol = None,
    groups: Groups = None,
    no_groups: NoGroups = False,
    as_json: Json = False,
) -> None:
    with open_desk() as desk:
        changed = desk.peers.update(
            name,
            enabled={"enable": True, "disable": False}.get(str(context.info_name)),
            groups=chosen_groups(groups, no_groups),
            binding=_BINDINGS.get(binding),
            headers=parsed_headers(headers),
            credential_host=credential_host,
            card_url=card_url,
        )
    _show(changed, as_json)


@app.command()
def refresh(name: Name, as_json: Json = False) -> None:
    """Read its card again."""
    with open_desk() as desk:
        _show(peer := desk.peers.refresh(name), as_json)
    raise typer.Exit(bool(peer.problem))


@app.command("test")
def try_one(name: Name, as_json: Json = False) -> None:
    """Read its card again, and greet it."""
    with open_desk() as desk:
        check = desk.peers.test(name)
    say_result(check, as_json, f"{'ok' if check.ok else 'FAILED'}  {check.message}")
    raise typer.Exit(not check.ok)


@app.command()
def chat(
    name: Name,
    message: Annotated[str | None, typer.Argument(help="Without it, one message after another is read.")] = None,
    context_id: Annotated[str | None, typer.Option("--context", metavar="ID", help="Continue a conversation.")] = None,
    task_id: Annotated[str | None, typer.Option("--task", metavar="ID", help="Answer a task that waits.")] = None,
    as_json: Json = False,
) -> None:
    """Talk to an outside agent directly."""
    with open_desk() as desk, suppress(EOFError):
        if message is not None:
            reply = desk.peers.chat(name, message, context_id=context_id, task_id=task_id)
            say_result(reply, as_json, reply.text or f"({reply.state})")
            if reply.state == "input_required":
                note(f"To reply: sopdesk peer chat {name} MESSAGE --task {reply.task_id}")
            raise typer.Exit(reply.state not in ("completed", "input_required"))
        note(f"Write to {desk.peers.get(name).display_name}. /quit ends.")
        while (message := input("\n> " if sys.stdin.isatty() else "").strip()) not in ("/quit", "/exit"):
            try:
                if message:
                    reply = desk.peers.chat(name, message, context_id=context_id, task_id=task_id)
                    context_id, task_id = reply.context_id, reply.task_id if reply.state == "input_required" else None
                    say_result(reply, as_json, reply.text or f"({reply.state})")
            except ToolError as error:
                complain(str(error))


@app.command()
def remove(name: Name, as_json: Json = False) -> None:
    """Remove an outside agent."""
    with open_desk() as desk:
        desk.peers.delete(name)
    say(json.dumps({"deleted": True}) if as_json else f"Removed '{name}'.")


def _show(peer: "Peer", as_json: bool) -> None:
    shown = {
        "name": peer.name + ("" if peer.enabled else " (off)"),
        "its own name": f"{peer.display_name}, version {peer.version or '-'}",
        "description": peer.description,
        "skills": ", ".join(skill.name for skill in peer.skills),
        "card": peer.card_url or (peer.nacos and f"{peer.nacos.name} in {peer.nacos.address}, {peer.nacos.namespace}"),
        "called at": peer.url and f"{peer.url} ({peer.binding}, A2A {peer.protocol_version})",
        "headers": peer.headers and f"{', '.join(peer.headers)}, sent only to {peer.credential_host}",
        "only for": ", ".join(peer.groups),
    }
    say_result(peer, as_json, "\n".join(f"{label + ':':14}{value}" for label, value in shown.items() if value))
    if peer.problem:
        note(f"Warning: {peer.problem}")
