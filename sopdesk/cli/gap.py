"""`sopdesk gaps`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sopdesk.cli.options import AnyKb, Json, open_desk
from sopdesk.cli.output import note, say_json, say_result, say_table, short

app = typer.Typer(invoke_without_command=True)

Id = Annotated[str, typer.Argument(metavar="GAP", help="From `sopdesk gaps`.")]


@app.callback()
def gaps(
    context: typer.Context,
    days: Annotated[int | None, typer.Option(min=1, help="Only the last so many days. Default: all.")] = None,
    kb: AnyKb = None,
    status: Annotated[Literal["open", "closed", "done"], typer.Option(help="Closed ones have an answer now.")] = "open",
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the report as CSV.")] = None,
    as_json: Json = False,
) -> None:
    """List unanswered, unsure and down-rated questions by meaning, most frequent first."""
    from sopdesk.runs.gaps import as_csv
    from sopdesk.store.paging import Page

    if context.invoked_subcommand:
        return
    with open_desk() as desk:
        found = desk.gaps(days=days, knowledge_base=kb, status=status)
    if csv:
        csv.write_bytes(as_csv(found))
    if as_json:
        say_json(Page(items=found))
    elif found:
        rows = [[gap.count, gap.unanswered, gap.unsure, gap.rated_down, short(gap.question), gap.id] for gap in found]
        say_table(["ASKED", "UNANSWERED", "OF THOSE UNSURE", "RATED DOWN", "QUESTION", "ID"], rows)
    else:
        note("No question went unanswered or was rated down." if status == "open" else f"No gap is {status}.")


@app.command()
def retry(gap_id: Id, kb: AnyKb = None, as_json: Json = False) -> None:
    """Ask a gap's questions again."""
    with open_desk() as desk:
        gap = desk.gap_report.retry(gap_id, kb)
    say_result(gap, as_json, f"{'Still open' if gap.status == 'open' else 'Answered now'}: {gap.question}")


@app.command()
def done(gap_id: Id, kb: AnyKb = None, as_json: Json = False) -> None:
    """Take a gap off the report, until it is asked again in vain."""
    with open_desk() as desk:
        gap = desk.gap_report.mark_done(gap_id, kb)
    say_result(gap, as_json, f"Done: {gap.question}")
