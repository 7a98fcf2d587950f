"""Stored runs, their ratings, and the gap report."""

from typing import Literal

from fastapi import APIRouter, Response

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.runs.conversations import ConversationSummary
from sopdesk.runs.gaps import Gap, GapStatus, as_csv
from sopdesk.runs.insights import Insights
from sopdesk.runs.records import Feedback, Rating, RunRecord, RunStatus, RunSummary
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of

router = APIRouter(tags=["runs"])


class FeedbackRequest(Body):
    rating: Rating
    comment: str | None = None


@router.get("/runs")
def list_runs(
    desk: CallersDesk,
    status: RunStatus | None = None,
    conversation_id: str | None = None,
    search: str = "",
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[RunSummary]:
    """Your own runs, newest first. An admin gets everyone's, without names."""
    return desk.runs.list(status=status, conversation_id=conversation_id, search=search, limit=limit, cursor=cursor)


@router.get("/runs/{run_id}")
def get_run(run_id: str, desk: CallersDesk) -> RunRecord:
    return desk.runs.get(run_id)


@router.post("/runs/{run_id}/feedback")
def rate_run(run_id: str, request: FeedbackRequest, desk: CallersDesk) -> Feedback:
    return desk.runs.rate(run_id, request.rating, request.comment)


@router.get("/conversations")
def list_conversations(
    desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[ConversationSummary]:
    """Your own, latest first. `/runs?conversation_id=` has the questions of one."""
    return desk.conversations.list(limit=limit, cursor=cursor)


@router.get("/insights")
def show_insights(desk: CallersDesk, days: int = 30, knowledge_base: str | None = None) -> Insights:
    """An editor gets those of the knowledge bases that they edit."""
    return desk.insights(days=days, knowledge_base=knowledge_base)


@router.get("/gaps", response_model=Page[Gap], responses={200: {"content": {"text/csv": {}}}})
def list_gaps(
    desk: CallersDesk,
    days: int | None = None,
    knowledge_base: str | None = None,
    status: GapStatus = "open",
    format: Literal["json", "csv"] = "json",
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Gap] | Response:
    """An editor gets those of the knowledge bases that they edit. The CSV holds the whole report."""
    gaps = desk.gaps(days=days, quickly=True, knowledge_base=knowledge_base, status=status)
    if format == "json":
        return page_of(gaps, cursor, limit)
    headers = {"Content-Disposition": 'attachment; filename="gaps.csv"'}
    return Response(as_csv(gaps), headers=headers, media_type="text/csv")


@router.post("/gaps/{gap_id}/retry")
def retry_gap(gap_id: str, desk: CallersDesk, knowledge_base: str | None = None) -> Gap:
    """Ask its questions again, each with its asker's rights. This also reopens one that was marked done."""
    desk.spend("questions")
    return desk.gap_report.retry(gap_id, knowledge_base)


@router.post("/gaps/{gap_id}/done")
def mark_gap_done(gap_id: str, desk: CallersDesk, knowledge_base: str | None = None) -> Gap:
    return desk.gap_report.mark_done(gap_id, knowledge_base)
