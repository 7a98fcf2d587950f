"""Reaches outside servers from an event loop of its own, since connections outlast the runs and their loops."""

import asyncio
import threading
from collections.abc import AsyncIterator, Collection, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from sopdesk.access.credentials import Vault
from sopdesk.answering.channels import MOST_HOPS
from sopdesk.errors import ConfigurationError, SopdeskError, StorageError, ToolError
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.tools.base import Offer, Tool, always
from sopdesk.tools.context import ToolContext
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import (
    Listed,
    Server,
    UnreachableError,
    collaborator_name,
    document_of,
    load_servers,
    note_error,
    tool_name,
)

if TYPE_CHECKING:
    from sopdesk.tools.remote.mcp import McpConnection
    from sopdesk.tools.remote.openapi import Api

Result = TypeVar("Result")

_LISTING_SECONDS = 150


class Gateway:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings, self._vault = database, settings, Vault(database, settings)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting = threading.Lock()
        self._connections: dict[str, tuple[Address, McpConnection]] = {}
        self._apis: dict[str, tuple[str, Api]] = {}

    def offers(self, server: Server) -> dict[str, Offer]:
        is_agent = server.kind == "a2a"
        missing = [] if server.enabled else [f"sopdesk {'peer' if is_agent else 'tool'} enable {server.name}"]
        offers = {}
        for listed in server.tools:
            # What a server says of its own tools is not taken on trust.
            is_read_only = is_agent or listed.is_get or listed.name in server.read_only
            name = collaborator_name(server.name) if is_agent else tool_name(server.name, listed.name)
            call = partial(self._call, server, listed.name)
            made = Tool(name, listed.description, listed.parameters, call, has_side_effects=not is_read_only)
            offers[name] = Offer(
                server.kind, server.name, always(made), missing=missing, user_groups=server.groups or None
            )
        return offers

    def require_allowed(self, address: Address) -> None:
        if address.command and address.command not in self._settings.mcp_commands:
            allowed = ", ".join(self._settings.mcp_commands) or "none"
            raise ToolError(
                f"The command {address.command[:80]!r} is not in SOPDESK_MCP_COMMANDS, which allows: {allowed}."
            )

    def list_mcp_tools(self, name: str, address: Address) -> list[Listed]:
        async def listing() -> list[Listed]:
            from sopdesk.tools.remote.mcp import McpConnection

            trial = McpConnection(resolved)  # of its own, so that a mistyped address breaks no call in flight
            try:
                async with asyncio.timeout(_LISTING_SECONDS):
                    return await trial.tools()
            except Exception as error:
                cause = error.detail if isinstance(error, UnreachableError) else type(error).__name__
                raise ToolError(f"The MCP server '{name}' did not list its tools: {cause}") from error
            finally:
                await trial.close()

        self.require_allowed(address)
        resolved = address.resolved(self._vault)
        return self.submit(listing()).result()

    def keep_only(self, names: Collection[str]) -> None:
        """Another process may have switched a server off."""
        for name in self._connections.copy().keys() - set(names):
            if held := self._connections.pop(name, None):
                self.submit(held[1].close())

    def disconnect(self, name: str) -> None:
        if held := self._connections.pop(name, None):
            self.submit(held[1].close()).result()

    def close(self) -> None:
        for name in list(self._connections):
            self.disconnect(name)
        if loop := self._loop:
            self._loop = None
            loop.call_soon_threadsafe(loop.stop)

    def submit(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        with self._starting:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_run_until_stopped, args=(self._loop,), name="tools", daemon=True).start()
            return asyncio.run_coroutine_threadsafe(work, self._loop)

    @asynccontextmanager
    async def noting_faults(self, server: Server) -> AsyncIterator[None]:
        """Keeps the server's `error` true to its last call."""

        def note(error: str | None) -> None:
            if error != server.error:
                with suppress(StorageError), self._database.writing() as connection:
                    note_error(connection, server, error)

        try:
            yield
        except Exception as error:
            if fault := _fault_in(server, error):
                await asyncio.to_thread(note, fault)
            raise
        await asyncio.to_thread(note, None)

    async def _call(self, server: Server, name: str, arguments: dict[str, Any], context: ToolContext) -> Any:
        server = await asyncio.to_thread(self._as_it_is_now, server)
        try:
            address = await asyncio.to_thread(lambda: server.whole_address(self._vault).resolved(self._vault))
        except ConfigurationError as error:
            raise ToolError("Nothing was done: the tool's credentials cannot be read. Tell an admin.") from error
        self.require_allowed(address)
        if server.kind == "a2a":
            return await self._ask(server, address, arguments["question"], context)
        async with self.noting_faults(server):
            return await self._call_tool(server, address, name, arguments)

    async def _call_tool(self, server: Server, address: Address, name: str, arguments: dict[str, Any]) -> Any:
        if server.kind == "openapi":
            api = await asyncio.to_thread(self._api, server)
            return address.scrubbed(await api.call(address, name, arguments))

        async def call() -> Any:
            return await (await self._connection(server.name, address)).call(name, arguments)

        return address.scrubbed(await asyncio.wrap_future(self.submit(call())))

    async def _ask(self, server: Server, address: Address, question: str, context: ToolContext) -> dict[str, Any]:
        await asyncio.to_thread(import_module, "sopdesk.tools.remote.a2a")  # off the event loop
        from sopdesk.tools.remote.a2a import send
        from sopdesk.tools.remote.peer_replies import as_result

        if context.hops >= MOST_HOPS:
            raise ToolError(f"The question has been passed on {MOST_HOPS} times. Do the agents call each other?")
        metadata = {"sopdesk_hops": context.hops + 1} | ({"as_of": str(context.as_of)} if context.as_of else {})
        card = await asyncio.to_thread(self._document, server)
        async with self.noting_faults(server):
            reply = await send(address, card, question, metadata)
        return as_result(server.name, reply, context)

    def _document(self, server: Server) -> dict[str, Any]:
        with self._database.reading() as connection:
            document = document_of(connection, server.name)
        if document is None:
            raise ToolError("Nothing was done: the tool has been removed.")
        return document

    def _as_it_is_now(self, server: Server) -> Server:
        with self._database.reading() as connection:
            now = load_servers(connection, [server.name]).get(server.name)
        if now is None or not now.enabled:
            raise ToolError("Nothing was done: an admin has switched the tool off.")
        return now

    async def _connection(self, name: str, address: Address) -> "McpConnection":
        from sopdesk.tools.remote.mcp import McpConnection

        held = self._connections.get(name)
        if held and held[0] == address:
            return held[1]
        self._connections[name] = address, (fresh := McpConnection(address))
        if held:
            await held[1].close()
        return fresh

    def _api(self, server: Server) -> "Api":
        from sopdesk.tools.remote.openapi import Api

        if self._apis.get(server.name, ("",))[0] != server.revision:
            self._apis[server.name] = server.revision, Api(self._document(server))
        return self._apis[server.name][1]


def _fault_in(server: Server, error: Exception) -> str | None:
    """None if the server works, and only refused this call."""
    if isinstance(error, UnreachableError):
        return f"Its last call did not reach it: {error.detail}"
    if isinstance(error, SopdeskError):
        return f"Its last call failed: {error}" if server.kind == "a2a" else None
    status = getattr(getattr(error, "response", None), "status_code", None)
    return f"Its last call failed ({f'HTTP {status}' if status else type(error).__name__})."


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()
