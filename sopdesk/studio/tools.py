"""Listing the tools, and trying one alone."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from pydantic import BaseModel

from sopdesk.access import audit, rules
from sopdesk.answering.answers import Step, ToolResult
from sopdesk.checkup import Check
from sopdesk.errors import ConflictError, NotFoundError
from sopdesk.store.database import new_id
from sopdesk.store.paging import DEFAULT_LIMIT, Page, every_item, page_of
from sopdesk.studio.servers import Servers
from sopdesk.studio.workbench import Workbench
from sopdesk.threads import run_sync
from sopdesk.tools.base import Kind, Offer, Tool
from sopdesk.tools.calls import read_call
from sopdesk.tools.context import ToolContext
from sopdesk.tools.guards import contained, queued, structured, timed
from sopdesk.tools.remote.servers import ServerKind, load_servers
from sopdesk.user_files.attachments import for_question
from sopdesk.validation import validated


class ToolInfo(BaseModel, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]
    settings: dict[str, Any]  # a JSON Schema of what an agent may set
    has_side_effects: bool
    missing: list[str]  # while it is not empty, the tool cannot be chosen


class ToolGroup(BaseModel, frozen=True):
    name: str
    kind: Kind
    tools: list[ToolInfo] = []
    problem: str | None = None  # shown to admins alone


@dataclass(frozen=True)
class Tools:
    _bench: Workbench

    def __post_init__(self) -> None:
        rules.require_editor(self._bench.caller, "list or try tools")

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[ToolGroup]:
        registry, caller = self._bench.registry, self._bench.caller
        with self._bench.database.reading() as connection:
            offers, servers = registry.offers(connection), load_servers(connection)
        groups: dict[tuple[Kind, str], ToolGroup] = {}
        for offer in (each for each in offers.values() if each.is_for(caller) and each.kind != "a2a"):
            group = groups.setdefault((offer.kind, offer.group), ToolGroup(name=offer.group, kind=offer.kind))
            group.tools.append(_info(offer))
        if caller.is_admin:
            problems: dict[tuple[Kind, str], str | None] = {
                ("python", name): fault for name, fault in registry.faults.items()
            }
            for server in (each for each in servers.values() if each.kind != "a2a"):
                problems[server.kind, server.name] = server.error if server.enabled else "It is not enabled."
            for (kind, name), problem in problems.items():
                group = groups.get((kind, name), ToolGroup(name=name, kind=kind))
                groups[kind, name] = group.model_copy(update={"problem": problem})
        return page_of([*groups.values()], cursor, limit)

    def refresh(self) -> Page[ToolGroup]:
        """Look for Python tools again, and ask each server for its list."""
        servers = Servers(self._bench)
        self._bench.registry.discover()
        for server in every_item(lambda cursor: servers.list(cursor=cursor)):
            servers.refresh(server.name)
        return self.list()

    def register(self, function: object) -> str:
        """Offer a function marked with `@tool` in this process. Returns its name."""
        rules.require_admin(self._bench.caller, "add a tool")
        return self._bench.registry.register(function)

    def test(self, name: str, arguments: Mapping[str, Any] | None = None, **options: Any) -> Step:
        """Call it for real, with your own rights and without asking for approval."""
        return run_sync(self.atest(name, arguments, **options))

    async def atest(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        attachments: Sequence[str] = (),
    ) -> Step:
        tool, context = await asyncio.to_thread(self._prepare, name, settings or {}, attachments)
        return await call_alone(tool, arguments, context, self._bench.settings.tool_timeout)

    def _prepare(self, name: str, settings: Mapping[str, Any], attachments: Sequence[str]) -> tuple[Tool, ToolContext]:
        caller = self._bench.caller
        with self._bench.database.reading() as connection:
            offer = self._bench.registry.offers(connection).get(name)
            attached = for_question(connection, caller, None, attachments)
        if offer is None or offer.kind == "a2a" or not offer.is_for(caller):
            raise NotFoundError(f"There is no tool named {name[:80]!r}. See: sopdesk tool list")
        if offer.missing:
            raise ConflictError(f"{name} cannot be used yet. It needs: {', '.join(offer.missing)}.")
        tool = offer.build(validated(offer.settings, settings, "settings"))
        if tool.has_side_effects:
            with self._bench.database.writing() as connection:
                audit.record(connection, caller, "tool.test", name)
        return tool, ToolContext(caller, self._bench.settings.today(), attachments=attached)


async def call_alone(tool: Tool, arguments: Mapping[str, Any] | None, context: ToolContext, seconds: float) -> Step:
    call, started = read_call({tool.name: tool}, tool.name, arguments), time.monotonic()
    if call.fault:
        result = ToolResult(success=False, error=call.fault)
    else:
        runner = contained(queued(timed(structured(tool), seconds), tool), tool)
        result = await runner(call.arguments, replace(context, idempotency_key=new_id()))
    return Step(
        tool=tool.name, arguments=call.arguments, result=result, duration_ms=round((time.monotonic() - started) * 1000)
    )


def check_tools(bench: Workbench) -> list[Check]:
    """For the doctor: each server that is on, and each group of Python tools that did not load."""
    bench.registry.discover()
    checks = [Check(name=f"tools {name}", ok=False, message=fault) for name, fault in bench.registry.faults.items()]
    servers = Servers(bench, get_args(ServerKind))
    for server in (servers.refresh(each.name) for each in servers.list(limit=1000).items if each.enabled):
        is_agent = server.kind == "a2a"
        message = "Its card can be read." if is_agent else f"It has {len(server.tools)} tools."
        if server.error:
            message = f"{server.error} See: sopdesk {'peer' if is_agent else 'tool'} edit --help"
        checks.append(
            Check(name=f"{'peer' if is_agent else 'tools'} {server.name}", ok=not server.error, message=message)
        )
    return checks


def _info(offer: Offer) -> ToolInfo:
    return ToolInfo(**vars(offer.make()), settings=offer.settings.model_json_schema(), missing=[*offer.missing])
