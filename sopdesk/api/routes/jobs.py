"""Uploads and reindexing, which run as jobs, and /v1/jobs."""

import asyncio
import time
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Form, Query, Request, Response, UploadFile

from sopdesk.api.gate import CallersDesk
from sopdesk.desk import Desk
from sopdesk.errors import ConflictError, InvalidInputError, UnreadableDocumentError
from sopdesk.ingest.planning import Upload
from sopdesk.jobs.queue import Job
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(tags=["jobs"])

Wait = Annotated[float, Query(ge=0, le=600, description="Seconds to wait for the job to end.")]

_USUAL_WAIT = 30  # proxies often give up after 60
_UPLOAD_FIELDS = ("file", "files", "url", "group", "no_groups", "applies_to", "effective_from", "supersedes")
_OR_LATER: dict[int | str, dict[str, Any]] = {202: {"model": Job, "description": "Still going. See `Location`."}}


async def _refuse_unknown_fields(request: Request) -> None:
    """If a misspelt or empty `group` were ignored, the document would be open to everyone."""
    form = await request.form()
    unknown = [name for name in request.query_params if name != "wait"]
    if unknown := unknown + [field for field in form if field not in _UPLOAD_FIELDS]:
        raise InvalidInputError(
            f"Unknown field or query parameter {unknown[0][:80]!r}. The form fields are: {', '.join(_UPLOAD_FIELDS)}."
        )
    if "" in form.getlist("group"):
        raise InvalidInputError("A `group` is empty. Name one, or send no_groups=true to lift the groups.")


@router.post("/knowledge-bases/{name}/documents", dependencies=[Depends(_refuse_unknown_fields)], responses=_OR_LATER)
async def upload(
    name: str,
    desk: CallersDesk,
    reply: Response,
    file: Annotated[list[UploadFile] | None, File()] = None,
    files: Annotated[list[UploadFile] | None, File(description="The same as `file`.")] = None,
    url: Annotated[list[str] | None, Form()] = None,
    group: Annotated[list[str] | None, Form()] = None,
    no_groups: Annotated[bool, Form(description="Lift the documents' groups.")] = False,
    applies_to: Annotated[list[str] | None, Form(description="The groups whose rule it is.")] = None,
    effective_from: Annotated[date | None, Form()] = None,
    supersedes: Annotated[str | None, Form(description="The id or path of a document that it replaces.")] = None,
    wait: Wait = _USUAL_WAIT,
) -> Job:
    """Ingest files and URLs. `file`, `url`, `group` and `applies_to` may be repeated."""
    if group and no_groups:
        raise InvalidInputError("Send `group` or `no_groups`, not both.")
    uploads = [Upload(part.filename or "", await part.read()) for part in [*(file or []), *(files or [])]]
    job = await asyncio.to_thread(
        desk.jobs.ingest,
        [*uploads, *(url or [])],
        knowledge_base=name,
        groups=[] if no_groups else group,
        effective_from=effective_from,
        supersedes=supersedes,
        applies_to=applies_to,
    )
    job = await _sent(desk, job, wait, reply)
    if job.status == "done" and len(job.failures) == len(job.files):
        told = (" ".join([f"{each.document}: {each.reason}", *each.warnings]) for each in job.failures)
        raise UnreadableDocumentError(" ".join(told))
    return job


@router.post("/knowledge-bases/{name}/reindex", responses=_OR_LATER)
async def reindex(name: str, desk: CallersDesk, reply: Response, wait: Wait = _USUAL_WAIT) -> Job:
    """Chunk and embed every document again, with the server's embedder and chunk size."""
    return await _sent(desk, await asyncio.to_thread(desk.jobs.reindex, name), wait, reply)


@router.get("/jobs")
def list_jobs(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[Job]:
    """Your own, newest first. An admin gets everyone's."""
    return desk.jobs.list(limit=limit, cursor=cursor)


@router.get("/jobs/{job_id}")
async def show_job(job_id: str, desk: CallersDesk, wait: Wait = 0) -> Job:
    return await _ended(desk, await asyncio.to_thread(desk.jobs.get, job_id), wait)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, desk: CallersDesk) -> Job:
    """The files that have gone in stay."""
    return desk.jobs.cancel(job_id)


async def _sent(desk: Desk, job: Job, wait: float, reply: Response) -> Job:
    job = await _ended(desk, job, wait)
    if job.status == "failed":
        raise ConflictError(f"The job {job.job_id} failed. {job.error}")
    if job.finished_at is None:
        reply.status_code, reply.headers["Location"] = 202, f"/v1/jobs/{job.job_id}"
    return job


async def _ended(desk: Desk, job: Job, wait: float) -> Job:
    """The job once it has ended or is held up, or as it is when the time is over."""
    deadline, pause = time.monotonic() + wait, 0.02
    while job.finished_at is None and job.error is None and time.monotonic() < deadline:
        await asyncio.sleep(pause := min(pause * 1.3, 0.5))
        job = await asyncio.to_thread(desk.jobs.get, job.job_id)
    return job
