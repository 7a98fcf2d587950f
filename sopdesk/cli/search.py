"""`sopdesk search`."""

from typing import Annotated, Literal

import typer

from sopdesk.cli.options import AsOf, Json, Kbs, open_desk
from sopdesk.cli.output import note, say, say_json


def search(
    query: str,
    kbs: Kbs = None,
    mode: Annotated[Literal["hybrid", "keyword", "semantic"], typer.Option()] = "hybrid",
    rerank: Annotated[bool, typer.Option(help="Order the best candidates with the cross-encoder.")] = True,
    top_k: Annotated[int, typer.Option(min=1, help="How many passages.")] = 5,
    as_of: AsOf = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show keyword, dense and rerank scores.")] = False,
    as_json: Json = False,
) -> None:
    """Print the passages that best match a query."""
    with open_desk() as desk:
        result = desk.search(
            query, knowledge_bases=kbs, mode=mode, rerank=rerank, top_k=top_k, as_of=as_of, explain=explain
        )
    for warning in result.warnings:
        note(warning.message)
    if as_json:
        return say_json(result)
    if explain and result.also_searched:
        say(f"Also searched: {', '.join(result.also_searched)}\n")
    for number, passage in enumerate(result.passages, 1):
        say(f"{number}. {passage.in_words()}  (passage {passage.passage_id})")
        if passage.explanation:
            scores = {**dict(passage.explanation), "score": passage.score}
            say("   " + "  ".join(f"{name} {'-' if v is None else format(v, '.3f')}" for name, v in scores.items()))
        say(f"{passage.text}\n")
    if result.weak and not result.warnings:
        note(
            "These are only the nearest passages; the documents may not say." if result.passages else "Nothing matched."
        )
    return None
