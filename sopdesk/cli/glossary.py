"""`sopdesk glossary`."""

import json
from typing import Annotated

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import Json, OneKb, Yes, open_desk
from sopdesk.cli.output import say, say_list

app = typer.Typer(help="Teach search the company's own words.")


@app.command("list")
def list_all(kb: OneKb = "default", as_json: Json = False) -> None:
    """List a knowledge base's own terms."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.glossary.list(kb, cursor=cursor),
            as_json,
            ["TERM", "MEANS"],
            lambda entry: [entry.term, ", ".join(entry.means)],
            "Only the starter list is in use. Add a term with: sopdesk glossary set TERM MEANING...",
        )


@app.command("set")
def set_term(
    term: Annotated[str, typer.Argument(help="What people say.")],
    means: Annotated[list[str] | None, typer.Argument(help="What the documents say. None turns a term off.")] = None,
    kb: OneKb = "default",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Add or replace a term."""
    with open_desk() as desk:
        entry = confirmed(lambda: desk.glossary.set(term, means or [], kb), yes)
    say(entry.model_dump_json(indent=2) if as_json else f"{entry.term}: {', '.join(entry.means) or 'turned off'}")


@app.command()
def remove(term: str, kb: OneKb = "default", as_json: Json = False) -> None:
    """Remove a term."""
    with open_desk() as desk:
        desk.glossary.remove(term, kb)
    say(json.dumps({"removed": term}, ensure_ascii=False) if as_json else f"Removed {term}.")
