"""Handing a question to a person, HR's inbox, and the topics that need a person."""

from fastapi import APIRouter, Response

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.helpdesk.inbox import Handoff, HandoffPreview
from sopdesk.helpdesk.topics import SensitiveTopic
from sopdesk.runs.records import HandoffStatus
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(tags=["hand-offs"])


class NewHandoff(Body):
    note: str | None = None
    knowledge_base: str | None = None


class Reply(Body):
    text: str


class TopicChanges(Body):
    examples: list[str] | None = None
    contact: str | None = None
    people: list[str] | None = None


@router.get("/runs/{run_id}/handoff")
def preview(run_id: str, desk: CallersDesk, knowledge_base: str | None = None) -> HandoffPreview:
    """What would be sent, and to whom. It sends nothing."""
    return desk.handoffs.preview(run_id, knowledge_base)


@router.post("/runs/{run_id}/handoff", status_code=201)
def send(run_id: str, desk: CallersDesk, new: NewHandoff | None = None) -> Handoff:
    return desk.handoffs.send(run_id, **dict(new or NewHandoff()))


@router.get("/handoffs")
def list_handoffs(
    desk: CallersDesk,
    status: HandoffStatus | None = None,
    mine: bool | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Handoff]:
    """Your inbox and what you sent: the open ones first, longest waiting at the top."""
    return desk.handoffs.list(status=status, mine=mine, limit=limit, cursor=cursor)


@router.get("/handoffs/{handoff_id}")
def show(handoff_id: str, desk: CallersDesk) -> Handoff:
    return desk.handoffs.get(handoff_id)


@router.post("/handoffs/{handoff_id}/take")
def take(handoff_id: str, desk: CallersDesk) -> Handoff:
    return desk.handoffs.take(handoff_id)


@router.post("/handoffs/{handoff_id}/release")
def release(handoff_id: str, desk: CallersDesk) -> Handoff:
    return desk.handoffs.take(handoff_id, release=True)


@router.post("/handoffs/{handoff_id}/reply")
def reply(handoff_id: str, given: Reply, desk: CallersDesk) -> Handoff:
    return desk.handoffs.reply(handoff_id, given.text)


@router.post("/handoffs/{handoff_id}/close")
def close(handoff_id: str, desk: CallersDesk) -> Handoff:
    return desk.handoffs.close(handoff_id)


@router.get("/sensitive-topics")
def list_topics(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[SensitiveTopic]:
    return desk.sensitive_topics.list(limit=limit, cursor=cursor)


@router.put("/sensitive-topics/{topic}")
def set_topic(topic: str, changes: TopicChanges, desk: CallersDesk) -> SensitiveTopic:
    """What is left out stays as it was."""
    return desk.sensitive_topics.set(topic, **dict(changes))


@router.delete("/sensitive-topics/{topic}", status_code=204, response_class=Response)
def remove_topic(topic: str, desk: CallersDesk) -> None:
    desk.sensitive_topics.remove(topic)


@router.post("/sensitive-topics/{topic}/restore")
def restore_topic(topic: str, desk: CallersDesk) -> SensitiveTopic:
    """One of the starting list, as it was shipped."""
    return desk.sensitive_topics.restore(topic)
