"""/v1/knowledge-bases, with their glossaries."""

from fastapi import APIRouter, Response

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.knowledge.knowledge_bases import KnowledgeBaseInfo
from sopdesk.store.glossary import GlossaryEntry
from sopdesk.store.knowledge_bases import Access
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(prefix="/knowledge-bases", tags=["knowledge bases"])


class NewKnowledgeBase(Body):
    name: str
    description: str = ""
    access: Access = "private"
    groups: list[str] = []  # noqa: RUF012
    contact: str = ""


class KnowledgeBaseChanges(Body):
    description: str | None = None
    access: Access | None = None
    groups: list[str] | None = None
    contact: str | None = None


class Meanings(Body):
    means: list[str]
    replaces: list[str] | None = None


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


@router.get("/{name}/glossary")
def list_terms(
    name: str, desk: CallersDesk, limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[GlossaryEntry]:
    return desk.glossary.list(name, limit=limit, cursor=cursor)


@router.put("/{name}/glossary/{term:path}")
def set_term(name: str, term: str, meanings: Meanings, desk: CallersDesk) -> GlossaryEntry:
    return desk.glossary.set(term, meanings.means, name, replaces=meanings.replaces)


@router.delete("/{name}/glossary/{term:path}", status_code=204, response_class=Response)
def remove_term(name: str, term: str, desk: CallersDesk) -> None:
    desk.glossary.remove(term, name)
