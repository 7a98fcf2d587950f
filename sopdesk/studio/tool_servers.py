"""Adding MCP servers and REST APIs. For admins."""

import json
from collections.abc import Sequence
from typing import Any

from sopdesk.errors import InvalidInputError
from sopdesk.store.paging import Page
from sopdesk.studio.bundles import BundledServer
from sopdesk.studio.servers import Servers, add_servers
from sopdesk.studio.structured import read_structured
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import Server
from sopdesk.validation import validated

_TRANSPORTS = {"sse": "sse", "http": "http", "streamable-http": "http", "streamableHttp": "http"}


class ToolServers(Servers):
    def add_mcp(self, name: str, *, groups: Sequence[str] = (), replace: bool = False, **address: Any) -> Server:
        """By `url`, with `headers` and `transport`; or by `command`, with `args`, `env` and `port`."""
        given = BundledServer(name=name, kind="mcp", address=validated(Address, address), groups=[*groups])
        return add_servers(self._bench, [given], replace).items[0]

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
        return add_servers(self._bench, servers, replace)

    def add_openapi(
        self, name: str, *, document: Any = None, groups: Sequence[str] = (), replace: bool = False, **address: Any
    ) -> Server:
        """`url` is the API's base, and `headers` sign in to it. Give the `document`, or a `document_url`."""
        where = validated(Address, address)
        if not where.url or (document is None) == (where.document_url is None):
            raise InvalidInputError("An API needs its base url, and either a document or a document_url.")
        parsed = None if document is None else read_structured(document, "document")
        given = BundledServer(name=name, kind="openapi", address=where, groups=[*groups], document=parsed)
        return add_servers(self._bench, [given], replace).items[0]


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
