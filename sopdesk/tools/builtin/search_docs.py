"""The `search_docs` tool."""

import asyncio
from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from sopdesk.answering.applied import notes_on
from sopdesk.answering.phrases import PHRASES
from sopdesk.retrieval.reach import Search
from sopdesk.retrieval.results import DEFAULT_TOP_K, MAX_TOP_K, Finding, Mode, Notice, SearchResult
from sopdesk.retrieval.search import Searcher
from sopdesk.retrieval.which_day import speaks_of_another_day
from sopdesk.tools.base import Tool
from sopdesk.tools.context import ToolContext

SEARCH_DOCS = "search_docs"
_DESCRIPTION = (
    "Search the company's HR and SOP documents by keyword and by meaning. Returns numbered passages, best first. "
    "Search for one topic at a time. If `weak` is true the passages may not answer: try the documents' likely "
    "wording or language before you give up."
)


_OUT_OF_REACH = Notice(code="no_knowledge_base", message="This agent searches no knowledge base that you may use.")


class SearchSettings(BaseModel, frozen=True, extra="forbid"):
    knowledge_bases: list[str] | None = Field(
        default=None, max_length=100, description="Default: all that the user may read."
    )
    mode: Mode = "hybrid"
    top_k: int = Field(default=DEFAULT_TOP_K, ge=1, le=MAX_TOP_K)
    rerank: bool = True
    sure_from: float | None = Field(default=None, ge=0, le=1, description="Default: SOPDESK_SURE_FROM.")


class Arguments(BaseModel, extra="forbid"):
    query: str = Field(description="A question or a few keywords that make sense without the conversation.")
    as_of: date | None = Field(
        default=None, description="Only to search the rules in force on another day, as YYYY-MM-DD."
    )


class FoundPassage(BaseModel, frozen=True):
    n: int
    document: str
    section: str
    page: int | None = None
    effective_from: date | None = None
    applies_to: tuple[str, ...] = Field(default=(), exclude_if=lambda groups: not groups)
    text: str


class Found(BaseModel, frozen=True):
    """What the model sees."""

    passages: list[FoundPassage]
    weak: bool
    also_searched: list[str]
    note: str | None = None
    read_with: str | None = None  # the earlier question, if the query was taken to follow on from it


def search_docs(searcher: Searcher, own: SearchSettings) -> Tool:
    def search(asked: Arguments, context: ToolContext) -> tuple[SearchResult, Finding]:
        names = context.knowledge_bases
        if own.knowledge_bases:  # they only ever narrow what the caller may read and asked for
            allowed = names or searcher.readable(context.caller)
            if not (names := [name for name in own.knowledge_bases if name in allowed]):
                return SearchResult(passages=[], weak=True, warnings=[_OUT_OF_REACH]), Finding()
        is_their_own = asked.query == context.question  # a model's query makes sense without the conversation
        said = " ".join([*context.earlier, context.question]).strip()
        is_made_up = said and not speaks_of_another_day(said, context.today)  # a weak model fills in every argument
        search = Search(
            asked.query,
            names and tuple(names),
            own.mode,
            own.rerank,
            own.top_k,
            context.as_of or (None if is_made_up else asked.as_of),
            for_answer=is_their_own,
            earlier=tuple(context.earlier),
            sure_from=own.sure_from,
            question=context.question,
        )
        return searcher.search(context.caller, search)

    async def call(arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
        asked = Arguments.model_validate(arguments)
        result, finding = await asyncio.to_thread(search, asked, context)
        context.evidence.take(finding)
        context.evidence.nearest = context.evidence.nearest or next(iter(result.passages), None)
        context.evidence.searches += 1
        context.evidence.hits += len(result.passages)
        context.warnings.extend(warning for warning in result.warnings if warning not in context.warnings)
        passages = [FoundPassage(n=context.evidence.number(passage), **dict(passage)) for passage in result.passages]
        notes = [*(warning.message for warning in result.warnings), *notes_on(finding, PHRASES["en"])]
        note = " ".join(notes) or (None if passages else "Nothing matched.")
        read_with = finding.topic if finding.topic not in ("", asked.query) else None
        found = Found(
            passages=passages, weak=result.weak, also_searched=result.also_searched, note=note, read_with=read_with
        )
        return found.model_dump(mode="json", exclude_none=True)

    return Tool(SEARCH_DOCS, _DESCRIPTION, Arguments.model_json_schema(), call, line=searcher.line)
