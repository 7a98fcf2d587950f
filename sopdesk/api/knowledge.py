"""/v1/knowledge-bases, with their documents and glossaries."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Request, Response, UploadFile

from sopdesk.admin.documents import DocumentWithText
from sopdesk.admin.knowledge_bases import KnowledgeBaseInfo
from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.errors import InvalidInputError, UnreadableDocumentError
from sopdesk.ingest.fetch import is_url
from sopdesk.ingest.planning import Upload
from sopdesk.ingest.report import IngestReport
from sopdesk.store.documents import Document
from sopdesk.store.glossary import GlossaryEntry
from sopdesk.store.knowledge_bases import Access
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(prefix="/knowledge-bases", tags=["knowledge bases"])

_UPLOAD_FIELDS = ("file", "files", "url", "group", "no_groups", "effective_from")


class NewKnowledgeBase(Body):
    name: str
    description: str = ""
    access: Access = "private"
    groups: list[str] = []  # noqa: RUF012


class KnowledgeBaseChanges(Body):
    description: str | None = None
    access: Access | None = None
    groups: list[str] | None = None


class Meanings(Body):
    means: list[str]


@router.get("")
def list_all(desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[KnowledgeBaseInfo]:
    return desk.knowledge_bases.list(limit=limit, cursor=cursor)


@router.post("", status_code=201)
def create(new: NewKnowledgeBase, desk: CallersDesk) -> KnowledgeBaseInfo:
    return desk.knowledge_bases.create(**dict(new))


@router.get("/{name}")
def show(name: str, desk: CallersDesk) -> KnowledgeBaseInfo:
    return desk.knowledge_bases.get(name)


@router.patch("/{name}")
def update(name: str, changes: KnowledgeBaseChanges, desk: CallersDesk) -> KnowledgeBaseInfo:
    return desk.knowledge_bases.update(name, **dict(changes))


@router.delete("/{name}", status_code=204, response_class=Response)
def delete(name: str, desk: CallersDesk) -> None:
    desk.knowledge_bases.delete(name)


@router.post("/{name}/reindex")
def reindex(name: str, desk: CallersDesk) -> KnowledgeBaseInfo:
    return desk.knowledge_bases.reindex(name)


async def _refuse_unknown_fields(request: Request) -> None:
    """If a misspelt or empty `group` were ignored, the document would be open to everyone."""
    form = await request.form()
    if unknown := [*request.query_params, *(field for field in form if field not in _UPLOAD_FIELDS)]:
        raise InvalidInputError(
            f"Unknown field or query parameter {unknown[0][:80]!r}. The form fields are: {', '.join(_UPLOAD_FIELDS)}."
        )
    if "" in form.getlist("group"):
        raise InvalidInputError("A `group` is empty. Name one, or send no_groups=true to lift the groups.")


@router.post("/{name}/documents", dependencies=[Depends(_refuse_unknown_fields)])
def upload(
    name: str,
    desk: CallersDesk,
    file: Annotated[list[UploadFile] | None, File()] = None,
    files: Annotated[list[UploadFile] | None, File(description="The same as `file`.")] = None,
    url: Annotated[list[str] | None, Form()] = None,
    group: Annotated[list[str] | None, Form()] = None,
    no_groups: Annotated[bool, Form(description="Lift the documents' groups.")] = False,
    effective_from: Annotated[date | None, Form()] = None,
) -> IngestReport:
    """Ingest files and URLs, and reply when they can be searched. `file`, `url` and `group` may be repeated."""
    desk.knowledge_bases.get(name)
    if group and no_groups:
        raise InvalidInputError("Send `group` or `no_groups`, not both.")
    urls = url or []
    if not all(map(is_url, urls)):  # anything else would be read as a path on the server
        raise InvalidInputError("Each url must start with http:// or https://.")
    uploads = [Upload(part.filename or "", part.file.read()) for part in [*(file or []), *(files or [])]]
    if not uploads and not urls:
        raise InvalidInputError("Send multipart/form-data with at least one `file` or `url` field.")
    report = desk.ingest(
        [*uploads, *urls],
        knowledge_base=name,
        groups=[] if no_groups else group,
        effective_from=effective_from,
        allow_private_urls=desk.settings.allow_private_urls,
    )
    if len(report.failures) == len(report.files):
        raise UnreadableDocumentError(" ".join(f"{failure.document}: {failure.reason}" for failure in report.failures))
    return report


@router.get("/{name}/documents")
def list_documents(
    name: str, desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Document]:
    return desk.documents.list(name, limit=limit, cursor=cursor)


@router.get("/{name}/documents/{document_id}")
def show_document(name: str, document_id: str, desk: CallersDesk) -> DocumentWithText:
    return desk.documents.get(document_id, name)


@router.delete("/{name}/documents/{document_id}", status_code=204, response_class=Response)
def delete_document(name: str, document_id: str, desk: CallersDesk) -> None:
    desk.documents.delete(document_id, name)


@router.get("/{name}/glossary")
def list_terms(
    name: str, desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[GlossaryEntry]:
    return desk.glossary.list(name, limit=limit, cursor=cursor)


@router.put("/{name}/glossary/{term:path}")
def set_term(name: str, term: str, meanings: Meanings, desk: CallersDesk) -> GlossaryEntry:
    return desk.glossary.set(term, meanings.means, name)


@router.delete("/{name}/glossary/{term:path}", status_code=204, response_class=Response)
def remove_term(name: str, term: str, desk: CallersDesk) -> None:
    desk.glossary.remove(term, name)
