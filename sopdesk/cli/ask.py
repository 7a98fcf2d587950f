"""`sopdesk ask` and `sopdesk chat`."""

import json
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sopdesk.cli.options import AsOf, Attach, Json, Kbs, attached, open_desk
from sopdesk.cli.output import complain, note, plain, say, say_json
from sopdesk.errors import InvalidInputError, ModelError

if TYPE_CHECKING:
    from collections.abc import AsyncIterator

    from sopdesk.answering.answers import Answer, Event, PendingApproval, Step
    from sopdesk.desk import Desk
    from sopdesk.runs.records import RunRecord

Agent = Annotated[str | None, typer.Option(metavar="NAME", help="The agent that answers.")]
Draft = Annotated[bool, typer.Option("--draft", help="Try the agent's draft.")]


def ask(
    question: str,
    kbs: Kbs = None,
    agent: Agent = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Follow on from an earlier answer.")] = None,
    as_of: AsOf = None,
    draft: Draft = False,
    attach: Attach = None,
    as_json: Json = False,
) -> None:
    """Answer a question, with the clauses relied on."""
    options: dict[str, Any] = {"knowledge_bases": kbs, "agent": agent, "conversation_id": conversation, "as_of": as_of}
    with open_desk() as desk:
        options |= {"agent_version": "draft" if draft else None, "attachments": attached(desk, attach)}
        if as_json:
            say_json(answer := desk.ask(question, **options))
        else:
            answer = show_answer(desk, question, **options)
    exit_if_failed(answer)


def chat(kbs: Kbs = None, agent: Agent = None, as_of: AsOf = None, draft: Draft = False) -> None:
    """Ask one question after another, in one conversation."""
    with suppress(ImportError):
        import readline  # noqa: F401 - without it, backspace garbles Chinese

    conversation = None
    note("Ask a question. /new starts a new conversation, and /quit ends.")
    with open_desk() as desk, suppress(EOFError):
        while (question := input("\n> " if sys.stdin.isatty() else "").strip()) not in ("/quit", "/exit"):
            if question == "/new":
                conversation = None
            elif question:
                try:
                    options = {"knowledge_bases": kbs, "agent": agent, "conversation_id": conversation, "as_of": as_of}
                    conversation = show_answer(
                        desk, question, **options, agent_version="draft" if draft else None
                    ).conversation_id
                except (InvalidInputError, ModelError) as error:
                    complain(str(error))


def show_answer(desk: "Desk", question: str, **options: Any) -> "Answer":
    return show_run(desk, desk.ask_stream(question, **options))


def show_run(desk: "Desk", events: "AsyncIterator[Event]") -> "Answer":
    """At a terminal, it asks for each approval there and then."""
    import asyncio

    answer = asyncio.run(_streamed(events))
    show_sources(answer)
    if answer.status in ("stopped", "failed"):
        note(f"Warning: the run stopped early ({answer.stop_reason}).")
    if answer.pending_approvals and sys.stdin.isatty():
        approval = answer.pending_approvals[0]
        approve = typer.confirm(f"{plain(_described(approval))}\nGo ahead?", default=False, err=True)
        return show_run(desk, desk.decide_stream(answer.run_id, approval.id, approve=approve))
    show_pending(answer)
    if answer.needs_a_person:
        note(f"To ask a person: sopdesk handoff send {answer.run_id}")
    return answer


def show_sources(answer: "Answer | RunRecord") -> None:
    from sopdesk.answering.answers import by_source, warnings_to_show

    if answer.citations:
        say()
    for source, alike in by_source(answer.citations):
        say("\n    ".join([source, *(each.quote for each in alike if each.quote not in answer.answer)]))
    for warning in warnings_to_show(answer.warnings):
        if warning.message not in answer.answer:
            note(f"Warning: {warning.message}")


def show_pending(answer: "Answer | RunRecord") -> None:
    for approval in answer.pending_approvals:
        say(f"\n{_described(approval)}")
        say(f"To go ahead: sopdesk run approve {answer.run_id} {approval.id}")
        say(f"To refuse:   sopdesk run deny {answer.run_id} {approval.id}")


def exit_if_failed(answer: "Answer") -> None:
    if answer.status == "failed":
        raise typer.Exit(1)


def _described(approval: "PendingApproval") -> str:
    return f"{approval.tool} {json.dumps(approval.arguments, ensure_ascii=False, indent=2)}"


def _note_step(step: "Step", indent: str = "") -> None:
    arguments = ", ".join(map(str, step.arguments.values()))
    note(f"{indent}· {step.tool}: {arguments}" + ("" if step.result.success else f" (failed: {step.result.error})"))
    for inner in step.steps:
        _note_step(inner, f"{indent}  ")


async def _streamed(events: "AsyncIterator[Event]") -> "Answer":
    """Steps are shown as they come. Text waits for its checks, since a terminal cannot take any back."""
    from sopdesk.answering.answers import Answer, Step

    async for event in events:
        if isinstance(event, Step):
            _note_step(event)
        elif isinstance(event, Answer):
            answer = event
    say(answer.answer)
    return answer
