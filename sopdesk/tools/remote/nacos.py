"""Reads the A2A registry of Nacos 3.1 or later. Its own SDK needs an a2a-sdk older than 1.0."""

import asyncio
import time
from typing import Any, Self

import httpx

from sopdesk.errors import ToolError
from sopdesk.tools.remote.address import Registry
from sopdesk.tools.remote.peer_http import guarded_client, json_object

MOST_AGENTS = 1000
_PAGE_SIZE = 100
_SECONDS = 15
_REFUSED = (401, 403)


class Nacos:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._client = registry, guarded_client(registry.address, {})
        self._token, self._renew_at = "", 0.0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def names(self) -> list[str]:
        """Of the agents whose names contain the registry's `name`."""
        names: dict[str, None] = {}
        for number in range(1, MOST_AGENTS + 2):
            page = await self._get("/list", agentName=self._registry.name, search="blur", pageNo=number)
            items, pages, before = page.get("pageItems") or [], page.get("pagesAvailable", 1), len(names)
            if not (isinstance(items, list) and isinstance(pages, int) and all(map(_has_a_name, items))):
                raise ToolError("Nacos sent a list of agents in an unknown form.")
            names |= dict.fromkeys(item["name"] for item in items)
            if len(names) > MOST_AGENTS:
                raise ToolError(f"Nacos has over {MOST_AGENTS:,} such agents. Narrow the scan with a name.")
            if number >= pages or len(names) == before:
                break
        return list(names)

    async def card(self, name: str) -> dict[str, Any]:
        return await self._get("", agentName=name)

    async def _get(self, path: str, **query: str | int) -> dict[str, Any]:
        query |= {"namespaceId": self._registry.namespace, "groupName": self._registry.group}
        query |= {"pageSize": _PAGE_SIZE} if "pageNo" in query else {}
        for _ in range(2):  # a token may be withdrawn before its time
            reply = await self._send("GET", f"/v3/admin/ai/a2a{path}", params=query, headers=await self._signed_in())
            if reply.status_code not in _REFUSED or not self._registry.user:
                break
            self._renew_at = 0
        if reply.status_code in _REFUSED:
            raise ToolError("Nacos refused the request. Give a user and password that may read this namespace.")
        try:
            body = json_object(reply)
        except ToolError:
            body = {}
        if body.get("code") not in (0, None):
            raise ToolError(f"Nacos answered {body['code']!s:.20}: {body.get('message')!s:.200}")
        if not isinstance(data := body.get("data"), dict) or not reply.is_success:
            raise ToolError(f"This is no A2A registry (HTTP {reply.status_code}). It needs Nacos 3.1 or later.")
        return data

    async def _signed_in(self) -> dict[str, str]:
        if self._registry.user and time.monotonic() >= self._renew_at:
            form = {"username": self._registry.user, "password": self._registry.password}
            reply = await self._send("POST", "/v3/auth/user/login", data=form)
            body = json_object(reply) if reply.is_success else {}
            token, seconds = body.get("accessToken"), body.get("tokenTtl")
            if not (isinstance(token, str) and token.isascii() and token.isprintable() and token):
                raise ToolError(f"Nacos did not accept the user and password (HTTP {reply.status_code}).")
            self._token, self._renew_at = token, time.monotonic() + 0.9 * (seconds if isinstance(seconds, int) else 60)
        return {"Authorization": f"Bearer {self._token}"} if self._token else {}

    async def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            async with asyncio.timeout(_SECONDS):
                return await self._client.request(method, self._registry.address + path, **options)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            raise ToolError(f"Nacos cannot be reached at {self._registry.address} ({type(error).__name__}).") from error


def _has_a_name(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("name"), str)
