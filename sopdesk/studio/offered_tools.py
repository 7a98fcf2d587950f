"""The tools that a user may call directly, as an MCP client does."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sopdesk.access import audit
from sopdesk.answering.answers import Step
from sopdesk.studio.tools import call_alone
from sopdesk.studio.workbench import Workbench
from sopdesk.tools.base import Tool
from sopdesk.tools.builtin.calculator import CALCULATOR
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.context import ToolContext
from sopdesk.tools.remote.servers import load_servers, tool_name


@dataclass(frozen=True)
class OfferedTools:
    _bench: Workbench

    def by_name(self) -> dict[str, Tool]:
        with self._bench.database.reading() as connection:
            offers, servers = self._bench.registry.offers(connection), load_servers(connection).values()
        names = [SEARCH_DOCS, CALCULATOR.name, *(tool_name(s.name, own) for s in servers for own in s.offered)]
        chosen = {name: offers[name] for name in names if name in offers}
        return {
            name: each.make() for name, each in chosen.items() if each.is_for(self._bench.caller) and not each.missing
        }

    async def call(self, tool: Tool, arguments: Mapping[str, Any] | None) -> Step:
        """The user's own client made the call, so sopdesk asks for no approval. The audit log notes a side effect."""
        settings = self._bench.settings
        if tool.has_side_effects:
            await asyncio.to_thread(self._note, tool)
        return await call_alone(
            tool, arguments, ToolContext(self._bench.caller, settings.today()), settings.tool_timeout
        )

    def _note(self, tool: Tool) -> None:
        with self._bench.database.writing() as connection:
            audit.record(connection, self._bench.caller, "tool.call", tool.name)
