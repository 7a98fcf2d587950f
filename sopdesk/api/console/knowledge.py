"""Knowledge bases, their documents and glossaries, and trying a search."""

from functools import partial
from typing import Literal

from fastapi import APIRouter, Request, Response

from sopdesk.access import rules
from sopdesk.api.console.listing import all_of, listing
from sopdesk.api.console.pages import page
from sopdesk.api.gate import CallersDesk
from sopdesk.ingest.planning import UPLOADS
from sopdesk.knowledge.document_filters import Order, State
from sopdesk.retrieval.results import Mode
from sopdesk.store.paging import MAX_LIMIT

router = APIRouter(prefix="/knowledge")


@router.get("")
def bases_page(request: Request, desk: CallersDesk) -> Response:
    bases = listing(request, all_of(desk.knowledge_bases.list), lambda base: (base.name, base.description))
    return page(request, "knowledge/bases.html", bases=bases)


@router.get("/{name}")
def documents_page(
    name: str,
    request: Request,
    desk: CallersDesk,
    search: str = "",
    group: str = "",
    state: State | Literal[""] = "",
    sort: Order = "name",
    cursor: str | None = None,
) -> Response:
    return page(
        request,
        "knowledge/documents.html",
        base=desk.knowledge_bases.get(name),
        documents=desk.documents.list(
            name, search=search, group=group or None, state=state or None, sort=sort, cursor=cursor
        ),
        uploads=desk.jobs.recent_uploads(name),
        most_megabytes=desk.settings.max_file_mb,
    )


@router.get("/{name}/glossary")
def glossary_page(name: str, request: Request, desk: CallersDesk) -> Response:
    entries = listing(request, all_of(partial(desk.glossary.list, name)), lambda entry: (entry.term, *entry.means))
    return page(request, "knowledge/glossary.html", base=desk.knowledge_bases.get(name), entries=entries)


@router.get("/{name}/search")
def search_page(
    name: str,
    request: Request,
    desk: CallersDesk,
    q: str = "",
    mode: Mode = "hybrid",
    rerank: bool = True,
    as_of: str = "",
) -> Response:
    base, found = desk.knowledge_bases.get(name), None
    if q.strip():
        found = desk.search(
            q, knowledge_bases=name, mode=mode, rerank=rerank, top_k=10, as_of=as_of or None, explain=True
        )
    return page(
        request, "knowledge/search.html", base=base, found=found, query=q, mode=mode, rerank=rerank, as_of=as_of
    )


@router.get("/{name}/sharing")
def sharing_page(name: str, request: Request, desk: CallersDesk) -> Response:
    rules.require_owner(desk.caller, base := desk.knowledge_bases.get(name))
    return page(request, "knowledge/sharing.html", base=base)


@router.get("/{name}/documents/{document_id}")
def document_page(
    name: str,
    document_id: str,
    request: Request,
    desk: CallersDesk,
    view: Literal["text", "chunks", "editions", "readers", "audience"] = "text",
    edition: int | None = None,
    cursor: str | None = None,
) -> Response:
    document, values = desk.documents.get(document_id, name, edition=edition), dict[str, object]()
    if view == "editions":
        values = {
            "history": desk.documents.history(document_id, name),
            "others": desk.documents.list(name, limit=MAX_LIMIT),
            "uploads": UPLOADS,
            "most_megabytes": desk.settings.max_file_mb,
        }
    elif view in ("text", "chunks"):
        values = {"sections": desk.documents.sections(document_id, name, edition=edition, limit=300, cursor=cursor)}
    base = desk.knowledge_bases.get(name)
    return page(request, "knowledge/document.html", base=base, document=document, view=view, **values)
