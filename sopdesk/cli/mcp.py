"""`sopdesk mcp`."""

import os
from typing import TYPE_CHECKING

from sopdesk.cli.options import open_desk
from sopdesk.errors import ConfigurationError

if TYPE_CHECKING:
    from sopdesk.desk import Desk

_KEY = "SOPDESK_MCP_KEY"


def mcp() -> None:
    """Be an MCP server over stdio, as the user of SOPDESK_MCP_KEY, or else as an admin."""
    import asyncio

    from dotenv import dotenv_values

    from sopdesk.api.protocols.mcp_server import serve_stdio

    with open_desk() as desk:
        key = desk.settings.mcp_key
        # An empty setting counts as unset, and a template that was never filled in must not make an admin.
        if key is None and (_KEY in os.environ or _KEY in dotenv_values(".env", encoding="utf-8-sig")):
            raise ConfigurationError(f"{_KEY} is empty. Give it a key, or remove it to act as an admin.")

        def admit() -> "Desk":
            """For each request, so that a revoked key stops working."""
            theirs = desk if key is None else desk.with_key(key.get_secret_value())
            theirs.spend("requests")
            return theirs

        admit()
        asyncio.run(serve_stdio(admit, desk.settings.site))
