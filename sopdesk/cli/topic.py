"""`sopdesk topic`."""

import json
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import Json, Yes, open_desk
from sopdesk.cli.output import say, say_list, say_result

if TYPE_CHECKING:
    from sopdesk.helpdesk.topics import SensitiveTopic

app = typer.Typer(help="List the sensitive topics, which need a person.")


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the topics."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.sensitive_topics.list(cursor=cursor),
            as_json,
            ["TOPIC", "EXAMPLES", "GOES TO", "CONTACT"],
            lambda each: [each.name, len(each.examples), _people(each), each.contact],
            "No topic is sensitive. Add one with: sopdesk topic set NAME --example QUESTION",
        )


@app.command()
def show(name: str, as_json: Json = False) -> None:
    """Print a topic with its examples."""
    with open_desk() as desk:
        found = desk.sensitive_topics.get(name)
    say_result(found, as_json, "\n".join([_summary(found), f"Contact: {found.contact or '-'}", *found.examples]))


@app.command("set")
def set_topic(
    name: str,
    example: Annotated[list[str] | None, typer.Option(help="A question or a phrase to add; repeatable.")] = None,
    drop_example: Annotated[list[str] | None, typer.Option(help="One to take out; repeatable.")] = None,
    contact: Annotated[str | None, typer.Option(help="Whom the reply tells the asker to turn to.")] = None,
    person: Annotated[list[str] | None, typer.Option(help="A user who gets its hand-offs; repeatable.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Add or change a topic. What is left out stays as it was."""
    with open_desk() as desk:
        before = [text for each in desk.sensitive_topics.list().items if each.name == name for text in each.examples]
        if unknown := [text for text in drop_example or () if text not in before]:
            raise typer.BadParameter(f"'{name}' has no example {unknown[0]!r}.")
        examples = [*(text for text in before if text not in (drop_example or ())), *(example or ())]
        change = partial(desk.sensitive_topics.set, name, examples=examples, contact=contact, people=person)
        found = confirmed(change, yes)
    say_result(found, as_json, _summary(found))


@app.command()
def remove(name: str, as_json: Json = False) -> None:
    """Remove a topic."""
    with open_desk() as desk:
        desk.sensitive_topics.remove(name)
    say(json.dumps({"removed": name}, ensure_ascii=False) if as_json else f"Removed {name}.")


@app.command()
def restore(name: str, as_json: Json = False) -> None:
    """Bring back a topic of the starting list, as it was shipped."""
    with open_desk() as desk:
        found = desk.sensitive_topics.restore(name)
    say_result(found, as_json, _summary(found))


def _summary(topic: "SensitiveTopic") -> str:
    return f"{topic.name}: {len(topic.examples)} examples. Its hand-offs go to {_people(topic)}."


def _people(topic: "SensitiveTopic") -> str:
    return ", ".join(topic.people) or "the admins"
