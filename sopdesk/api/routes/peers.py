"""/v1/peers: outside agents, which are reached over A2A."""

from fastapi import APIRouter, Response
from pydantic import Field

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.checkup import Check
from sopdesk.store.paging import DEFAULT_LIMIT, Page
from sopdesk.studio.peer_views import Peer, PeerSummary, ScanReport
from sopdesk.tools.remote.address import Binding
from sopdesk.tools.remote.peer_replies import PeerReply

router = APIRouter(prefix="/peers", tags=["outside agents"])


class Reach(Body):
    headers: dict[str, str] | None = None
    credential_host: str | None = Field(None, description="The only address that gets the headers.")
    binding: Binding | None = None
    groups: list[str] | None = None


class NewPeer(Reach):
    card_url: str
    name: str | None = None
    replace: bool = False


class PeerChanges(Reach):
    card_url: str | None = None
    enabled: bool | None = None


class Scan(Body):
    address: str
    namespace: str = "public"
    group: str = Field("DEFAULT_GROUP", description="Nacos 3.x ignores it.")
    user: str | None = None
    password: str | None = None
    name: str = Field("", description="Only the agents whose names contain it.")
    groups: list[str] = Field([], description="sopdesk's groups of users who may reach them.")


class Chat(Body):
    message: str
    context_id: str | None = Field(None, pattern=r"^[ -~]{0,500}$")
    task_id: str | None = Field(None, pattern=r"^[ -~]{0,500}$")


@router.get("")
def list_peers(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[PeerSummary]:
    return desk.peers.list(limit=limit, cursor=cursor)


@router.post("", status_code=201)
def add_peer(new: NewPeer, desk: CallersDesk) -> Peer:
    return desk.peers.add(**new.model_dump(exclude_none=True))


@router.post("/scan")
def scan_nacos(scan: Scan, desk: CallersDesk) -> ScanReport:
    """Experimental: it has been tested only against a fake."""
    return desk.peers.scan(**dict(scan))


@router.get("/{peer}")
def show_peer(peer: str, desk: CallersDesk) -> Peer:
    return desk.peers.get(peer)


@router.patch("/{peer}")
def change_peer(peer: str, changes: PeerChanges, desk: CallersDesk) -> Peer:
    return desk.peers.update(peer, **dict(changes))


@router.delete("/{peer}", status_code=204, response_class=Response)
def remove_peer(peer: str, desk: CallersDesk) -> None:
    desk.peers.delete(peer)


@router.post("/{peer}/refresh")
def refresh_peer(peer: str, desk: CallersDesk) -> Peer:
    return desk.peers.refresh(peer)


@router.post("/{peer}/test")
def test_peer(peer: str, desk: CallersDesk) -> Check:
    return desk.peers.test(peer)


@router.post("/{peer}/chat")
async def chat_with_peer(peer: str, chat: Chat, desk: CallersDesk) -> PeerReply:
    return await desk.peers.achat(peer, **dict(chat))
