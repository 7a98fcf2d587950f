"""`sopdesk doc`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import (
    AnyKb,
    AppliesTo,
    ForEveryone,
    Groups,
    Json,
    NoGroups,
    Yes,
    chosen_audience,
    chosen_groups,
    day_option,
    open_desk,
)
from sopdesk.cli.output import note, say, say_json, say_list, say_result

if TYPE_CHECKING:
    from sopdesk.store.editions import Edition

app = typer.Typer(help="Manage documents.")

Name = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its id, or its path if only one has that path.")]
EditionNumber = Annotated[int | None, typer.Option(metavar="N", help="One edition, from `doc history`.")]


@app.command("list")
def list_all(
    kb: AnyKb = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="In its path or title.")] = "",
    group: Annotated[str | None, typer.Option("--group", metavar="GROUP", help="Only those narrowed to it.")] = None,
    as_json: Json = False,
) -> None:
    """List the documents."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.documents.list(kb, search=search, group=group, cursor=cursor),
            as_json,
            ["ID", "KB", "DOCUMENT", "EDITIONS", "EXPIRES", "GROUPS", "SOURCE", "APPLIES TO"],
            lambda d: [
                d.document_id,
                d.knowledge_base,
                d.document,
                len(d.editions),
                d.expires_on,
                ", ".join(d.groups),
                d.source,
                ", ".join(d.applies_to),
            ],
            "None matches." if search or group else "There are no documents yet. Add some with: sopdesk ingest FOLDER",
        )


@app.command()
def show(document: Name, kb: AnyKb = None, edition: EditionNumber = None, as_json: Json = False) -> None:
    """Print the edition in force, as it was read."""
    with open_desk() as desk:
        found = desk.documents.get(document, kb, edition=edition)
    if as_json:
        say_json(found)
    else:
        [shown] = (each for each in found.editions if each.number == found.edition)
        note(f"{found.document} in '{found.knowledge_base}', from {found.source}. {_heading(shown)}\n")
        say(found.text)


@app.command()
def download(
    document: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    kb: AnyKb = None,
    edition: EditionNumber = None,
) -> None:
    """Write a document's original bytes to a new file."""
    with open_desk() as desk:
        original = desk.documents.original(document, kb, edition=edition)
    with file.open("xb") as new:
        new.write(original)


@app.command()
def history(document: Name, kb: AnyKb = None, as_json: Json = False) -> None:
    """List a document's editions, and what each one changed."""
    with open_desk() as desk:
        editions, zone = desk.documents.history(document, kb), desk.settings.time_zone
    if as_json:
        return say_json(editions)
    for edition in editions.items:
        say(f"{_heading(edition)} Ingested {edition.created_at.astimezone(zone):%Y-%m-%d}.")
        if edition.changes == []:
            say("  The text is the same.")
        section = None
        for change in edition.changes or ():
            if change.section != section:
                say(f"  {(section := change.section) or '(before the first heading)'}")
            for sign, lines in (("-", change.removed), ("+", change.added)):
                for line in lines:
                    say(f"    {sign} {line}")
    return None


