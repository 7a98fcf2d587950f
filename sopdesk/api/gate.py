"""Checks the key and the size of a request before any of its body is read."""

import asyncio
import hmac
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sopdesk.api.problems import problem_of
from sopdesk.desk import Desk
from sopdesk.errors import NotAuthenticatedError, SopdeskError

OPEN_PATHS = frozenset({"/", "/healthz", "/readyz", "/docs", "/openapi.json"})
_MB = 2**20


class Gate:
    def __init__(self, app: ASGIApp, desk: Desk) -> None:
        self._app, self._desk = app, desk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] not in OPEN_PATHS:
            headers = Headers(scope=scope)
            try:
                desk = await self._desk_for(_bearer_key(headers), scope["path"])
            except SopdeskError as error:
                return await problem_of(error).response()(scope, receive, send)
            scope.setdefault("state", {})["desk"] = desk
            is_upload = scope["path"].endswith("/documents")
            receive = _limited(receive, headers, 1 + (self._desk.settings.max_file_mb if is_upload else 0))
        return await self._app(scope, receive, send)

    async def _desk_for(self, key: str, path: str) -> Desk:
        scraper = self._desk.settings.metrics_key
        if path == "/metrics" and scraper and hmac.compare_digest(key.encode(), scraper.get_secret_value().encode()):
            return self._desk
        return await asyncio.to_thread(self._desk.with_key, key)


def _bearer_key(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        raise NotAuthenticatedError(
            "Send a key as 'Authorization: Bearer KEY'. An admin can run: sopdesk key create USER"
        )
    return key.strip()


def _limited(receive: Receive, headers: Headers, megabytes: int) -> Receive:
    declared, received = headers.get("content-length", ""), 0
    too_large = HTTPException(413, f"The request is over {megabytes} MB.")

    async def limited() -> Message:
        nonlocal received
        if declared.isdecimal() and int(declared) > megabytes * _MB:
            raise too_large
        message = await receive()
        received += len(message.get("body", b""))
        if received > megabytes * _MB:
            raise too_large
        return message

    return limited


async def _callers_desk(
    request: Request, _documented: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> Desk:
    desk: Desk = request.state.desk
    return desk


CallersDesk = Annotated[Desk, Depends(_callers_desk)]
