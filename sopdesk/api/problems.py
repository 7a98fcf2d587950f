"""Errors as RFC 9457 problem details."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from sopdesk import errors

_STATUSES = (
    (errors.TooLargeError, 413),
    (errors.InvalidInputError, 422),
    (errors.NotAuthenticatedError, 401),
    (errors.ForbiddenError, 403),
    (errors.NotFoundError, 404),
    (errors.ConflictError, 409),
    (errors.RateLimitedError, 429),
    (errors.ModelError, 502),
    (errors.SopdeskError, 503),
)


class Problem(BaseModel, frozen=True):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    run_id: str | None = None
    retry_after: int | None = None  # seconds

    def body(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def response(self, headers: dict[str, str] | None = None) -> JSONResponse:
        challenge = {"WWW-Authenticate": "Bearer"} if self.status == 401 else {}
        pause = {"Retry-After": str(self.retry_after)} if self.retry_after else {}
        return JSONResponse(self.body(), self.status, challenge | pause | (headers or {}), "application/problem+json")


def problem_of(error: Exception) -> Problem:
    if isinstance(error, errors.SopdeskError):
        status = next(status for kind, status in _STATUSES if isinstance(error, kind))
        detail, code = str(error), error.code
    elif isinstance(error, RequestValidationError):
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:10]]
        status, detail, code = 422, "; ".join(faults), errors.InvalidInputError.code
    elif isinstance(error, HTTPException):
        status, detail, code = error.status_code, error.detail, HTTPStatus(error.status_code).name.lower()
    else:
        status, detail, code = 500, "Something went wrong. The server's log has the cause.", "internal"
    detail = detail.encode(errors="replace").decode()  # it may echo input that is not valid Unicode
    extras = {name: getattr(error, name, None) for name in ("run_id", "retry_after")}
    return Problem.model_validate(
        {"title": HTTPStatus(status).phrase, "status": status, "detail": detail, "code": code, **extras}
    )


def answer_errors_as_problems(app: FastAPI) -> None:
    async def handle(_request: Request, error: Exception) -> JSONResponse:
        return problem_of(error).response(getattr(error, "headers", None))

    for kind in (errors.SopdeskError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)
