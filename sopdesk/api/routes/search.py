"""POST /v1/search."""

from datetime import date

from fastapi import APIRouter, Request, Response
from pydantic import Field

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.api.replies import while_awaited
from sopdesk.retrieval.results import DEFAULT_TOP_K, MAX_TOP_K, Mode, SearchResult

router = APIRouter(tags=["search"])


class SearchRequest(Body):
    query: str
    knowledge_bases: list[str] | None = None
    mode: Mode = "hybrid"
    rerank: bool = True
    top_k: int = Field(DEFAULT_TOP_K, ge=1, le=MAX_TOP_K)
    as_of: date | None = None
    explain: bool = False


@router.post("/search", response_model=SearchResult)
async def search(asked: SearchRequest, request: Request, desk: CallersDesk) -> SearchResult | Response:
    return await while_awaited(request, desk.asearch(**dict(asked)))
