"""Adding, changing and removing MCP servers and REST APIs. For admins."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import checked_groups, checked_name
from sopdesk.agent.tools.outside.address import Address
from sopdesk.agent.tools.outside.servers import (
    MOST_TOOLS,
    Listed,
    Server,
    document_of,
    load_servers,
    prefix_of,
    tool_name,
)
from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError, SopdeskError, ToolError
from sopdesk.store import agents
from sopdesk.store.database import new_id
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.tables import tool_servers
from sopdesk.studio.bundles import BundledServer
from sopdesk.studio.checks import specs_of
from sopdesk.studio.structured import read_structured
from sopdesk.studio.workbench import Workbench
from sopdesk.validation import validated

_TRANSPORTS = {"sse": "sse", "http": "http", "streamable-http": "http", "streamableHttp": "http"}


@dataclass(frozen=True)
class ToolServers:
    """A server is reached before it is stored, so a wrong address is refused at once."""

    _bench: Workbench

    def __post_init__(self) -> None:
        rules.require_admin(self._bench.caller, "manage tool servers")

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[Server]:
        with self._bench.database.reading() as connection:
            return page_of([*load_servers(connection).values()], cursor, limit)

    def get(self, name: str) -> Server:
        with self._bench.database.reading() as connection:
            return _existing(connection, name)

    def add_mcp(self, name: str, *, groups: Sequence[str] = (), replace: bool = False, **address: Any) -> Server:
        """By `url`, with `headers` and `transport`; or by `command`, with `args`, `env` and `port`."""
        given = BundledServer(name=name, kind="mcp", address=validated(Address, address), groups=[*groups])
        return self._add([given], replace).items[0]

    def add_mcp_json(self, config: Any, *, groups: Sequence[str] = (), replace: bool = False) -> Page[Server]:
        """The usual {"mcpServers": {...}}. All are added, or none."""
        listed = read_structured(config, "The list of servers").get("mcpServers")
        if not isinstance(listed, dict) or not 0 < len(listed) <= 100:
            raise InvalidInputError('mcpServers: give 1 to 100 servers, as {"mcpServers": {"NAME": {"command": ...}}}.')
        servers = [
            BundledServer(name=name, kind="mcp", address=_address_in(entry, f"mcpServers.{name}"), groups=[*groups])
            for name, entry in listed.items()
            if not (isinstance(entry, dict) and entry.get("disabled") is True)
        ]
        return self._add(servers, replace)

    def add_openapi(
        self, name: str, *, document: Any = None, groups: Sequence[str] = (), replace: bool = False, **address: Any
    ) -> Server:
        """`url` is the API's base, and `headers` sign in to it. Give the `document`, or a `document_url`."""
        where = validated(Address, address)
        if not where.url or (document is None) == (where.document_url is None):
            raise InvalidInputError("An API needs its base url, and either a document or a document_url.")
        parsed = None if document is None else read_structured(document, "document")
        return self._add(
            [BundledServer(name=name, kind="openapi", address=where, groups=[*groups], document=parsed)], replace
        ).items[0]

    def update(
        self,
        name: str,
        *,
        enabled: bool | None = None,
        groups: Sequence[str] | None = None,
        read_only: Sequence[str] | None = None,
        **address: Any,
    ) -> Server:
        """What is left out stays, also within `headers` and `env`. `read_only` lists tools that need no approval."""
        server, given = self._stored(name)
        merged = {
            part: getattr(given.address, part) | address[part] for part in ("headers", "env") if address.get(part)
        }
        changes: dict[str, Any] = {"address": validated(Address, dict(given.address) | address | merged)}
        given = given.model_copy(update=changes | ({} if groups is None else {"groups": [*groups]}))
        is_on = server.enabled if enabled is None else enabled
        tools: Sequence[Listed] = server.tools
        if is_on and (address or not server.enabled):
            given, tools = self._reach(given)
        if read_only is not None:
            own = {alias: each.name for each in tools for alias in (each.name, tool_name(name, each.name))}
            if unknown := [each for each in read_only if each not in own and each not in given.read_only]:
                raise InvalidInputError(f"read_only: '{name}' has no tool {unknown[0][:80]!r}.")
            given = given.model_copy(update={"read_only": sorted({own.get(each, each) for each in read_only})})
        with self._bench.database.writing() as connection:
            _existing(connection, name)
            stored = store_server(self._bench, connection, given, is_on, tools)
        if not is_on:
            self._bench.shelf.gateway.disconnect(name)
        return stored

    def refresh(self, name: str) -> Server:
        """List its tools again. If that fails the old list stays, and `error` says why."""
        server, columns = self.get(name), dict[str, Any](error=None)
        if not server.enabled:
            return server
        try:
            given, tools = self._reach(self._stored(name)[1])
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
            return _existing(connection, name)

    def delete(self, name: str) -> None:
        with self._bench.database.writing() as connection:
            _existing(connection, name)
            users = [
                agent.name
                for agent in agents.load_all(connection).values()
                for spec in specs_of(agent)
                if any(tool.name.startswith(prefix_of(name)) for tool in spec.tools)
            ]
            if users:
                names = ", ".join(dict.fromkeys(users))
                raise ConflictError(f"Tools of '{name}' are used by: {names}. Take them out there, or disable it.")
            connection.execute(tool_servers.delete().where(tool_servers.c.name == name))
            audit.record(connection, self._bench.caller, "tool_server.delete", name)
        self._bench.shelf.gateway.disconnect(name)

    def _add(self, servers: Sequence[BundledServer], replace: bool) -> Page[Server]:
        def require_free(connection: sa.Connection) -> None:
            present = {prefix_of(name): name for name in load_servers(connection)}
            for name in (checked_name("tool server", each.name) for each in servers):
                if prefix_of(name) in present and not (replace and present[prefix_of(name)] == name):
                    raise ConflictError(
                        f"There is a tool server named '{name}' already. Choose another, or replace it."
                    )

        with self._bench.database.reading() as connection:
            require_free(connection)
        reached = [self._reach(each) for each in servers]
        with self._bench.database.writing() as connection:
            require_free(connection)
            present = load_servers(connection)
            for number, (given, tools) in enumerate(reached):
                if given.name in present and not given.groups:  # widening is always explicit
                    reached[number] = given.model_copy(update={"groups": present[given.name].groups}), tools
            return Page(items=[store_server(self._bench, connection, given, True, tools) for given, tools in reached])

    def _stored(self, name: str) -> tuple[Server, BundledServer]:
        with self._bench.database.reading() as connection:
            server, document = _existing(connection, name), document_of(connection, name)
        kept = server.model_dump(include={"name", "kind", "groups", "read_only"})
        return server, BundledServer(**kept, address=server.whole_address(self._bench.vault), document=document)

    def _reach(self, given: BundledServer) -> tuple[BundledServer, Sequence[Listed]]:
        from sopdesk.agent.tools.outside.openapi import Api, download

        gateway = self._bench.shelf.gateway
        if blanks := ", ".join(given.address.blanks()):
            raise InvalidInputError(f"'{given.name}' was exported without its secrets. Give them again: {blanks}.")
        try:
            if given.kind == "mcp":
                tools = gateway.list_mcp_tools(given.name, given.address)
            else:
                if given.address.document_url:
                    fetched = gateway.submit(download(given.address.resolved(self._bench.vault))).result()
                    given = given.model_copy(update={"document": read_structured(fetched, "document")})
                tools = Api(given.document or {}).tools()
        except ToolError as error:
            raise InvalidInputError(str(error)) from error
        if len(tools) > MOST_TOOLS:
            raise InvalidInputError(f"'{given.name}' has {len(tools):,} tools; the limit is {MOST_TOOLS:,}.")
        return given, tools


