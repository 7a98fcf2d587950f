"""GET /metrics, and the count and log line of each request."""

import logging
import time
from http import HTTPMethod

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sopdesk.api.gate import CallersDesk
from sopdesk.runs.monitoring import SECONDS, histogram

router = APIRouter(tags=["health"])
log = logging.getLogger("sopdesk.requests")

_REQUESTS = histogram("http_request_duration_seconds", "A request's time.", SECONDS, "method", "route", "status")
_POLLED = ("/healthz", "/readyz", "/metrics")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(desk: CallersDesk) -> PlainTextResponse:
    """For an admin's key, or SOPDESK_METRICS_KEY."""
    return PlainTextResponse(desk.metrics(), media_type="text/plain; version=0.0.4")


class Watch:
    """Records a route's pattern and never the path or query, which may hold what a user typed."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _POLLED:
            return await self._app(scope, receive, send)
        started, status = time.monotonic(), 500

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, watched)
        finally:
            seconds, route = time.monotonic() - started, _pattern(scope)
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
            _REQUESTS.labels(method, route, status).observe(seconds)
            fields = {"method": method, "route": route, "status": status, "duration_ms": round(seconds * 1000)}
            log.info("request", extra={"fields": fields})


def _pattern(scope: Scope) -> str:
    pattern: str | None = getattr(scope.get("route"), "path", None)
    if pattern is None:
        return "(none)"
    return f"/v1{pattern.removeprefix('/v1')}" if scope["path"].startswith("/v1/") else pattern
