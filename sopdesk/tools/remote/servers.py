"""The stored servers, and the names that their tools get."""

import hashlib
import re
from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from sopdesk.access.credentials import Vault
from sopdesk.errors import ToolError
from sopdesk.store.tables import tool_servers
from sopdesk.tools.base import COLLABORATOR_PREFIX
from sopdesk.tools.remote.address import Address

ServerKind = Literal["mcp", "openapi", "a2a"]

MOST_TOOLS = 1000


class UnreachableError(ToolError):
    def __init__(self, detail: str, what: str = "the tool's server") -> None:
        super().__init__(f"Nothing was done: {what} cannot be reached.")
        self.detail = detail  # for admins alone


class Listed(BaseModel, frozen=True):
    """A tool as its server describes it."""

    name: str
    description: str
    parameters: dict[str, Any]
    is_get: bool = False


class Server(BaseModel, frozen=True):
    name: str
    kind: ServerKind
    address: Address  # without its secrets
    sealed: str | None = Field(None, exclude=True)  # the whole address, encrypted, if it has any
    enabled: bool
    groups: list[str]  # if any, only these and admins may use its tools
    read_only: list[str]  # by their own names
    offered: list[str] = []  # to MCP clients
    tools: list[Listed]
    error: str | None  # of the last refresh or call
    revision: str = Field("", exclude=True)  # changes with the address or the document
    created_at: datetime

    def whole_address(self, vault: Vault) -> Address:
        if self.sealed is None:
            return self.address
        return Address.model_validate_json(
            vault.unseal(self.sealed, f"tool server '{self.name}'", "sopdesk tool add --replace")
        )


def load_servers(connection: sa.Connection, names: Collection[str] | None = None) -> dict[str, Server]:
    query = sa.select(*(column for column in tool_servers.c if column.name != "document")).order_by(tool_servers.c.name)
    query = query if names is None else query.where(tool_servers.c.name.in_(names))
    return {row["name"]: Server(**row) for row in connection.execute(query).mappings()}


def note_error(connection: sa.Connection, server: Server, error: str | None) -> None:
    """Unless an admin has given it another address meanwhile."""
    unchanged = (tool_servers.c.name == server.name) & (tool_servers.c.revision == server.revision)
    connection.execute(tool_servers.update().where(unchanged).values(error=error))


def switches(connection: sa.Connection) -> dict[str, bool]:
    """Whether each server is enabled."""
    return {row.name: row.enabled for row in connection.execute(sa.select(*tool_servers.c["name", "enabled"]))}


def document_of(connection: sa.Connection, name: str) -> dict[str, Any] | None:
    query = sa.select(tool_servers.c.document).where(tool_servers.c.name == name)
    return connection.execute(query).scalar_one_or_none()


def prefix_of(server: str) -> str:
    return f"{_safe(server, 20, r'[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*')}__"


def tool_name(server: str, own_name: str) -> str:
    """The same wherever it is worked out, so an agent can be imported before its server is reached."""
    return prefix_of(server) + _safe(own_name, 64 - len(prefix_of(server)), r"[A-Za-z0-9_-]+")


def collaborator_name(server: str) -> str:
    """The tool through which an outside agent is asked."""
    return f"{COLLABORATOR_PREFIX}{prefix_of(server)}a2a"


def is_outside_collaborator(tool: str) -> bool:
    return tool.startswith(COLLABORATOR_PREFIX) and tool.endswith("__a2a")


def _safe(name: str, longest: int, allowed: str) -> str:
    """A name that had to be changed gets a hash of the original, so that two never become one."""
    if len(name) <= longest and re.fullmatch(allowed, name):
        return name
    readable = re.sub(r"[^A-Za-z0-9]+", "_", name)[: longest - 9].strip("_") or "x"
    return f"{readable}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def usable_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Providers refuse a whole request if one tool's schema is not a plain object at its root."""
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    plain = {name: value for name, value in schema.items() if name not in ("oneOf", "anyOf", "allOf")}
    plain = {"properties": {}, **plain, "type": "object"}
    try:
        validator_for(plain, Draft202012Validator).check_schema(plain)
    except (SchemaError, TypeError, AttributeError):  # the server still checks its arguments
        given = schema.get("properties")
        return {"type": "object", "properties": {name: {} for name in given} if isinstance(given, dict) else {}}
    return plain
