"""`sopdesk verified` and `sopdesk upcoming`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import Json, OneKb, Yes, day_option, open_desk
from sopdesk.cli.output import complain, note, say, say_json, say_list, say_result, short

if TYPE_CHECKING:
    from sopdesk.helpdesk.review import VerifiedAnswer

app = typer.Typer(help="Write and review the answers that HR has verified.")

Id = Annotated[str, typer.Argument(metavar="ID", help="From `verified list`.")]
Questions = Annotated[list[str] | None, typer.Option("--question", help="A wording of the question; repeatable.")]
Passages = Annotated[
    list[str] | None, typer.Option("--passage", metavar="ID", help="From `search` or `handoff show`; repeatable.")
]


@app.command("list")
def list_all(
    kb: OneKb = "default",
    status: Annotated[Literal["current", "needs_review"] | None, typer.Option(help="Only these.")] = None,
    as_json: Json = False,
) -> None:
    """List them, those that need review first."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.verified_answers.list(kb, status=status, limit=1000, cursor=cursor),
            as_json,
            ["ID", "STATUS", "VERIFIED", "QUESTION"],
            lambda each: [each.id, each.status, each.verified_on, short(each.questions[0])],
            "There are none. Add one with: sopdesk verified add",
        )


@app.command()
def show(answer_id: Id, kb: OneKb = "default", as_json: Json = False) -> None:
    """Print one, with the old and the new text of what has changed."""
    with open_desk() as desk:
        _show(desk.verified_answers.get(answer_id, kb), as_json)


@app.command()
def add(
    answer: Annotated[str, typer.Option(help="What the desk will say.")],
    questions: Questions = None,
    passages: Passages = None,
    kb: OneKb = "default",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Store an answer, with the passages that it rests on."""
    with open_desk() as desk:
        _show(
            confirmed(partial(desk.verified_answers.create, questions or (), answer, passages or (), kb), yes), as_json
        )


@app.command()
def edit(
    answer_id: Id,
    answer: Annotated[str | None, typer.Option(help="What the desk will say.")] = None,
    questions: Questions = None,
    passages: Passages = None,
    kb: OneKb = "default",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Change one. What is left out stays as it was."""
    with open_desk() as desk:
        update = desk.verified_answers.update
        found = confirmed(partial(update, answer_id, kb, questions=questions, answer=answer, passage_ids=passages), yes)
    _show(found, as_json)


@app.command()
def confirm(answer_id: Id, kb: OneKb = "default", as_json: Json = False) -> None:
    """Say that it holds for the new text too."""
    with open_desk() as desk:
        _show(desk.verified_answers.confirm(answer_id, kb), as_json)


@app.command()
def delete(answer_id: Id, kb: OneKb = "default", yes: Yes = False, as_json: Json = False) -> None:
    """Delete one."""
    with open_desk() as desk:
        confirmed(lambda: desk.verified_answers.delete(answer_id, kb), yes)
    say(json.dumps({"deleted": True}) if as_json else f"Deleted {answer_id}.")


@app.command()
def export(file: Annotated[Path, typer.Argument(help="A .csv or .xlsx file.")], kb: OneKb = "default") -> None:
    """Write them all to a file."""
    if (suffix := file.suffix.lower()) not in (".csv", ".xlsx"):
        raise typer.BadParameter("Name a file that ends in .csv or .xlsx.")
    with open_desk() as desk:
        file.write_bytes(desk.verified_answers.export(kb, format="csv" if suffix == ".csv" else "xlsx"))
    note(f"Wrote {file}.")


@app.command("import")
def import_file(file: Path, kb: OneKb = "default", yes: Yes = False, as_json: Json = False) -> None:
    """Take them from a CSV or Excel file."""
    with open_desk() as desk:
        report = confirmed(lambda: desk.verified_answers.import_file(file.read_bytes(), kb), yes)
    for failure in report.failures:
        complain(f"Row {failure.row}: {failure.error}")
    counts = f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged"
    say_result(report, as_json, f"{counts}, {len(report.failures)} failed.")
    if report.failures:
        raise typer.Exit(1)


def upcoming(
    kb: OneKb = "default",
    on: Annotated[str | None, day_option("--on", "Default: the next day on which an edition starts or ends.")] = None,
    questions: Annotated[int, typer.Option(help="How many frequent questions to try.")] = 30,
    as_json: Json = False,
) -> None:
    """Show which verified answers a coming edition ends, and which answers it changes."""
    with open_desk() as desk:
        found = desk.upcoming(kb, on=on, questions=questions)
    if as_json:
        return say_json(found)
    if not found.documents:
        return note("No edition starts or ends" + (f" by {found.on}." if found.on else " after today."))
    say(f"By {found.on}, these change: {', '.join(found.documents)}")
    say(f"\nVerified answers that lapse: {len(found.lapsing)}")
    for each in found.lapsing:
        say(f"\n{_described(each)}")
    say(f"\nAnswers that change, of {found.questions_tried} frequent questions: {len(found.changed)}")
    for change in found.changed:
        say(
            f"\n{change.question} ({change.count})\nToday: {change.today.text or '-'}\nThen:  {change.then.text or '-'}"
        )
    return None


def _show(found: "VerifiedAnswer", as_json: bool) -> None:
    say_result(found, as_json, _described(found))
    if found.status == "needs_review":
        note(f"It is not served until you run: sopdesk verified confirm {found.id} --kb {found.knowledge_base}")


def _described(found: "VerifiedAnswer") -> str:
    lines = [f"{found.id}: {found.status}, verified on {found.verified_on} by {found.verified_by}"]
    lines += [*(f"Q: {question}" for question in found.questions), f"A: {found.answer}"]
    for each in found.passages:
        lines.append(f"\n{' · '.join(filter(None, [each.document, each.section]))} ({each.state})")
        if each.state == "unchanged":
            lines.append(each.text)
        else:
            lines += [f"Was: {each.text or '(erased)'}", f"Now: {each.now.text if each.now else '(nothing)'}"]
    return "\n".join(lines)
