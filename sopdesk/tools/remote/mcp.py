"""One lasting connection to an MCP server, which is made again when it breaks."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import IO, Any, cast

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import get_default_environment, stdio_client
from mcp.client.streamable_http import streamable_http_client

from sopdesk.errors import ToolError
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import MOST_TOOLS, Listed, UnreachableError, usable_schema

_START_SECONDS = 120  # npx and uvx may have to download it first
PROBE_SECONDS = 10
_HINTS = {401: "check its headers.", 403: "check its headers.", 404: "its URL often ends in /mcp."}
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)


class McpConnection:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._holder: asyncio.Task[None] | None = None
        self._opened: asyncio.Future[Client | str] | None = None

    async def tools(self) -> list[Listed]:
        client, found, cursor = await self._alive(), [], None
        for _ in range(MOST_TOOLS):
            page = await client.list_tools(cursor=cursor)
            found += page.tools
            if not (cursor := page.next_cursor):
                break
        return [
            Listed(name=t.name, description=(t.description or t.name)[:2000], parameters=usable_schema(t.input_schema))
            for t in found
        ]

    async def call(self, name: str, arguments: dict[str, Any]) -> Any:
        client = await self._alive()
        try:
            result = await client.call_tool(name, arguments)
        except MCPError as error:
            if error.code not in _REFUSALS:
                raise
            raise ToolError(f"The server refused it: {self._address.scrubbed(error.message)[:1000]}") from error
        text = "\n".join(map(_text_of, result.content))
        if result.is_error:
            raise ToolError(f"The tool failed: {self._address.scrubbed(text)[:1000]}")
        return text if result.structured_content is None else result.structured_content

    async def close(self) -> None:
        if holder := self._holder:
            holder.cancel()
            await asyncio.wait([holder], timeout=10)

    async def _alive(self) -> Client:
        """Asked first, since a call that is sent to a dead server has an unknown outcome and cannot be repeated."""
        client, holder = await self._client(), self._holder
        try:
            await asyncio.wait_for(client.list_tools(), PROBE_SECONDS)
        except Exception:
            if self._holder is holder:
                await self.close()
            return await self._client()
        return client

    async def _client(self) -> Client:
        if self._holder is None or self._opened is None or self._holder.done():
            self._opened = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._opened))
        opened = await asyncio.shield(self._opened)  # a call that times out must not stop a slow start
        if isinstance(opened, str):
            raise UnreachableError(opened)
        return opened

    async def _hold(self, opened: "asyncio.Future[Client | str]") -> None:
        """The SDK's contexts must be entered and left by one task."""
        cause = "it was closed"
        with tempfile.TemporaryFile("a+", errors="replace") as said:
            try:
                async with asyncio.timeout(_START_SECONDS) as limit, AsyncExitStack() as stack:
                    transport = await self._transport(stack, said)
                    opened.set_result(await stack.enter_async_context(Client(transport, cache=None)))
                    limit.reschedule(None)
                    await asyncio.Event().wait()
            except Exception as error:
                said.seek(0)
                cause = self._address.scrubbed(f"{_cause(error)} {said.read(100_000)[-500:]}".strip())
            finally:
                if not opened.done():
                    opened.set_result(cause)

    async def _transport(self, stack: AsyncExitStack, said: IO[str]) -> Any:
        address = self._address
        if address.command and not address.port:  # the SDK passes on only HOME, PATH and the like
            parameters = StdioServerParameters(command=address.command, args=address.args, env=address.env)
            return stdio_client(parameters, errlog=cast(Any, said))
        url = address.url or f"http://127.0.0.1:{address.port}/{'sse' if address.transport == 'sse' else 'mcp'}"
        if address.command:
            await stack.enter_async_context(_listening(address, said))
        if address.transport == "sse" or (not address.transport and httpx2.URL(url).path.rstrip("/").endswith("/sse")):
            return sse_client(url, headers=address.headers)
        http = httpx2.AsyncClient(headers=address.headers, timeout=httpx2.Timeout(30, read=None))

        async def note_refusal(reply: httpx2.Response) -> None:  # the SDK's error leaves the status out
            if reply.status_code in _HINTS:
                said.write(f"HTTP {reply.status_code}: {_HINTS[reply.status_code]}\n")

        http.event_hooks["response"].append(note_refusal)
        return streamable_http_client(url, http_client=await stack.enter_async_context(http))


@asynccontextmanager
async def _listening(address: Address, said: IO[str]) -> AsyncIterator[None]:
    """Runs the command until its port answers. If it answers already, another sopdesk process has started it."""
    if await _answers(address.port):
        yield
        return
    process = await asyncio.create_subprocess_exec(
        str(address.command),
        *address.args,
        env=get_default_environment() | address.env,
        stdin=subprocess.DEVNULL,
        stdout=said,
        stderr=said,
        start_new_session=True,
    )
    try:
        while not await _answers(address.port):
            if process.returncode:  # with 0 it may have left a container running
                raise OSError(f"the command ended with {process.returncode}")
            await asyncio.sleep(0.1)
        yield
    finally:
        for by_force in (False, True):
            with contextlib.suppress(ProcessLookupError, TimeoutError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
                await asyncio.wait_for(process.wait(), 4)


async def _answers(port: int | None) -> bool:
    """A reply, and not only a connection: Docker accepts one before the container is ready."""
    try:
        async with httpx2.AsyncClient(timeout=2, trust_env=False, verify=False) as client:
            await client.head(f"http://127.0.0.1:{port}/")
    except httpx2.TransportError:
        return False
    return True


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, httpx2.HTTPStatusError):  # its message has the URL, which may hold a key
        return f"HTTP {error.response.status_code}"
    return f"{type(error).__name__}: {str(error)[:200]}"


def _text_of(block: Any) -> str:
    text = getattr(block, "text", None) or getattr(getattr(block, "resource", None), "text", None)
    return str(text) if text is not None or block.type == "text" else f"({block.type}, which cannot be shown)"
