"""`sopdesk model`."""

import json
from typing import Annotated

import typer

from sopdesk.cli.options import Json, open_desk
from sopdesk.cli.output import say, say_list, say_result

app = typer.Typer(help="Keep the list of models that agents may choose from.")


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the named models."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.models.list(cursor=cursor),
            as_json,
            ["NAME", "MODEL", "URL", "CREDENTIAL", "VISION"],
            lambda each: [each.name, each.model, each.url, each.credential, "yes" * each.vision],
            "There are none, so every agent uses SOPDESK_MODEL. Add one with: sopdesk model add",
        )


@app.command()
def add(
    name: str,
    model: Annotated[str, typer.Argument(metavar="PROVIDER:NAME")],
    url: Annotated[str | None, typer.Option(help="Its base URL.")] = None,
    credential: Annotated[str | None, typer.Option(metavar="NAME", help="Its key, from `credential set`.")] = None,
    vision: Annotated[bool, typer.Option("--vision", help="It can look at pictures.")] = False,
    retrieve_first: Annotated[bool, typer.Option("--retrieve-first", help="It cannot call tools.")] = False,
    context_tokens: Annotated[int | None, typer.Option(metavar="N", help="Default: SOPDESK_CONTEXT_TOKENS.")] = None,
    as_json: Json = False,
) -> None:
    """Add a model, or replace the one of this name."""
    options = {"url": url, "credential": credential, "vision": vision, "retrieve_first": retrieve_first}
    with open_desk() as desk:
        added = desk.models.set(name, model, **options, context_tokens=context_tokens)
    say_result(added, as_json, f"Agents may now use --model {name}. `sopdesk doctor` tries it.")


@app.command()
def remove(name: str, as_json: Json = False) -> None:
    """Remove a model that no agent uses."""
    with open_desk() as desk:
        desk.models.delete(name)
    say(json.dumps({"deleted": True}) if as_json else f"Removed '{name}'.")
