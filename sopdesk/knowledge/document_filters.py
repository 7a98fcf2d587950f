"""Finds documents in a long list."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from sopdesk.store.documents import Document
from sopdesk.text.fold import has_words

State = Literal["in_force", "upcoming", "ended", "narrowed", "not_narrowed", "warnings"]
Order = Literal["name", "-name", "uploaded", "-uploaded"]


class DocumentFilter(BaseModel, frozen=True):
    search: str = Field(default="", max_length=500)
    group: str | None = None
    state: State | None = None
    sort: Order = "name"

    def applied(self, documents: Iterable[Document], today: date) -> list[Document]:
        found = [
            each
            for each in documents
            if has_words(self.search, each.document, *(edition.title for edition in each.editions))
            and self.group in (None, *each.groups)
            and self.state in (None, *_states(each, today))
        ]
        key = _last_upload if self.sort.endswith("uploaded") else _name
        return sorted(found, key=key, reverse=self.sort.startswith("-"))


def _states(document: Document, today: date) -> list[State]:
    has_ended = document.expires_on is not None and document.expires_on <= today
    starts = [each.effective_from or date.min for each in document.editions]
    holds: dict[State, bool] = {
        "in_force": not has_ended and min(starts) <= today,
        "upcoming": not has_ended and max(starts) > today,
        "ended": has_ended,
        "narrowed": bool(document.groups),
        "not_narrowed": not document.groups,
        "warnings": bool(document.editions[-1].warnings),
    }
    return [state for state in holds if holds[state]]


def _name(document: Document) -> tuple[str, ...]:
    return document.knowledge_base, document.document, document.document_id


def _last_upload(document: Document) -> tuple[str, ...]:
    return max(each.created_at for each in document.editions).isoformat(), *_name(document)
