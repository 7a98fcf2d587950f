"""Errors as RFC 9457 problem details, or in the form of the protocol that a path speaks."""

import logging
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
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
    (errors.ToolError, 502),
    (errors.SopdeskError, 503),
)

_OPENAI = re.compile(r"/v1/(chat/completions|responses|models(/.*)?)")
_JSON_RPC = re.compile(r"/mcp/?|/nb/a2a/[^/]+/v1/?")
_OPENAI_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_GOOGLE_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}


class Problem(BaseModel, frozen=True):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    run_id: str | None = None
    retry_after: int | None = None  # seconds
    warnings: list[str] | None = None  # of a change that needs confirming

    def body(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def for_openai(self) -> dict[str, Any]:
        kind = _OPENAI_TYPES.get(self.status, "invalid_request_error" if self.status < 500 else "server_error")
        extras = self.model_dump(include={"run_id"}, exclude_none=True)
        return {"error": {"message": self.detail, "type": kind, "param": None, "code": self.code, **extras}}

    def response(self, path: str, headers: dict[str, str] | None = None, request_id: object = None) -> JSONResponse:
        challenge = {"WWW-Authenticate": "Bearer"} if self.status == 401 else {}
        pause = {"Retry-After": str(self.retry_after)} if self.retry_after else {}
        headers = challenge | pause | (headers or {})
        if _OPENAI.fullmatch(path):  # a run has already tried its model again, and may have acted
            headers |= {"x-should-retry": "false"} if self.run_id or self.status == 409 else {}
            return JSONResponse(self.for_openai(), 400 if self.status == 422 else self.status, headers)
        if _JSON_RPC.fullmatch(path):
            error = {"code": -32000 if self.status < 500 else -32603, "message": self.detail}
            return JSONResponse({"jsonrpc": "2.0", "id": request_id, "error": error}, self.status, headers)
        if path.startswith("/nb/a2a/"):
            error = {"code": self.status, "status": _GOOGLE_STATUSES.get(self.status, "INVALID_ARGUMENT")}
            return JSONResponse({"error": {**error, "message": self.detail}}, self.status, headers)
        return JSONResponse(self.body(), self.status, headers, "application/problem+json")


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
    extras = {name: getattr(error, name, None) for name in ("run_id", "retry_after", "warnings")}
    return Problem.model_validate(
        {"title": HTTPStatus(status).phrase, "status": status, "detail": detail, "code": code, **extras}
    )


def log_if_unexpected(log: logging.Logger, error: Exception, message: str) -> None:
    """The caller is told only to look in the log."""
    if not isinstance(error, errors.SopdeskError):
        log.error(message, exc_info=error)


Refusal = Callable[[Request, Exception], Response]


def as_problem(request: Request, error: Exception) -> Response:
    return problem_of(error).response(request.scope["path"], getattr(error, "headers", None))


def answer_errors(app: FastAPI, refusal: Refusal) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return refusal(request, error)

    for kind in (errors.SopdeskError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)