@app.command()
def edit(
    document: Name,
    kb: AnyKb = None,
    groups: Groups = None,
    no_groups: NoGroups = False,
    applies_to: AppliesTo = None,
    for_everyone: ForEveryone = False,
    is_folder: Annotated[bool, typer.Option("--folder", help="With --applies-to: DOCUMENT names a folder.")] = False,
    edition: EditionNumber = None,
    effective_from: Annotated[str | None, day_option("--effective-from", "With --edition: its new date.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Change which groups may read a document, whom it applies to, or the date of an edition."""
    groups, whom = chosen_groups(groups, no_groups), chosen_audience(applies_to, for_everyone)
    is_one_change = [groups, whom, edition].count(None) == 2 and (edition is None) == (effective_from is None)
    if not is_one_change or (is_folder and whom is None):
        raise typer.BadParameter("Give --group, or --no-groups, or --applies-to, or --edition with --effective-from.")
    with open_desk() as desk:
        if whom is not None:
            in_folder = partial(desk.documents.set_folder_applies_to, document, whom, kb or "default")
            changed = confirmed(
                in_folder if is_folder else partial(desk.documents.set_applies_to, document, whom, kb), yes
            )
            return say_result(changed, as_json, f"{document} applies to: {', '.join(whom) or 'everyone'}.")
        if edition is not None and effective_from:
            found = desk.documents.redate(document, edition, effective_from, kb)
            return say_result(found, as_json, "\n".join(map(_heading, found.editions)))
        found = confirmed(lambda: desk.documents.set_groups(document, groups or [], kb), yes)
    readers = ", ".join(found.groups) or f"every reader of '{found.knowledge_base}'"
    return say_result(found, as_json, f"{found.document} may be read by: {readers}.")


@app.command()
def expire(
    document: Name,
    on: Annotated[str | None, day_option("--on", "The first day on which it no longer holds. Default: today.")] = None,
    kb: AnyKb = None,
    as_json: Json = False,
) -> None:
    """Stop a document from answering. It still does with an earlier --as-of."""
    with open_desk() as desk:
        found = desk.documents.expire(document, kb, on=on)
    say_result(found, as_json, f"{found.document} no longer answers from {found.expires_on}.")


@app.command()
def supersede(
    old: Annotated[str, typer.Argument(metavar="OLD", help="Its id or path.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its id or path, in the same knowledge base.")],
    on: Annotated[str | None, day_option("--on", "The day NEW takes over. Default: its own date, else today.")] = None,
    kb: AnyKb = None,
    as_json: Json = False,
) -> None:
    """Let one document take over from another that has a different name."""
    with open_desk() as desk:
        found = desk.documents.supersede(old, new, kb, on=on)
        successor = desk.documents.get(new, found.knowledge_base)
    starts = successor.editions[0].effective_from
    since = f"only from {starts}" if starts == found.expires_on else "for earlier days too, as it did before"
    say_result(
        found, as_json, f"{found.document} answers before {found.expires_on}. {successor.document} answers {since}."
    )


@app.command()
def reinstate(document: Name, kb: AnyKb = None, as_json: Json = False) -> None:
    """Undo `expire` or `supersede`."""
    with open_desk() as desk:
        found = desk.documents.reinstate(document, kb)
    say_result(found, as_json, f"{found.document} no longer expires.")


@app.command()
def undo(
    document: Name,
    redo: Annotated[bool, typer.Option("--redo", help="Bring back the upload that was last undone.")] = False,
    kb: AnyKb = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Take back a document's last upload, so that the text before it holds again."""
    with open_desk() as desk:
        found = confirmed(lambda: desk.documents.undo(document, kb, redo=redo), yes)
    done = f"{'Brought' if redo else 'Took'} back the last upload of {found.document}."
    say_result(found, as_json, "\n".join([done, *map(_heading, found.editions)]))


@app.command()
def delete(
    document: Name,
    kb: AnyKb = None,
    edition: EditionNumber = None,
    kept_texts: Annotated[bool, typer.Option("--kept-texts", help="Only what `doc undo` could bring back.")] = False,
    purge: Annotated[bool, typer.Option("--purge", help="Then purge what was deleted from the files.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Delete a document with all its editions, or one edition. Its file on disk is left alone."""
    if kept_texts and edition is not None:
        raise typer.BadParameter("Give --edition or --kept-texts, not both.")
    with open_desk() as desk:
        erase = desk.documents.erase_kept_texts if kept_texts else partial(desk.documents.delete, edition=edition)
        deleted = confirmed(lambda: erase(document, kb), yes)
        what = ("the kept texts of " if kept_texts else f"edition {edition} of " if edition else "") + deleted.document
        say_result(deleted, as_json, f"Deleted {what} from '{deleted.knowledge_base}'.")
        if purge:
            desk.upkeep.purge(kept_texts_too=False)


def _heading(edition: "Edition") -> str:
    starts, ends = edition.effective_from, edition.effective_until
    if starts and ends and ends <= starts:
        return f"Edition {edition.number}: never in force, as the document expires on {ends}."
    span = " and ".join(f"{word} {day}" for word, day in (("from", starts), ("before", ends)) if day)
    return f"Edition {edition.number}: in force {span or 'with no dates'}."
