"""`sopdesk mcp`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.options import open_desk

if TYPE_CHECKING:
    from sopdesk.desk import Desk


def mcp(
    key: Annotated[
        str | None, typer.Option(envvar="SOPDESK_MCP_KEY", help="Act as this key's user. Default: as an admin.")
    ] = None,
) -> None:
    """Be an MCP server over stdio."""
    import asyncio

    from sopdesk.api.mcp_server import serve_stdio

    with open_desk() as desk:

        def admit() -> "Desk":
            """For each request, so that a revoked key stops working."""
            theirs = desk if key is None else desk.with_key(key)
            theirs.spend("requests")
            return theirs

        admit()
        asyncio.run(serve_stdio(admit, desk.settings.site))
