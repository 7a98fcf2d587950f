"""A user's own files: attachments for questions, and the workspace that agents write to."""

from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import PlainTextResponse

from sopdesk.api.gate import CallersDesk
from sopdesk.store.paging import Page
from sopdesk.user_files.attachments import Attachment
from sopdesk.user_files.workspace import WorkspaceFile

router = APIRouter(tags=["own files"])


@router.post("/attachments", status_code=201)
def attach(file: UploadFile, desk: CallersDesk) -> Attachment:
    """Send its id in the `attachments` of a question."""
    desk.spend("questions")
    return desk.attachments.add(file.filename or "", file.file.read())


@router.get("/workspace")
def list_files(desk: CallersDesk) -> Page[WorkspaceFile]:
    return desk.workspace.list()


@router.get("/workspace/{path:path}", response_class=PlainTextResponse)
def read_file(path: str, desk: CallersDesk) -> PlainTextResponse:
    return PlainTextResponse(desk.workspace.read(path), headers={"X-Content-Type-Options": "nosniff"})


@router.delete("/workspace/{path:path}", status_code=204, response_class=Response)
def delete_file(path: str, desk: CallersDesk) -> None:
    desk.workspace.delete(path)
