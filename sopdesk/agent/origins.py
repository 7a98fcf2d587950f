"""Which documents a reply rests on, so that deleting one that it merely retrieved leaves it standing."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from sopdesk.agent.state import RunState
from sopdesk.answering.answers import Answer, Step, every_step
from sopdesk.llm.choice import QUOTING
from sopdesk.retrieval.results import Passage
from sopdesk.store import runs
from sopdesk.store.runs import RunRow
from sopdesk.store.traces import Origin, Origins
from sopdesk.text.fold import squash
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS

_REPEATED_BYTES = 21  # seven Chinese characters, or about four English words


def origins_of(answer: Answer, state: RunState) -> Origins:
    passages, steps = state.evidence.passages, list(every_step(answer.steps))
    found = [Origin(each.document_id, each.edition) for each in passages]
    searches = [step for step in steps if step.tool == SEARCH_DOCS]
    is_written = any(turn.model != QUOTING for turn in state.turns)
    earlier = state.earlier_origins or [Origin(each, None) for each in state.earlier_documents]
    if any(step.result.success and not _lists_passages(step.result.data) for step in searches):
        return Origins(found=found, woven_in=[*found, *earlier])
    if answer.verified:
        return Origins(found=found, woven_in=[Origin(each.document_id, each.edition) for each in answer.citations])
    if not is_written and searches == steps:
        return Origins(found=found, woven_in=[])
    if not answer.citations and answer.status != "not_found":  # nothing tells what it rests on
        return Origins(found=found, woven_in=[*found, *earlier])
    cited = [Origin(each.document_id, each.edition) for each in answer.citations]
    own_words = [each.text for each, origin in zip(passages, found, strict=True) if origin in cited]
    said = _runs_of(answer.answer, *_said_in(steps))
    said -= _runs_of(state.question, *own_words)
    passed_on = {source.get("n") for step in steps if step.agent for source in _sources(step.result.data)}

    def is_repeated(n: int, passage: Passage) -> bool:
        return n in passed_on or not said.isdisjoint(_runs_of(passage.text))

    repeated = [found[n - 1] for n, passage in enumerate(passages, 1) if is_repeated(n, passage)]
    return Origins(found=found, woven_in=[*dict.fromkeys([*cited, *repeated, *(earlier if is_written else ())])])


def resting_on(connection: sa.Connection, row: RunRow, shown: Answer) -> list[Origin]:
    """What a stored answer may repeat, as its user is shown it now."""
    if not (stored := (row.reply or {}).get("origins")):
        return [Origin(document_id, None) for document_id in runs.documents_seen(connection, [row.id])]
    return [*Origins.model_validate(stored).woven_in, *(Origin(c.document_id, c.edition) for c in shown.citations)]


def _lists_passages(data: Any) -> bool:
    """A result that was cut to size may have lost its shape."""
    passages = data.get("passages") if isinstance(data, dict) else None
    return isinstance(passages, list) and all(isinstance(each, dict) and "n" in each for each in passages)


def _sources(data: Any) -> list[dict[str, Any]]:
    sources = data.get("sources") if isinstance(data, dict) else None
    return [each for each in sources if isinstance(each, dict)] if isinstance(sources, list) else []


def _said_in(steps: list[Step]) -> Iterator[str]:
    for step in steps:
        result = None if step.tool == SEARCH_DOCS else [step.result.data, step.result.error]
        yield json.dumps([step.arguments, result], ensure_ascii=False)


def _runs_of(*texts: str) -> set[bytes]:
    squashed = [squash(text).encode() for text in texts]
    return {each[at : at + _REPEATED_BYTES] for each in squashed for at in range(len(each) - _REPEATED_BYTES + 1)}
