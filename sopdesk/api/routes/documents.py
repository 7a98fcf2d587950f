"""A knowledge base's documents and their editions."""

from datetime import date
from urllib.parse import quote

from fastapi import APIRouter, Response

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.knowledge.document_filters import Order, State
from sopdesk.knowledge.document_reading import DocumentWithText
from sopdesk.knowledge.documents import Action, Changed
from sopdesk.knowledge.excerpts import SectionText
from sopdesk.knowledge.history import EditionChanges
from sopdesk.store.documents import Document
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(prefix="/knowledge-bases/{name}/documents", tags=["documents"])

_BYTES = "application/octet-stream"


class Readers(Body):
    groups: list[str]


class Audience(Body):
    applies_to: list[str]


class FolderAudience(Audience):
    folder: str


class Start(Body):
    effective_from: date


class Expiry(Body):
    on: date | None = None
    superseded_by: str | None = None


class Bulk(Body):
    documents: list[str]
    action: Action
    groups: list[str] | None = None
    on: date | None = None


@router.get("")
def list_documents(
    name: str,
    desk: CallersDesk,
    search: str = "",
    group: str | None = None,
    state: State | None = None,
    sort: Order = "name",
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Document]:
    return desk.documents.list(name, search=search, group=group, state=state, sort=sort, limit=limit, cursor=cursor)


@router.post("/bulk")
def change_many(name: str, bulk: Bulk, desk: CallersDesk) -> Page[Document]:
    """All of them change, or none. `groups` is for set_groups and set_applies_to, and `on` for expire."""
    return desk.documents.change_many(bulk.documents, bulk.action, name, groups=bulk.groups, on=bulk.on)


@router.put("/applies-to")
def set_folder_applies_to(name: str, audience: FolderAudience, desk: CallersDesk) -> Changed:
    """For the documents whose paths start with that folder, and for files that come into it later."""
    return desk.documents.set_folder_applies_to(audience.folder, audience.applies_to, name)


@router.get("/{document_id}")
def show_document(name: str, document_id: str, desk: CallersDesk, edition: int | None = None) -> DocumentWithText:
    return desk.documents.get(document_id, name, edition=edition)


@router.delete("/{document_id}", status_code=204, response_class=Response)
def delete_document(name: str, document_id: str, desk: CallersDesk) -> None:
    """With all its editions, and its text in past answers."""
    desk.documents.delete(document_id, name)


@router.get("/{document_id}/original", response_class=Response, responses={200: {"content": {_BYTES: {}}}})
def download(name: str, document_id: str, desk: CallersDesk, edition: int | None = None) -> Response:
    """The file as it was ingested. Always a download, so that an uploaded page never runs as ours."""
    found = desk.documents.get(document_id, name, edition=edition)
    file_name = quote(found.document.rstrip("/").rpartition("/")[2][-200:], safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file_name}", "X-Content-Type-Options": "nosniff"}
    return Response(desk.documents.original(document_id, name, edition=found.edition), 200, headers, _BYTES)


@router.get("/{document_id}/sections")
def list_sections(
    name: str,
    document_id: str,
    desk: CallersDesk,
    edition: int | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[SectionText]:
    """As it was cut up for search."""
    return desk.documents.sections(document_id, name, edition=edition, limit=limit, cursor=cursor)


@router.get("/{document_id}/editions")
def history(name: str, document_id: str, desk: CallersDesk) -> Page[EditionChanges]:
    """Earliest in force first, each with what it changed."""
    return desk.documents.history(document_id, name)


@router.patch("/{document_id}/editions/{edition}")
def redate_edition(name: str, document_id: str, edition: int, start: Start, desk: CallersDesk) -> Document:
    return desk.documents.redate(document_id, edition, start.effective_from, name)


@router.delete("/{document_id}/editions/{edition}", status_code=204, response_class=Response)
def delete_edition(name: str, document_id: str, edition: int, desk: CallersDesk) -> None:
    desk.documents.delete(document_id, name, edition=edition)


@router.put("/{document_id}/groups")
def set_groups(name: str, document_id: str, readers: Readers, desk: CallersDesk) -> Document:
    """With no groups, everyone who may read the knowledge base may read it."""
    return desk.documents.set_groups(document_id, readers.groups, name)


@router.put("/{document_id}/applies-to")
def set_applies_to(name: str, document_id: str, audience: Audience, desk: CallersDesk) -> Document:
    """Whose rule it is. With no groups it is everyone's. Who may read it stays as it was."""
    return desk.documents.set_applies_to(document_id, audience.applies_to, name)


@router.put("/{document_id}/expiry")
def expire(name: str, document_id: str, expiry: Expiry, desk: CallersDesk) -> Document:
    """`on` is the first day on which it no longer answers."""
    if expiry.superseded_by is None:
        return desk.documents.expire(document_id, name, on=expiry.on)
    return desk.documents.supersede(document_id, expiry.superseded_by, name, on=expiry.on)


@router.delete("/{document_id}/expiry")
def reinstate(name: str, document_id: str, desk: CallersDesk) -> Document:
    return desk.documents.reinstate(document_id, name)


@router.post("/{document_id}/undo")
def undo(name: str, document_id: str, desk: CallersDesk) -> Document:
    """Take back its last upload, so that the text before holds again."""
    return desk.documents.undo(document_id, name)


@router.post("/{document_id}/redo")
def redo(name: str, document_id: str, desk: CallersDesk) -> Document:
    return desk.documents.undo(document_id, name, redo=True)


@router.delete("/{document_id}/kept-texts", status_code=204, response_class=Response)
def erase_kept_texts(name: str, document_id: str, desk: CallersDesk) -> None:
    """Erase what its uploads overwrote and its undos took back."""
    desk.documents.erase_kept_texts(document_id, name)
