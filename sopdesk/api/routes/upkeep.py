"""/v1/audit, /v1/credentials and /v1/purge, for admins."""

from fastapi import APIRouter, Response

from sopdesk.access.audit import AuditEntry
from sopdesk.access.credentials import CredentialInfo
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(tags=["upkeep"])


class Secret(Body):
    value: str | None = None
    variable: str | None = None


@router.get("/audit")
def list_changes(
    desk: CallersDesk,
    action: str | None = None,
    search: str = "",
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[AuditEntry]:
    """Newest first."""
    return desk.audit_log.list(action=action, search=search, limit=limit, cursor=cursor)


@router.get("/credentials")
def list_credentials(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[CredentialInfo]:
    return desk.credentials.list(limit=limit, cursor=cursor)


@router.put("/credentials/{name}")
def set_credential(name: str, secret: Secret, desk: CallersDesk) -> CredentialInfo:
    """Give a `value` to store encrypted, or the name of an environment `variable`. No route returns a value."""
    return desk.credentials.set(name, **dict(secret))


@router.delete("/credentials/{name}", status_code=204, response_class=Response)
def delete_credential(name: str, desk: CallersDesk) -> None:
    desk.credentials.delete(name)


@router.post("/purge", status_code=204, response_class=Response)
def purge(desk: CallersDesk) -> None:
    """Write the database's and the index's files again, so that nothing deleted is left in them."""
    desk.upkeep.purge()
