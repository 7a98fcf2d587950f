"""Storing, changing and removing what is reached outside: MCP servers, REST APIs and A2A agents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import checked_groups, checked_name
from sopdesk.agent import references
from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError, SopdeskError, ToolError
from sopdesk.store import agents
from sopdesk.store.database import new_id
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.tables import tool_servers
from sopdesk.studio.bundles import BundledServer, uses
from sopdesk.studio.checks import specs_of
from sopdesk.studio.structured import read_structured
from sopdesk.studio.workbench import Workbench
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import (
    MOST_TOOLS,
    Listed,
    Server,
    ServerKind,
    document_of,
    load_servers,
    prefix_of,
    tool_name,
)
from sopdesk.validation import validated


@dataclass(frozen=True)
class Servers:
    """Those of some kinds. A server is reached before it is stored, so a wrong address is refused at once."""

    _bench: Workbench
    _kinds: tuple[ServerKind, ...] = ("mcp", "openapi")

    def __post_init__(self) -> None:
        rules.require_admin(self._bench.caller, "manage tool servers or outside agents")

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[Server]:
        with self._bench.database.reading() as connection:
            servers = load_servers(connection).values()
        return page_of([each for each in servers if each.kind in self._kinds], cursor, limit)

    def get(self, name: str) -> Server:
        with self._bench.database.reading() as connection:
            return self._existing(connection, name)

    def update(
        self,
        name: str,
        *,
        enabled: bool | None = None,
        groups: Sequence[str] | None = None,
        read_only: Sequence[str] | None = None,
        offered: Sequence[str] | None = None,
        **address: Any,
    ) -> Server:
        """What is left out stays, also within `headers` and `env`.

        `read_only` lists tools that need no approval, and `offered` those of a REST API that MCP clients get.
        """
        server, given = self._stored(name)
        merged = {
            part: getattr(given.address, part) | address[part] for part in ("headers", "env") if address.get(part)
        }
        changes: dict[str, Any] = {"address": validated(Address, dict(given.address) | address | merged)}
        given = given.model_copy(update=changes | ({} if groups is None else {"groups": [*groups]}))
        is_on = server.enabled if enabled is None else enabled
        tools: Sequence[Listed] = server.tools
        if is_on and (address or not server.enabled):
            given, tools = _reach(self._bench, given)
        if read_only is not None:
            given = given.model_copy(update={"read_only": _own_names(server, tools, "read_only", read_only)})
        if offered and server.kind != "openapi":
            raise InvalidInputError("offered: only a REST API's tools can be offered. MCP clients can reach this one.")
        offered = server.offered if offered is None else _own_names(server, tools, "offered", offered)
        with self._bench.database.writing() as connection:
            self._existing(connection, name)
            stored = store_server(self._bench, connection, given, is_on, tools, offered)
        if not is_on:
            self._bench.registry.gateway.disconnect(name)
        return stored

    def refresh(self, name: str) -> Server:
        """List its tools again. If that fails the old list stays, and `error` says why."""
        server, columns = self.get(name), dict[str, Any](error=None)
        if not server.enabled:
            return server
        try:
            given, tools = _reach(self._bench, self._stored(name)[1])
            columns |= {
                "tools": [each.model_dump() for each in tools],
                "document": given.document,
                "revision": new_id(),
            }
        except SopdeskError as error:
            columns["error"] = str(error)
        with self._bench.database.writing() as connection:
            unchanged = (tool_servers.c.name == name) & (tool_servers.c.revision == server.revision)
            connection.execute(tool_servers.update().where(unchanged).values(columns))
            return self._existing(connection, name)

    def delete(self, name: str) -> None:
        with self._bench.database.writing() as connection:
            self._existing(connection, name)
            users = [
                agent.name for agent in agents.load(connection).values() for spec in specs_of(agent) if uses(spec, name)
            ]
            if users:
                names = ", ".join(dict.fromkeys(users))
                raise ConflictError(f"'{name}' is used by: {names}. Take it out there and publish, or disable it.")
            connection.execute(tool_servers.delete().where(tool_servers.c.name == name))
            references.cut(connection, "server", name)
            audit.record(connection, self._bench.caller, "tool_server.delete", name)
        self._bench.registry.gateway.disconnect(name)

    def _stored(self, name: str) -> tuple[Server, BundledServer]:
        with self._bench.database.reading() as connection:
            server, document = self._existing(connection, name), document_of(connection, name)
        kept = server.model_dump(include={"name", "kind", "groups", "read_only"})
        return server, BundledServer(**kept, address=server.whole_address(self._bench.vault), document=document)

    def _existing(self, connection: sa.Connection, name: str) -> Server:
        if (server := load_servers(connection).get(name)) is None or server.kind not in self._kinds:
            what, command = ("outside agent", "peer") if "a2a" in self._kinds else ("tool server", "tool")
            raise NotFoundError(f"There is no {what} named {name[:80]!r}. See: sopdesk {command} list")
        return server


def add_servers(bench: Workbench, servers: Sequence[BundledServer], replace: bool) -> Page[Server]:
    def require_free(connection: sa.Connection) -> None:
        present = {prefix_of(name): server for name, server in load_servers(connection).items()}
        for new in servers:
            if old := present.get(prefix_of(checked_name("server", new.name))):
                what = "an outside agent" if old.kind == "a2a" else "a tool server"
                is_alike = old.name == new.name and (old.kind == "a2a") == (new.kind == "a2a")
                if not (replace and is_alike):
                    advice = "Choose another, or replace it." if is_alike else "Choose another name."
                    raise ConflictError(f"There is {what} named '{new.name}' already. {advice}")

    with bench.database.reading() as connection:
        require_free(connection)
    reached = [_reach(bench, each) for each in servers]
    with bench.database.writing() as connection:
        require_free(connection)
        present = load_servers(connection)
        for number, (given, tools) in enumerate(reached):
            if given.name in present and not given.groups:  # widening is always explicit
                reached[number] = given.model_copy(update={"groups": present[given.name].groups}), tools
        return Page(items=[store_server(bench, connection, given, True, tools) for given, tools in reached])


def _reach(bench: Workbench, given: BundledServer) -> tuple[BundledServer, Sequence[Listed]]:
    gateway = bench.registry.gateway
    if blanks := ", ".join(given.address.blanks()):
        raise InvalidInputError(f"'{given.name}' was exported without its secrets. Give them again: {blanks}.")
    try:
        if given.kind == "mcp":
            tools = gateway.list_mcp_tools(given.name, given.address)
        elif given.kind == "a2a":
            from sopdesk.tools.remote.cards import fetch_card

            card = gateway.submit(fetch_card(given.address.resolved(bench.vault))).result()
            given = given.model_copy(update={"document": card})
            tools = tools_of_card(given)
        else:
            from sopdesk.tools.remote.openapi import Api, download

            if given.address.document_url:
                fetched = gateway.submit(download(given.address.resolved(bench.vault))).result()
                given = given.model_copy(update={"document": read_structured(fetched, "document")})
            tools = Api(given.document or {}).tools()
    except ToolError as error:
        raise InvalidInputError(str(error)) from error
    if len(tools) > MOST_TOOLS:
        raise InvalidInputError(f"'{given.name}' has {len(tools):,} tools; the limit is {MOST_TOOLS:,}.")
    return given, tools


def tools_of_card(given: BundledServer) -> list[Listed]:
    from sopdesk.tools.remote.cards import as_tool, interface_of, read_card

    card = read_card(given.document or {})
    interface_of(card, given.address.binding)
    return [as_tool(card)]


def _own_names(server: Server, tools: Sequence[Listed], field: str, given: Sequence[str]) -> list[str]:
    own = {alias: each.name for each in tools for alias in (each.name, tool_name(server.name, each.name))}
    if unknown := [each for each in given if each not in own and each not in getattr(server, field)]:
        raise InvalidInputError(f"{field}: '{server.name}' has no tool {unknown[0][:80]!r}.")
    return sorted({own.get(each, each) for each in given})


def store_server(
    bench: Workbench,
    connection: sa.Connection,
    given: BundledServer,
    enabled: bool,
    tools: Sequence[Listed],
    offered: Sequence[str] = (),
) -> Server:
    if given.kind == "openapi" and not (given.document and given.address.url):
        raise InvalidInputError(f"The API {given.name[:80]!r} needs a url and a document.")
    if given.kind == "a2a" and not (given.address.url and (given.address.document_url or given.address.nacos)):
        raise InvalidInputError(f"The outside agent {given.name[:80]!r} needs a url, and a document_url or nacos.")
    for other in load_servers(connection).values():
        if given.address.port and other.address.port == given.address.port and other.name != given.name:
            raise InvalidInputError(f"port: the server '{other.name}' has {other.address.port} already.")
    shown, groups = given.address.without_secrets(), checked_groups(given.groups)
    row = {
        **given.model_dump(include={"kind", "read_only", "document"}),
        "name": checked_name("tool server", given.name),
        "address": shown.model_dump(exclude_defaults=True),
        "sealed": None if shown == given.address else bench.vault.seal(given.address.model_dump_json()),
        "enabled": enabled,
        "groups": groups,
        "tools": [each.model_dump() for each in tools],
        "offered": [*offered],
        "revision": new_id(),
    }
    connection.execute(tool_servers.delete().where(tool_servers.c.name == given.name))
    connection.execute(tool_servers.insert(), row)
    details = {name: row[name] for name in ("enabled", "groups", "read_only", "offered")}
    audit.record(connection, bench.caller, "tool_server.set", given.name, **details, at=shown.url or shown.command)
    return load_servers(connection)[given.name]
