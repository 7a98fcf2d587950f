"""`sopdesk job`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.options import Json, Limit, open_desk
from sopdesk.cli.output import note, say, say_json, say_result, say_table

if TYPE_CHECKING:
    from sopdesk.jobs.queue import Job

app = typer.Typer(help="Watch and cancel the uploads that servers carry out.")

JobId = Annotated[str, typer.Argument(metavar="JOB", help="From `job list`.")]


@app.command("list")
def list_all(limit: Limit = 20, as_json: Json = False) -> None:
    """List the newest jobs."""
    with open_desk() as desk:
        page = desk.jobs.list(limit=limit)
    if as_json:
        say_json(page)
    elif page.items:
        rows = [[j.job_id, j.kind, j.knowledge_base, j.status, _progress(j), len(j.failures)] for j in page.items]
        say_table(["ID", "KIND", "KB", "STATUS", "FILES", "FAILED"], rows)
    else:
        note("There are no jobs. Uploads over HTTP become jobs.")


@app.command()
def show(job_id: JobId, as_json: Json = False) -> None:
    """Print a job with what became of each file."""
    with open_desk() as desk:
        job = desk.jobs.get(job_id)
    say_result(job, as_json, f"{job.kind} in '{job.knowledge_base}': {job.status}, {_progress(job)}. {job.error or ''}")
    for file in () if as_json else job.files:
        say(": ".join(filter(None, [f"{file.status} {file.document}", file.reason])))


@app.command()
def cancel(job_id: JobId, as_json: Json = False) -> None:
    """Stop a job. The files that have gone in stay."""
    with open_desk() as desk:
        job = desk.jobs.cancel(job_id)
    say_result(job, as_json, f"Cancelled after {len(job.files)} of {job.total} files.")


def _progress(job: "Job") -> str:
    return f"{int(job.done)}/{job.total}"
