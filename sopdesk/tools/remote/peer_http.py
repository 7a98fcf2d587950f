"""The HTTP client for outside agents and their registry, whose replies may be anything."""

import json
from collections.abc import AsyncIterator, Mapping
from typing import Any

import httpx

from sopdesk.errors import ToolError

MOST_BYTES = 2 * 2**20
_TRUSTED = httpx.create_ssl_context()  # once, since it takes 30 ms of the event loop


def origin_of(url: str | httpx.URL) -> str:
    parts = httpx.URL(url)
    return f"{parts.scheme}://{parts.netloc.decode()}"


def guarded_client(home: str, headers: Mapping[str, str]) -> httpx.AsyncClient:
    """`headers` go to the scheme, host and port of `home` alone. It follows no redirect, and sets no time limit."""

    async def sign(request: httpx.Request) -> None:
        if origin_of(request.url) == origin_of(home):
            request.headers.update(headers)

    async def bound(reply: httpx.Response) -> None:
        if reply.headers.get("content-encoding", "identity") != "identity":  # it could unpack to any size
            raise ToolError("Its reply is compressed, which was not asked for.")
        assert isinstance(reply.stream, httpx.AsyncByteStream)
        reply.stream = _Bounded(reply.stream)

    return httpx.AsyncClient(
        verify=_TRUSTED,
        timeout=None,
        headers={"Accept-Encoding": "identity"},
        event_hooks={"request": [sign], "response": [bound]},
    )


def json_object(reply: httpx.Response) -> dict[str, Any]:
    try:
        found = reply.json()
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise ToolError("Its reply is not a JSON object.")
    return found


class _Bounded(httpx.AsyncByteStream):
    def __init__(self, inner: httpx.AsyncByteStream) -> None:
        self._inner = inner

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._inner:
            if (size := size + len(piece)) > MOST_BYTES:
                raise ToolError(f"Its reply is over {MOST_BYTES // 2**20} MB.")
            yield piece

    async def aclose(self) -> None:
        await self._inner.aclose()
