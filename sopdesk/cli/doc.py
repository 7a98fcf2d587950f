"""`sopdesk doc`."""

from typing import Annotated

import typer

from sopdesk.cli.options import AnyKb, Json, open_desk
from sopdesk.cli.output import note, say, say_json, say_list, say_table

app = typer.Typer(help="Manage documents.")

Name = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its id, or its path if only one has that path.")]


@app.command("list")
def list_all(kb: AnyKb = None, as_json: Json = False) -> None:
    """List the documents."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.documents.list(kb, cursor=cursor),
            as_json,
            ["ID", "KB", "DOCUMENT", "EDITIONS", "GROUPS", "SOURCE"],
            lambda d: [d.document_id, d.knowledge_base, d.document, len(d.editions), ", ".join(d.groups), d.source],
            "There are no documents yet. Add some with: sopdesk ingest FOLDER",
        )


@app.command()
def show(document: Name, kb: AnyKb = None, as_json: Json = False) -> None:
    """Print the edition in force, as it was read."""
    with open_desk() as desk:
        found = desk.documents.get(document, kb)
    if as_json:
        say_json(found)
    else:
        note(f"{found.document} in '{found.knowledge_base}', from {found.source}\n")
        say(found.text)


@app.command()
def history(document: Name, kb: AnyKb = None, as_json: Json = False) -> None:
    """List a document's editions."""
    from sopdesk.store.paging import Page

    with open_desk() as desk:
        editions = desk.documents.get(document, kb).editions
    if as_json:
        say_json(Page(items=editions))
    else:
        rows = [[e.number, e.effective_from, e.effective_until, e.created_at.date(), e.size] for e in editions]
        say_table(["EDITION", "FROM", "UNTIL", "INGESTED", "BYTES"], rows)


@app.command()
def delete(document: Name, kb: AnyKb = None, as_json: Json = False) -> None:
    """Delete a document and all its editions. Its file on disk is left alone."""
    with open_desk() as desk:
        deleted = desk.documents.delete(document, kb)
    say(
        deleted.model_dump_json(indent=2) if as_json else f"Deleted {deleted.document} from '{deleted.knowledge_base}'."
    )
