"""`sopdesk tool`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sopdesk.cli.options import (
    Attach,
    Groups,
    Headers,
    Json,
    NoGroups,
    attached,
    chosen_groups,
    open_desk,
    pairs,
    parsed_headers,
)
from sopdesk.cli.output import note, say, say_json, say_table

if TYPE_CHECKING:
    from sopdesk.tools.remote.servers import Server

app = typer.Typer(help="List and try tools, and add MCP servers and REST APIs.")

ServerName = Annotated[str, typer.Argument(metavar="SERVER")]
Url = Annotated[str | None, typer.Option(metavar="URL", help="The MCP server, or the API's base.")]


@app.command("list")
def list_all(
    refresh: Annotated[bool, typer.Option("--refresh", help="First ask each server for its tools.")] = False,
    as_json: Json = False,
) -> None:
    """List the tools by group."""
    with open_desk() as desk:
        if refresh:
            desk.tools.refresh()
        groups = desk.tools.list(limit=1000)
    if as_json:
        return say_json(groups)
    rows = [
        [
            f"{g.name} ({g.kind})",
            t.name,
            "yes" * t.has_side_effects,
            ", ".join(t.missing),
            t.description.partition("\n")[0][:60],
        ]
        for g in groups.items
        for t in g.tools
    ]
    say_table(["GROUP", "TOOL", "APPROVAL", "NEEDS", "DESCRIPTION"], rows)
    for group in (each for each in groups.items if each.problem):
        note(f"Warning for {group.name}: {group.problem}")
    return None


@app.command()
def add(
    name: Annotated[str | None, typer.Argument(help="The server's name. Not with --config.")] = None,
    url: Url = None,
    openapi: Annotated[str | None, typer.Option(metavar="FILE|URL", help="Makes it a REST API.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help='The usual {"mcpServers": ...} JSON.')] = None,
    headers: Headers = None,
    transport: Annotated[Literal["http", "sse"] | None, typer.Option(help="Default: sse if the URL ends so.")] = None,
    groups: Groups = None,
    replace: Annotated[bool, typer.Option("--replace", help="In place of one with this name.")] = False,
    as_json: Json = False,
) -> None:
    """Add an MCP server by --url or --config, or a REST API by --openapi and --url."""
    from sopdesk.store.paging import Page

    if not (name and url and not config) and not (config and not (name or url or openapi or headers)):
        raise typer.BadParameter("Give a name and --url, or else --config alone.")
    options: dict[str, Any] = {"groups": groups or (), "replace": replace}
    with open_desk() as desk:
        if config:
            added = desk.tool_servers.add_mcp_json(config.read_bytes(), **options).items
        elif openapi:
            is_url = openapi.lower().startswith(("http://", "https://"))
            options |= {"document_url": openapi} if is_url else {"document": Path(openapi).read_bytes()}
            added = [desk.tool_servers.add_openapi(str(name), url=url, headers=parsed_headers(headers), **options)]
        else:
            options["transport"] = transport
            added = [desk.tool_servers.add_mcp(str(name), url=url, headers=parsed_headers(headers), **options)]
    if as_json:
        say_json(added[0] if openapi else Page(items=added))
    for server in () if as_json else added:
        _show(server, False)


@app.command()
def show(name: ServerName, as_json: Json = False) -> None:
    """Print a server, without its secrets."""
    with open_desk() as desk:
        _show(desk.tool_servers.get(name), as_json)


@app.command("edit", help="Change a server. What is left out stays.")
@app.command("enable", help="Turn a server on, with any secrets that an import left out.")
@app.command("disable", help="Turn a server off. Agents go on without its tools.")
def change(
    context: typer.Context,
    name: ServerName,
    url: Url = None,
    document_url: Annotated[str | None, typer.Option(metavar="URL", help="Of its OpenAPI document.")] = None,
    headers: Headers = None,
    env: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="For its command; repeatable.")] = None,
    args: Annotated[list[str] | None, typer.Option("--arg", help="All its command's arguments; repeatable.")] = None,
    read_only: Annotated[
        list[str] | None, typer.Option(metavar="TOOL", help="It needs no approval; repeatable.")
    ] = None,
    guarded: Annotated[list[str] | None, typer.Option("--side-effects", metavar="TOOL", help="Undoes that.")] = None,
    offer: Annotated[
        list[str] | None, typer.Option(metavar="TOOL", help="Give MCP clients this tool of a REST API; repeatable.")
    ] = None,
    withdraw: Annotated[list[str] | None, typer.Option(metavar="TOOL", help="Undoes that.")] = None,
    groups: Groups = None,
    no_groups: NoGroups = False,
    as_json: Json = False,
) -> None:
    from sopdesk.tools.remote.servers import tool_name

    variables, sent = pairs(env, "--env", as_json=False), parsed_headers(headers)
    address = {"url": url, "document_url": document_url, "headers": sent, "env": variables, "args": args}
    changes: dict[str, Any] = {part: value for part, value in address.items() if value}
    with open_desk() as desk:
        for field, added, removed in (("read_only", read_only, guarded), ("offered", offer, withdraw)):
            if added or removed:
                before = getattr(desk.tool_servers.get(name), field)
                kept = [each for each in before if {each, tool_name(name, each)}.isdisjoint(removed or ())]
                changes[field] = [*kept, *(added or ())]
        enabled = {"enable": True, "disable": False}.get(str(context.info_name))
        changed = desk.tool_servers.update(name, enabled=enabled, groups=chosen_groups(groups, no_groups), **changes)
        _show(changed, as_json)


@app.command()
def remove(name: ServerName, as_json: Json = False) -> None:
    """Remove a server and its tools."""
    with open_desk() as desk:
        desk.tool_servers.delete(name)
    say(json.dumps({"deleted": True}) if as_json else f"Removed '{name}'.")


@app.command("test")
def try_one(
    tool: Annotated[str, typer.Argument(metavar="TOOL")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="NAME=VALUE...", help="Or one JSON object.")] = None,
    settings: Annotated[list[str] | None, typer.Option("--set", metavar="SETTING=VALUE", help="Repeatable.")] = None,
    attach: Attach = None,
    as_json: Json = False,
) -> None:
    """Call a tool alone. It runs for real, without asking for approval."""
    from sopdesk.studio.structured import read_structured

    with open_desk() as desk:
        if arguments and arguments[0].lstrip().startswith("{"):
            given = read_structured(" ".join(arguments), "The argument")
        else:
            listed = (each for group in desk.tools.list(limit=1000).items for each in group.tools)
            known = next((each.parameters for each in listed if each.name == tool), {}).get("properties", {})
            typed = pairs(arguments, "an argument", as_json=False)
            texts = {name: text for name, text in typed.items() if _is_text(known.get(name))}
            given = pairs(arguments, "an argument") | texts
        step = desk.tools.test(tool, given, settings=pairs(settings, "--set"), attachments=attached(desk, attach))
    say_json(step if as_json else step.result)
    raise typer.Exit(0 if step.result.success else 1)


def _is_text(schema: Any) -> bool:
    """So that `employee_id=1024` stays a string where the tool wants one."""
    return isinstance(schema, dict) and (schema.get("type") == "string" or any(map(_is_text, schema.get("anyOf", ()))))


def _show(server: "Server", as_json: bool) -> None:
    from sopdesk.tools.remote.servers import tool_name

    if as_json:
        return say_json(server)
    address = server.address.model_dump_json(exclude_defaults=True)
    say(f"{server.name} ({server.kind}, {'on' if server.enabled else 'off'}) {address}")
    lists = {"Only for": server.groups, "Marked read-only": server.read_only, "Offered to MCP clients": server.offered}
    for label, names in lists.items():
        if names:
            say(f"{label}: {', '.join(names)}")
    for tool in server.tools:
        is_free = tool.is_get or tool.name in server.read_only
        name = tool_name(server.name, tool.name)
        name += "" if name.endswith(tool.name) else f" = {tool.name}"
        say(f"  {name}{'' if is_free else ' (needs approval)'}")
    return note(f"Warning: {server.error}") if server.error else None
