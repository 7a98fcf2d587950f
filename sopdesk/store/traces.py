"""Takes a document's text out of stored runs, and leaves the rest of each."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.store import runs
from sopdesk.store.tables import run_documents, run_traces

Reply = dict[str, Any]

_QUOTE_REMOVED = {
    "code": "quote_removed",
    "message": "A quote is left out, as its document was deleted or is closed to you.",
}


class Origin(NamedTuple):
    document_id: str
    edition: int | None  # None: any of them


class Origins(BaseModel, frozen=True):
    """Stored in a run's reply, under `origins`."""

    found: list[Origin]  # of each passage, by its number
    woven_in: list[Origin]  # whose words may stand anywhere in the reply, and so cannot be taken out


def without(reply: Reply, is_gone: Callable[[Origin], bool]) -> Reply | None:
    """None if the answer cannot stand. A reply with no `origins` does not tell what it rests on."""
    if "origins" not in reply:
        return None
    origins = Origins.model_validate(reply["origins"])
    if any(map(is_gone, origins.woven_in)):
        return None
    if not (gone := {n for n, origin in enumerate(origins.found, 1) if is_gone(origin)}):
        return reply
    kept = [each for each in reply["citations"] if not is_gone(Origin(each["document_id"], each["edition"]))]
    if reply["pending_approvals"] or (reply["citations"] and not kept):
        return None
    reply = {**reply, "steps": [_step_without(step, gone) for step in reply["steps"]], "withheld": []}
    if marks := [f"[{each['n']}]" for each in reply["citations"] if each not in kept]:
        answer = "\n\n".join(_blocks_without(reply["answer"], marks))
        reply |= {"answer": answer, "citations": kept, "warnings": [*reply["warnings"], _QUOTE_REMOVED]}
    return reply


def erase(connection: sa.Connection, document_ids: Collection[str], edition: int | None = None) -> None:
    """Call this before they are deleted. The trigger `forget_trace` would take the whole of each trace."""
    for run_id, before, after in _changes(connection, document_ids, edition):
        seen = set(runs.documents_seen(connection, [run_id])) - set(() if edition else document_ids)
        if after is None:
            connection.execute(run_documents.delete().where(run_documents.c.run_id == run_id))
        elif after is not before or not edition:
            runs.save_trace(connection, run_id, after, runs.state_of(connection, run_id), seen)


def answers_affected(connection: sa.Connection, document_ids: Collection[str], edition: int | None = None) -> int:
    changes = _changes(connection, document_ids, edition)
    return sum(after is None or after["answer"] != before["answer"] for _, before, after in changes)


def _changes(
    connection: sa.Connection, document_ids: Collection[str], edition: int | None
) -> Iterator[tuple[str, Reply, Reply | None]]:
    ids = set(document_ids)

    def is_gone(origin: Origin) -> bool:
        return origin.document_id in ids and (edition is None or origin.edition in (edition, None))

    seeing = sa.select(run_documents.c.run_id).where(run_documents.c.document_id.in_(ids)).distinct()
    for run_id in connection.scalars(seeing).all():
        if reply := connection.scalar(sa.select(run_traces.c.reply).where(run_traces.c.run_id == run_id)):
            yield run_id, reply, without(reply, is_gone)


def _step_without(step: Reply, gone: Collection[int]) -> Reply:
    step = {**step, "steps": [_step_without(each, gone) for each in step.get("steps", [])]}
    if step["tool"] == "search_docs" and (data := step["result"].get("data")):
        passages = [each for each in data["passages"] if each["n"] not in gone]
        # The added words may be ones that the document defined.
        step["result"] = {**step["result"], "data": {**data, "passages": passages, "also_searched": []}}
    return step


def _blocks_without(answer: str, marks: Collection[str]) -> Iterator[str]:
    """A quoted answer has a block for each source. A note with no quote belongs to the block above it."""
    is_gone = False
    for block in answer.split("\n\n"):
        is_gone = any(mark in block for mark in marks) if "\n> " in block else is_gone
        if not is_gone:
            yield block
