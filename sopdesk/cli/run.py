"""`sopdesk run`."""

import json
from typing import Annotated, Literal

import typer

from sopdesk.cli.ask import exit_if_failed, show_pending, show_run, show_sources
from sopdesk.cli.options import Json, Limit, open_desk
from sopdesk.cli.output import note, say, say_json, say_table, short

app = typer.Typer(help="Read stored runs, decide on their calls, and rate their answers.")

RunId = Annotated[str, typer.Argument(metavar="RUN", help="From `run list`.")]
ApprovalId = Annotated[str, typer.Argument(metavar="APPROVAL", help="From `run show`.")]
Status = Literal["answered", "not_found", "needs_approval", "stopped", "failed", "running"]


@app.command("list")
def list_all(
    status: Annotated[Status | None, typer.Option(help="Only runs with this status.")] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation's runs.")] = None,
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """List the newest runs."""
    with open_desk() as desk:
        page = desk.runs.list(status=status, conversation_id=conversation, limit=limit)
        zone = desk.settings.time_zone
    if as_json:
        say_json(page)
    elif page.items:
        rows = [
            [r.run_id, f"{r.created_at.astimezone(zone):%Y-%m-%d %H:%M}", r.status, r.duration_ms, short(r.question)]
            for r in page.items
        ]
        say_table(["ID", "TIME", "STATUS", "MS", "QUESTION"], rows)
    else:
        note("There are no such runs.")


@app.command()
def show(run_id: RunId, as_json: Json = False) -> None:
    """Print a run with its steps, timings and tokens."""
    from sopdesk.answering.answers import every_step

    with open_desk() as desk:
        run = desk.runs.get(run_id)
    if as_json:
        return say_json(run)
    ending = f"{run.status} ({run.stop_reason})" if run.stop_reason else run.status
    version = f"version {run.agent_version}" if run.agent_version else "draft"
    say(f"{run.question}\n{ending}, {run.duration_ms} ms, by {run.agent} ({version})\n")
    for turn in run.turns:
        tokens = f"{turn.input_tokens} tokens in, {turn.output_tokens} out"
        say(f"model {turn.model}: {turn.error or tokens}, {turn.duration_ms} ms")
    for step in every_step(run.steps):
        arguments = json.dumps(step.arguments, ensure_ascii=False)
        say(f"tool {step.tool} {arguments}: {step.result.error or 'ok'}, {step.duration_ms} ms")
    for each in run.withheld:
        say("\n".join([f"\nWithheld: {each.draft}", *(f"- {fault.message}" for fault in each.faults)]))
    say(f"\n{run.answer}")
    show_sources(run)
    show_pending(run)
    if run.feedback:
        say(f"\nRated {run.feedback.rating}. {run.feedback.comment or ''}")
    for reply in run.handoff.replies if run.handoff else ():
        say(f"\n{reply.by} replied: {reply.text}")
    return None


@app.command()
def approve(run_id: RunId, approval_id: ApprovalId, as_json: Json = False) -> None:
    """Let a waiting call go ahead, and finish its run."""
    _decide(run_id, approval_id, True, as_json)


@app.command()
def deny(run_id: RunId, approval_id: ApprovalId, as_json: Json = False) -> None:
    """Refuse a waiting call, and finish its run."""
    _decide(run_id, approval_id, False, as_json)


@app.command()
def rate(
    run_id: RunId,
    rating: Literal["up", "down"],
    comment: Annotated[str | None, typer.Option(help="What was wrong or missing.")] = None,
    as_json: Json = False,
) -> None:
    """Rate the answer to a question that was asked at the command line."""
    with open_desk() as desk:
        feedback = desk.runs.rate(run_id, rating, comment)
    say(feedback.model_dump_json(indent=2) if as_json else f"Rated {rating}.")
    if rating == "down" and not as_json:
        note(f"To ask a person: sopdesk handoff send {run_id}")


def _decide(run_id: str, approval_id: str, approve: bool, as_json: bool) -> None:
    with open_desk() as desk:
        if as_json:
            say_json(answer := desk.decide(run_id, approval_id, approve=approve))
        else:
            answer = show_run(desk, desk.decide_stream(run_id, approval_id, approve=approve))
    exit_if_failed(answer)
