"""/v1/keys and /v1/users, for admins, /v1/groups, and each user's own profile."""

from datetime import date

from fastapi import APIRouter, Response

from sopdesk.access.callers import Role
from sopdesk.access.keys import KeyInfo, NewKey
from sopdesk.access.profiles import Profile
from sopdesk.access.users import User
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of

router = APIRouter(tags=["users and keys"])


class Rights(Body):
    role: Role | None = None
    groups: list[str] | None = None


class UserChanges(Rights):
    email: str | None = None


class KeyRequest(Rights):
    user: str


class NewProfile(Body):
    hired_on: date | None


@router.get("/me/profile")
def show_profile(desk: CallersDesk) -> Profile:
    return desk.profile.get()


@router.put("/me/profile")
def set_profile(profile: NewProfile, desk: CallersDesk) -> Profile:
    """Answers then pick your own bracket. Nobody else can read it."""
    return desk.profile.set(hired_on=profile.hired_on)


@router.delete("/me/profile", status_code=204, response_class=Response)
def delete_profile(desk: CallersDesk) -> None:
    desk.profile.delete()


@router.get("/keys")
def list_keys(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[KeyInfo]:
    return desk.keys.list(limit=limit, cursor=cursor)


@router.post("/keys", status_code=201)
def create_key(request: KeyRequest, desk: CallersDesk) -> NewKey:
    return desk.keys.create(**dict(request))


@router.delete("/keys/{key_id}", status_code=204, response_class=Response)
def revoke_key(key_id: str, desk: CallersDesk) -> None:
    desk.keys.revoke(key_id)


@router.get("/groups")
def list_groups(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[str]:
    """The names that exist. For editors and admins."""
    return page_of(desk.groups(), cursor, limit)


@router.get("/users")
def list_users(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[User]:
    return desk.users.list(limit=limit, cursor=cursor)


@router.patch("/users/{user:path}")
def change_rights(user: str, rights: UserChanges, desk: CallersDesk) -> User:
    return desk.users.update(user, **dict(rights))


@router.delete("/users/{user:path}", status_code=204, response_class=Response)
def delete_user(user: str, desk: CallersDesk) -> None:
    """With their keys, sessions, conversations and profile."""
    desk.users.delete(user)
