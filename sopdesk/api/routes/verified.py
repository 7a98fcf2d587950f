"""A knowledge base's verified answers, and what a coming edition will change."""

from datetime import date

from fastapi import APIRouter, Response, UploadFile

from sopdesk.api.bodies import Body
from sopdesk.api.gate import CallersDesk
from sopdesk.helpdesk.review import VerifiedAnswer, VerifiedStatus
from sopdesk.helpdesk.upcoming import USUAL_QUESTIONS, Upcoming
from sopdesk.helpdesk.verified_files import Format, VerifiedImport
from sopdesk.store.paging import DEFAULT_LIMIT, Page

router = APIRouter(prefix="/knowledge-bases/{name}", tags=["verified answers"])

_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


class NewVerifiedAnswer(Body):
    questions: list[str]
    answer: str
    passage_ids: list[str]


class Confirmation(Body):
    passage_ids: list[str] | None = None


class VerifiedChanges(Confirmation):
    questions: list[str] | None = None
    answer: str | None = None


@router.get("/verified-answers")
def list_verified(
    name: str,
    desk: CallersDesk,
    status: VerifiedStatus | None = None,
    search: str = "",
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[VerifiedAnswer]:
    return desk.verified_answers.list(name, status=status, search=search, limit=limit, cursor=cursor)


@router.post("/verified-answers", status_code=201)
def create_verified(name: str, new: NewVerifiedAnswer, desk: CallersDesk) -> VerifiedAnswer:
    return desk.verified_answers.create(**dict(new), knowledge_base=name)


@router.get("/verified-answers/export", responses={200: {"content": {each: {} for each in _MEDIA_TYPES.values()}}})
def export_verified(name: str, desk: CallersDesk, format: Format = "csv") -> Response:
    headers = {"Content-Disposition": f'attachment; filename="verified-answers.{format}"'}
    return Response(desk.verified_answers.export(name, format=format), headers=headers, media_type=_MEDIA_TYPES[format])


@router.post("/verified-answers/import")
def import_verified(name: str, file: UploadFile, desk: CallersDesk) -> VerifiedImport:
    """A CSV or Excel file. A bad row is reported, and the others are taken."""
    desk.spend("questions")
    return desk.verified_answers.import_file(file.file.read(), name)


@router.get("/verified-answers/{answer_id}")
def show_verified(name: str, answer_id: str, desk: CallersDesk) -> VerifiedAnswer:
    """Each passage has its `text` as it was verified, and what stands there `now`."""
    return desk.verified_answers.get(answer_id, name)


@router.patch("/verified-answers/{answer_id}")
def update_verified(name: str, answer_id: str, changes: VerifiedChanges, desk: CallersDesk) -> VerifiedAnswer:
    return desk.verified_answers.update(answer_id, name, **dict(changes))


@router.post("/verified-answers/{answer_id}/confirm")
def confirm_verified(name: str, answer_id: str, desk: CallersDesk, seen: Confirmation | None = None) -> VerifiedAnswer:
    """It holds for the new text too."""
    return desk.verified_answers.confirm(answer_id, name, passage_ids=seen.passage_ids if seen else None)


@router.delete("/verified-answers/{answer_id}", status_code=204, response_class=Response)
def delete_verified(name: str, answer_id: str, desk: CallersDesk) -> None:
    desk.verified_answers.delete(answer_id, name)


@router.get("/upcoming")
def show_upcoming(name: str, desk: CallersDesk, on: date | None = None, questions: int = USUAL_QUESTIONS) -> Upcoming:
    """`on` is by default the next day on which an edition starts or ends. Each question takes two searches."""
    desk.spend("questions")
    return desk.upcoming(name, on=on, questions=questions)
