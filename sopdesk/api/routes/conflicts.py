"""The clauses of a knowledge base that disagree."""

from fastapi import APIRouter

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.knowledge.conflicts.review import Conflict, ConflictPage
from sopdesk.store.conflicts import Status
from sopdesk.store.paging import DEFAULT_LIMIT

router = APIRouter(prefix="/knowledge-bases/{name}/conflicts", tags=["conflicts"])


class Resolution(Body):
    prevails: str


@router.get("")
def list_conflicts(
    name: str, desk: CallersDesk, status: Status | None = None, limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> ConflictPage:
    """`up_to_date` is false while the server is still comparing documents."""
    return desk.conflicts.list(name, status=status, wait=False, limit=limit, cursor=cursor)


@router.post("/{conflict_id}/resolve")
def resolve_conflict(name: str, conflict_id: str, resolution: Resolution, desk: CallersDesk) -> Conflict:
    """`prevails` is the id of one of its two documents. The decision lapses when either text changes."""
    return desk.conflicts.resolve(conflict_id, resolution.prevails, name)


@router.post("/{conflict_id}/dismiss")
def dismiss_conflict(name: str, conflict_id: str, desk: CallersDesk) -> Conflict:
    return desk.conflicts.dismiss(conflict_id, name)


@router.post("/{conflict_id}/reopen")
def reopen_conflict(name: str, conflict_id: str, desk: CallersDesk) -> Conflict:
    return desk.conflicts.reopen(conflict_id, name)
