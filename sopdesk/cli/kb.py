"""`sopdesk kb`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import Access, Groups, Json, Yes, open_desk
from sopdesk.cli.output import note, say, say_json, say_list, showing_progress

if TYPE_CHECKING:
    from sopdesk.knowledge.knowledge_bases import KnowledgeBaseInfo

app = typer.Typer(help="Manage knowledge bases.")

Description = Annotated[str | None, typer.Option(help="What it holds.")]
Contact = Annotated[str | None, typer.Option(help="Whom to ask where the desk cannot answer.")]


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the knowledge bases."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.knowledge_bases.list(cursor=cursor),
            as_json,
            ["NAME", "DOCUMENTS", "ACCESS", "GROUPS", "DESCRIPTION"],
            lambda base: [base.name, base.documents, base.access, ", ".join(base.groups), base.description],
        )


@app.command()
def create(
    name: str,
    description: Description = None,
    access: Access = None,
    groups: Groups = None,
    contact: Contact = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Create a knowledge base. It is private, or group-read if groups are given."""
    with open_desk() as desk:
        level = access or ("group-read" if groups else "private")
        add = partial(
            desk.knowledge_bases.create,
            name,
            description=description or "",
            access=level,
            groups=groups or (),
            contact=contact or "",
        )
        _show(confirmed(add, yes), as_json)


@app.command()
def show(name: str, as_json: Json = False) -> None:
    """Show a knowledge base."""
    with open_desk() as desk:
        _show(desk.knowledge_bases.get(name), as_json)


@app.command()
def edit(
    name: str,
    description: Description = None,
    access: Access = None,
    groups: Groups = None,
    contact: Contact = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Change who may use a knowledge base, its description or its contact."""
    with open_desk() as desk:
        change = partial(
            desk.knowledge_bases.update, name, description=description, access=access, groups=groups, contact=contact
        )
        _show(confirmed(change, yes), as_json)


@app.command()
def delete(name: str, yes: Yes = False, as_json: Json = False) -> None:
    """Delete a knowledge base and all its documents."""
    with open_desk() as desk:
        base = confirmed(lambda: desk.knowledge_bases.delete(name), yes)
    say(base.model_dump_json(indent=2) if as_json else f"Deleted '{name}' and its {base.documents} documents.")


@app.command()
def reindex(
    name: Annotated[str | None, typer.Argument(help="Default: default.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every knowledge base.")] = False,
    embedder: Annotated[str | None, typer.Option(metavar="NAME", help="Default: SOPDESK_EMBEDDER.")] = None,
    as_json: Json = False,
) -> None:
    """Chunk and embed a knowledge base again. A running server goes on answering meanwhile."""
    from sopdesk.store.paging import Page, every_item

    if name and every:
        raise typer.BadParameter("Give a name or --all, not both.")
    with open_desk(embedder=embedder) as desk, showing_progress() as on_progress:
        bases = desk.knowledge_bases
        before = list(every_item(lambda cursor: bases.list(cursor=cursor))) if every else [bases.get(name or "default")]
        after = [bases.reindex(base.name, on_progress=on_progress) for base in before]
    if as_json:
        say_json(Page(items=after) if every else after[0])
    else:
        for base in after:
            say(f"Reindexed '{base.name}' with {base.embedder}.")
    if any(base.embedder not in (None, after[0].embedder) for base in before):
        note(f"Once all knowledge bases are done, restart each server with SOPDESK_EMBEDDER={after[0].embedder}")


def _show(base: "KnowledgeBaseInfo", as_json: bool) -> None:
    if as_json:
        say_json(base)
        return
    fields = {**dict(base), "groups": ", ".join(base.groups)}
    for field in ("name", "description", "documents", "access", "groups", "contact", "embedder"):
        say(f"{field + ':':13}{'-' if fields[field] in (None, '') else fields[field]}")
