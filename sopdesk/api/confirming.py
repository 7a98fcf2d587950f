"""Cautions over HTTP. A client that has a person to ask sends `Sopdesk-Confirm: ask`."""

import json

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sopdesk.cautions import heeding

_LONGEST_HEADER = 3000  # proxies often allow 4 KB for all of a reply's headers


class Confirming:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def warning(message: Message) -> None:
            if heard and message["type"] == "http.response.start" and message["status"] == 204:
                MutableHeaders(scope=message)["Sopdesk-Warning"] = _as_header(" ".join(heard))
            await send(message)

        with heeding(asks_first=Headers(scope=scope).get("sopdesk-confirm") == "ask") as heard:
            return await self._app(scope, receive, warning)


def _as_header(text: str) -> str:
    """A JSON string, since a header holds only ASCII."""
    while len(json.dumps(text)) > _LONGEST_HEADER:
        text = text[: len(text) * 3 // 4] + "…"
    return json.dumps(text).replace("\x7f", "")
