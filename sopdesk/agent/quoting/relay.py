"""With no documents of its own to search, the quoting answerer passes the question on and repeats the answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sopdesk.answering.answers import ToolResult
from sopdesk.answering.citing import read_draft
from sopdesk.answering.drafts import Draft
from sopdesk.answering.evidence import Evidence
from sopdesk.encoders.protocols import Embedder
from sopdesk.tools.base import Tool

MOST_ASKED = 3


def by_likeness(question: str, collaborators: Sequence[Tool], embedder: Embedder) -> list[str]:
    asked = embedder.embed_query(question)
    likeness = {each.name: float(embedder.embed_query(each.description or each.name) @ asked) for each in collaborators}
    return sorted(likeness, key=lambda name: -likeness[name])[:MOST_ASKED]


def relayed(result: ToolResult, evidence: Evidence) -> Draft:
    data: dict[str, Any] = result.data if isinstance(result.data, dict) else {"answer": result.error or ""}
    return replace(
        read_draft(data.get("answer", ""), evidence),
        says_not_found=not result.success or data.get("status") != "answered",
        confidence=data.get("confidence"),
        is_unsure=bool(data.get("unsure")),
    )


def best_of(drafts: Sequence[Draft]) -> Draft:
    return max(drafts, key=lambda each: (not each.says_not_found, not each.is_unsure, each.confidence or 0))
