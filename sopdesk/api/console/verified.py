"""A knowledge base's verified answers, its conflicts, what a coming edition will change, and its contact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request, Response

from sopdesk.api.console.pages import page
from sopdesk.api.gate import CallersDesk
from sopdesk.desk import Desk
from sopdesk.errors import ForbiddenError
from sopdesk.helpdesk.review import VerifiedStatus
from sopdesk.knowledge.knowledge_bases import KnowledgeBaseInfo

router = APIRouter()

_PASSAGES_OFFERED, _CONFLICTS_SHOWN = 8, 30


@dataclass(frozen=True)
class Prefill:
    """What the form starts with."""

    questions: Sequence[str] = ()
    answer: str = ""
    follows: str | None = None
    comments: Sequence[str] = ()  # of those who asked


@router.get("/knowledge/{name}/verified")
def list_page(
    name: str,
    request: Request,
    desk: CallersDesk,
    search: str = "",
    status: VerifiedStatus | Literal[""] = "",
    cursor: str | None = None,
) -> Response:
    answers = desk.verified_answers.list(name, status=status or None, search=search, cursor=cursor)
    lapsed = desk.verified_answers.list(name, status="needs_review")
    return page(request, "verified/list.html", base=_edited(desk, name), answers=answers, lapsed=lapsed)


@router.get("/knowledge/{name}/verified/new")
def new_page(
    name: str,
    request: Request,
    desk: CallersDesk,
    handoff: str = "",
    gap: str = "",
    run: str = "",
    copy: str = "",
    question: str = "",
) -> Response:
    base, start = _edited(desk, name), Prefill(question.splitlines())
    if handoff:
        sent = desk.handoffs.get(handoff)
        _refuse_sensitive(sent.topic)
        start = Prefill([sent.question], sent.reply or "", follows=sent.follows)
    elif gap:
        asked = desk.gap_report.get(gap)
        start = Prefill([asked.question, *asked.other_wordings], comments=asked.comments)
    elif run:
        record = desk.runs.get(run)
        _refuse_sensitive(record.sensitive_topic)
        comment = record.feedback and record.feedback.comment
        start = Prefill([record.question], comments=[comment] if comment else [])
    elif copy:
        original = desk.verified_answers.get(copy, name)
        start = Prefill(original.questions, original.answer)
    return page(request, "verified/form.html", base=base, start=start, stored=None, gap=gap)


@router.get("/knowledge/{name}/verified/{answer_id}")
def review_page(name: str, answer_id: str, request: Request, desk: CallersDesk) -> Response:
    stored = desk.verified_answers.get(answer_id, name)
    return page(request, "verified/review.html", base=_edited(desk, name), stored=stored)


@router.get("/knowledge/{name}/verified/{answer_id}/edit")
def edit_page(name: str, answer_id: str, request: Request, desk: CallersDesk) -> Response:
    stored = desk.verified_answers.get(answer_id, name)
    start = Prefill(stored.questions, stored.answer)
    return page(request, "verified/form.html", base=_edited(desk, name), start=start, stored=stored, gap="")


@router.get("/console/knowledge/{name}/passages")
def passages_to_choose(name: str, request: Request, desk: CallersDesk, q: str = "", as_of: str = "") -> Response:
    desk.knowledge_bases.require_editable(name)
    desk.spend("questions")
    found = desk.search(q, knowledge_bases=name, top_k=_PASSAGES_OFFERED, as_of=as_of or None)
    return page(request, "verified/passages.html", passages=found.passages)


@router.get("/knowledge/{name}/upcoming")
def upcoming_page(name: str, request: Request, desk: CallersDesk, on: str = "") -> Response:
    """Each question takes two searches, so none is tried until a day is chosen."""
    base = _edited(desk, name)
    if on:
        desk.spend("questions")
    upcoming = desk.upcoming(name, on=on) if on else desk.upcoming(name, questions=0)
    return page(request, "verified/upcoming.html", base=base, upcoming=upcoming, is_tried=bool(on))


@router.get("/knowledge/{name}/conflicts")
def conflicts_page(name: str, request: Request, desk: CallersDesk, cursor: str | None = None) -> Response:
    conflicts = desk.conflicts.list(name, wait=False, limit=_CONFLICTS_SHOWN, cursor=cursor)
    return page(request, "knowledge/conflicts.html", base=_edited(desk, name), conflicts=conflicts)


@router.get("/knowledge/{name}/contact")
def contact_page(name: str, request: Request, desk: CallersDesk) -> Response:
    return page(request, "knowledge/contact.html", base=_edited(desk, name))


def _edited(desk: Desk, name: str) -> KnowledgeBaseInfo:
    desk.knowledge_bases.require_editable(name)
    return desk.knowledge_bases.get(name)


def _refuse_sensitive(topic: str | None) -> None:
    if topic:
        raise ForbiddenError("A sensitive question stays private. Write the verified answer in your own words.")