def store_server(
    bench: Workbench, connection: sa.Connection, given: BundledServer, enabled: bool, tools: Sequence[Listed]
) -> Server:
    if given.kind == "openapi" and not (given.document and given.address.url):
        raise InvalidInputError(f"The API {given.name[:80]!r} needs a url and a document.")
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
        "revision": new_id(),
    }
    connection.execute(tool_servers.delete().where(tool_servers.c.name == given.name))
    connection.execute(tool_servers.insert(), row)
    details = {name: row[name] for name in ("enabled", "groups", "read_only")} | {"at": shown.url or shown.command}
    audit.record(connection, bench.caller, "tool_server.set", given.name, **details)
    return load_servers(connection)[given.name]


def _existing(connection: sa.Connection, name: str) -> Server:
    if (server := load_servers(connection).get(name)) is None:
        raise NotFoundError(f"There is no tool server named {name[:80]!r}. See: sopdesk tool list")
    return server


def _address_in(entry: Any, field: str) -> Address:
    """Other programs add keys of their own, which are passed over."""
    if isinstance(entry, dict):
        transport = _TRANSPORTS.get(str(entry.get("type") or entry.get("transport")))
        entry = {name: entry[name] for name in ("url", "headers", "command", "args", "env", "port") if entry.get(name)}
        entry["transport"] = transport
        if isinstance(entry.get("env"), dict):
            entry["env"] = {
                name: value if isinstance(value, str) else json.dumps(value) for name, value in entry["env"].items()
            }
    return validated(Address, entry, field)
