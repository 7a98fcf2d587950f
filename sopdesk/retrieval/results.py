"""What a search is asked, and what it returns."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from sopdesk.errors import InvalidInputError, TooLargeError
from sopdesk.text.fold import tidy
from sopdesk.text.service import Service

Mode = Literal["hybrid", "keyword", "semantic"]
Verdict = Literal["sure", "unsure", "outside_brackets", "not_found"]
# Whose the first rule is: the asker's group's; everyone's, though their group may have one of its own;
# everyone's, for an asker whose group is unknown; or only another group's.
Standing = Literal["own", "maybe_own", "depends", "others"]

DEFAULT_TOP_K, MAX_TOP_K = 5, 50
LONGEST_QUESTION = 4000
NOT_FOUND_BELOW, _WEAK_BELOW = 0.1, 0.3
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
    applies_to: tuple[str, ...] = ()  # the groups whose rule it is; with none, everyone's

    def in_words(self) -> str:
        page = f"p. {self.page}" if self.page else ""
        edition = f"from {self.effective_from}" if self.effective_from else ""
        whom = f"for {', '.join(self.applies_to)}" if self.applies_to else ""
        return " · ".join(filter(None, [self.document, self.section, page, edition, whom]))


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
    doubtful_pages: frozenset[int | None] = Field(default=frozenset(), exclude=True)  # of a scan


class SearchResult(BaseModel, frozen=True):
    passages: list[Passage]
    also_searched: list[str] = []  # what the glossary added
    weak: bool = False  # the passages are only the nearest: the documents probably do not say
    confidence: float | None = None  # that the best of them hold the answer; null without reranking
    warnings: list[Notice] = []


class Quote(BaseModel, frozen=True):
    passage: Passage
    text: str  # a part of the passage, word for word
    lead_in: str | None = None  # what introduces its list, or heads its table, if that stands apart
    lines_left_out: int = 0
    columns: tuple[int, ...] = ()  # the asker's own, where a table's brackets run along its header


class Dispute(BaseModel, frozen=True):
    """A clause, and one of another document that says otherwise."""

    document_id: str
    text: str
    other: Quote
    is_overruled: bool  # HR has decided that the other prevails

    def concerns(self, passage: SourceFields, quoted: str) -> bool:
        lines = filter(str.strip, quoted.split("\n"))
        return passage.document_id == self.document_id and any(self.text in each or each in self.text for each in lines)


class Finding(BaseModel, frozen=True):
    verdict: Verdict = "not_found"
    confidence: float | None = 0  # that the quotes hold the answer
    sure_from: float = 1  # the confidence that a sure answer needed
    quotes: list[Quote] = []
    sections_left_out: int = 0
    lists_cases: bool = False  # and which of them is the asker's could not be told
    topic: str = ""  # the question that a further one would follow on from
    standing: Standing | None = None
    beside: list[Quote] = []  # the rules on this for other people
    service: Service | None = None  # that picked the bracket
    day_asked: date | None = None  # if a date in the question picked the edition
    is_of_that_day: bool = True
    disputes: list[Dispute] = []  # of the quotes, and of the search's passages

    @property
    def is_weak(self) -> bool:
        return self.confidence is not None and self.confidence < _WEAK_BELOW


def checked_question(text: str, kind: str) -> str:
    if len(text) > LONGEST_QUESTION:
        raise TooLargeError(f"The {kind} has {len(text):,} characters; the limit is {LONGEST_QUESTION:,}. Shorten it.")
    if not (cleaned := "\n".join(filter(None, map(tidy, text.splitlines())))):
        raise InvalidInputError(f"The {kind} is empty. Say what you want to know.")
    return cleaned
