"""Wrappers around a tool's call. Each does one thing, and all but the first keep the shape `Runner`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from sopdesk import errors
from sopdesk.answering.answers import ToolResult
from sopdesk.retrieval.results import Notice
from sopdesk.tools.base import Tool
from sopdesk.tools.context import ToolContext
from sopdesk.tools.ledger import Ledger

Runner = Callable[[dict[str, Any], ToolContext], Awaitable[ToolResult]]

log = logging.getLogger("sopdesk.runs")

# No model can mend these, and an admin must hear of them, so they end the run.
_SET_UP_FAULTS = (
    errors.BusyError,
    errors.ConfigurationError,
    errors.EmbedderMismatchError,
    errors.EncoderUnavailableError,
    errors.StorageError,
)


def structured(tool: Tool) -> Runner:
    """What the tool returns, and the failures that it explains, become results."""

    async def run(arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        try:
            data = from_json(to_json(await tool.call(arguments, context), inf_nan_mode="strings", fallback=str))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            if tool.has_side_effects:  # it may be the reply that is wrong, after the deed
                raise
            return ToolResult(success=False, error=f"Wrong arguments. {faults}")
        except _SET_UP_FAULTS:
            raise
        except errors.SopdeskError as error:
            if isinstance(error, errors.ToolError):
                context.warn(**dict(failure_of(tool.name)))
            return ToolResult(success=False, error=str(error) or "The tool failed.")
        is_empty = data in (None, [], {}) or (isinstance(data, str) and not data.strip())
        return ToolResult(success=True, data={"note": "The tool returned nothing."} if is_empty else data)

    return run


def timed(inner: Runner, seconds: float) -> Runner:
    async def run(arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        async with asyncio.timeout(seconds):
            return await inner(arguments, context)

    return run


def queued(inner: Runner, tool: Tool) -> Runner:
    """Outside `timed`, so that waiting does not count against the tool's time."""

    async def run(arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        async with (context.ticket or tool.line.ticket()).turn() if tool.line else nullcontext():
            return await inner(arguments, context)

    return run


def once(inner: Runner, tool: Tool, ledger: Ledger) -> Runner:
    """A repeat gets the first result. If the first left none, the outcome stays unknown."""

    async def run(arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        key = ledger.key(tool.name, arguments)
        claim = await asyncio.to_thread(ledger.claim, tool.name, arguments, tool.needs_approval)
        if claim == "done_earlier":
            context.warn(
                "not_repeated", f"An earlier question had made this call of {tool.name}, so it was not repeated."
            )
        if claim != "run":
            return await asyncio.to_thread(ledger.result_of, key) or _unknown(tool, context)
        result = await inner(arguments, replace(context, idempotency_key=key))
        await asyncio.to_thread(ledger.record, key, result)
        return result

    return run


def contained(inner: Runner, tool: Tool) -> Runner:
    """Time-outs and unforeseen exceptions become results. Their text may hold secrets, so only the kind is told."""

    async def run(arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        try:
            return await inner(arguments, context)
        except _SET_UP_FAULTS:
            raise
        except Exception as error:
            log.warning("tool_failed", exc_info=error, extra={"fields": {"tool": tool.name}})
            if tool.has_side_effects:
                return _unknown(tool, context)
            context.warn(**dict(failure_of(tool.name)))
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"failed ({f'HTTP {status}' if status else type(error).__name__})"
            return ToolResult(
                success=False, error=f"The tool {'timed out' if isinstance(error, TimeoutError) else cause}."
            )

    return run


def failure_of(tool: str) -> Notice:
    return Notice(code="tool_failed", message=f"The tool {tool} failed.")


def unknown_outcome(tool: str) -> str:
    return f"The outcome of {tool} is unknown: it may or may not have taken effect. It will not be tried again."


def _unknown(tool: Tool, context: ToolContext) -> ToolResult:
    context.warn("outcome_unknown", unknown_outcome(tool.name))
    return ToolResult(success=False, error=unknown_outcome(tool.name))
