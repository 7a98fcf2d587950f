"""What a search is asked, and what it returns."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from sopdesk.errors import InvalidInputError, TooLargeError
from sopdesk.text.fold import tidy

Mode = Literal["hybrid", "keyword", "semantic"]

DEFAULT_TOP_K, MAX_TOP_K = 5, 50
LONGEST_QUESTION = 4000
ELSEWHERE = ""  # the `document_id` of what an outside agent cited


class Notice(BaseModel, frozen=True):
    code: str
    message: str


class SourceFields(BaseModel, frozen=True):
    """Where a passage or a citation comes from."""

    passage_id: str
    knowledge_base: str
    document_id: str
    document: str
    edition: int
    effective_from: date | None
    section: str
    page: int | None

    def in_words(self) -> str:
        page = f"p. {self.page}" if self.page else ""
        edition = f"from {self.effective_from}" if self.effective_from else ""
        return " · ".join(filter(None, [self.document, self.section, page, edition]))


class Explanation(BaseModel, frozen=True):
    """The scores of a passage's best chunk. One that was not computed is null."""

    keyword: float | None
    dense: float | None
    fused: float
    rerank: float | None


class Passage(SourceFields, frozen=True):
    text: str
    score: float
    explanation: Explanation | None = Field(default=None, exclude_if=lambda value: value is None)
    pages: tuple[tuple[int, int], ...] = Field(default=(), exclude=True)  # (offset in `text`, page) wherever it changes


class SearchResult(BaseModel, frozen=True):
    passages: list[Passage]
    also_searched: list[str] = []  # what the glossary added
    weak: bool = False  # the passages are only the nearest: the documents probably do not say
    warnings: list[Notice] = []


def checked_question(text: str, kind: str) -> str:
    if len(text) > LONGEST_QUESTION:
        raise TooLargeError(f"The {kind} has {len(text):,} characters; the limit is {LONGEST_QUESTION:,}. Shorten it.")
    if not (cleaned := "\n".join(filter(None, map(tidy, text.splitlines())))):
        raise InvalidInputError(f"The {kind} is empty. Say what you want to know.")
    return cleaned
