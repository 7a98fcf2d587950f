"""HR's inbox, and the topics that need a person."""

from fastapi import APIRouter, Request, Response

from sopdesk.api.console.listing import all_of
from sopdesk.api.console.pages import page
from sopdesk.api.gate import CallersDesk
from sopdesk.retrieval.sensitive import starters
from sopdesk.runs.records import HandoffStatus

router = APIRouter()


@router.get("/inbox")
def inbox_page(
    request: Request, desk: CallersDesk, status: HandoffStatus | None = None, cursor: str | None = None
) -> Response:
    return page(request, "inbox/list.html", handoffs=desk.handoffs.list(status=status, cursor=cursor), status=status)


@router.get("/inbox/{handoff_id}")
def handoff_page(handoff_id: str, request: Request, desk: CallersDesk) -> Response:
    return page(request, "inbox/handoff.html", handoff=desk.handoffs.get(handoff_id))


@router.get("/topics")
def topics_page(request: Request, desk: CallersDesk) -> Response:
    topics = [*all_of(desk.sensitive_topics.list)]
    removed = sorted(starters().keys() - {each.name for each in topics})
    return page(request, "inbox/topics.html", topics=topics, removed=removed)


@router.get("/topics/{topic}")
def topic_page(topic: str, request: Request, desk: CallersDesk) -> Response:
    return page(request, "inbox/topic.html", topic=desk.sensitive_topics.get(topic), is_starter=topic in starters())
