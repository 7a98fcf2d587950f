"""/v1/keys, for admins."""

from fastapi import APIRouter, Response

from sopdesk.access.callers import Role
from sopdesk.access.keys import KeyInfo, NewKey
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(prefix="/keys", tags=["keys"])


class Rights(Body):
    role: Role | None = None
    groups: list[str] | None = None


class KeyRequest(Rights):
    user: str


@router.get("")
def list_keys(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[KeyInfo]:
    return desk.keys.list(limit=limit, cursor=cursor)


@router.post("", status_code=201)
def create_key(request: KeyRequest, desk: CallersDesk) -> NewKey:
    return desk.keys.create(**dict(request))


@router.patch("/users/{user}")
def change_rights(user: str, rights: Rights, desk: CallersDesk) -> Page[KeyInfo]:
    """Change the role or groups of all of a user's keys."""
    return desk.keys.update(user, **dict(rights))


@router.delete("/{key_id}", status_code=204, response_class=Response)
def revoke_key(key_id: str, desk: CallersDesk) -> None:
    desk.keys.revoke(key_id)
