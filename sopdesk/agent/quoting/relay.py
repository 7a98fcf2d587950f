"""With no documents of its own to search, the quoting answerer passes the question on and repeats the answer."""

from collections.abc import Sequence

from sopdesk.answering.answers import ToolResult
from sopdesk.answering.drafts import NOT_FOUND_MARK
from sopdesk.encoders.protocols import Embedder
from sopdesk.tools.base import Tool

MOST_ASKED = 3


def by_likeness(question: str, collaborators: Sequence[Tool], embedder: Embedder) -> list[str]:
    asked = embedder.embed_query(question)
    likeness = {each.name: float(embedder.embed_query(each.description or each.name) @ asked) for each in collaborators}
    return sorted(likeness, key=lambda name: -likeness[name])[:MOST_ASKED]


def has_answered(result: ToolResult) -> bool:
    return result.success and isinstance(result.data, dict) and result.data.get("status") == "answered"


def relayed(result: ToolResult) -> str:
    text = result.data.get("answer", "") if isinstance(result.data, dict) else result.error or ""
    return f"{'' if has_answered(result) else NOT_FOUND_MARK}{text}"


def nearest_of_all(results: Sequence[ToolResult]) -> str:
    """None was sure, and the answer may be among the nearest lines of any of them."""
    paragraphs = [part for each in results for part in relayed(each).removeprefix(NOT_FOUND_MARK).split("\n\n")]
    return NOT_FOUND_MARK + "\n\n".join(dict.fromkeys(paragraphs))
