"""Runs one turn's calls, each inside its guards."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sopdesk.answering.answers import PendingApproval, Step, ToolResult
from sopdesk.tools.base import Handover, Tool
from sopdesk.tools.calls import Call
from sopdesk.tools.context import ToolContext
from sopdesk.tools.fitting import fitted
from sopdesk.tools.guards import contained, once, queued, structured, timed
from sopdesk.tools.ledger import Ledger

DENIED = "The user denied this call, so it was not made. Do not try it again."
_OUT_OF_TIME = "The run's time was up, so this call was not made."
_REPEATS = {
    "is_retry": "A question that broke off had made this call of {}. Approving it will not make it again.",
    "is_repeat": "You made this same call of {} within the last day. Approving it makes it again.",
    "may_be_repeat": "A question that broke off had already called {}. Approving this may do the same thing twice.",
}


class Executor:
    def __init__(self, tools: Sequence[Tool], context: ToolContext, ledger: Ledger, timeout: float) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.waiting_below: list[PendingApproval] = []
        self._context, self._ledger, self._timeout = context, ledger, timeout

    async def undecided(self, calls: Sequence[Call]) -> list[PendingApproval]:
        gated = {self._key(call): call for call in calls if self._needs_approval(call)}
        decisions = await asyncio.to_thread(self._ledger.decisions) if gated else {}
        waiting = {key: call for key, call in gated.items() if key not in decisions}
        self._context.warnings[:] = [each for each in self._context.warnings if each.code not in _REPEATS]
        for call in waiting.values():
            if repeat := await asyncio.to_thread(self._ledger.repeats, call.name, call.arguments):
                self._context.warn(repeat, _REPEATS[repeat].format(call.name))
        return [PendingApproval(id=key, tool=call.name, arguments=call.arguments) for key, call in waiting.items()]

    async def run(self, calls: Sequence[Call], seconds_left: Callable[[], float], tokens_each: int) -> list[Step]:
        """Read-only calls run together. One with side effects, or a collaborator, runs alone in its place in the order.

        If a collaborator waits for an approval, the steps end before it, and `waiting_below` says what for.
        """
        steps: list[Step] = []
        together: list[Call] = []
        for call in calls:
            if self._has_side_effects(call) or self._hands_over(call):
                steps += await self._together(together, seconds_left)
                steps.append(await self._step(await self._as_decided(call), seconds_left))
                together = []
                if self.waiting_below:
                    steps.pop()
                    break
            else:
                together.append(call)
        steps += await self._together(together, seconds_left)
        return [step.model_copy(update={"result": fitted(step.result, tokens_each)}) for step in steps]

    async def _together(self, calls: Sequence[Call], seconds_left: Callable[[], float]) -> list[Step]:
        tasks = [asyncio.create_task(self._step(call, seconds_left)) for call in calls]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _step(self, call: Call, seconds_left: Callable[[], float]) -> Step:
        started, below = time.monotonic(), dict[str, Any]()
        if call.fault or (seconds_left() <= 0 and not self._hands_over(call)):
            result = ToolResult(success=False, error=call.fault or _OUT_OF_TIME)
        elif self._hands_over(call):  # it keeps to the deadline itself, and so can still sum up
            handover: Handover = await self.tools[call.name].call(call.arguments, self._context)
            result, self.waiting_below = handover.result, handover.pending
            below = {"agent": handover.agent, "agent_version": handover.agent_version, "steps": handover.steps}
        else:
            tool = self.tools[call.name]
            runner = queued(timed(structured(tool), min(self._timeout, seconds_left())), tool)
            runner = contained(once(runner, tool, self._ledger) if tool.has_side_effects else runner, tool)
            result = await runner(call.arguments, self._context)
        milliseconds = round((time.monotonic() - started) * 1000)
        return Step(tool=call.name, arguments=call.arguments, result=result, duration_ms=milliseconds, **below)

    async def _as_decided(self, call: Call) -> Call:
        if self._needs_approval(call) and not (await asyncio.to_thread(self._ledger.decisions)).get(self._key(call)):
            return replace(call, fault=DENIED)
        return call

    def _has_side_effects(self, call: Call) -> bool:
        return not call.fault and self.tools[call.name].has_side_effects

    def _hands_over(self, call: Call) -> bool:
        return not call.fault and self.tools[call.name].hands_over

    def _needs_approval(self, call: Call) -> bool:
        return self._has_side_effects(call) and self.tools[call.name].needs_approval

    def _key(self, call: Call) -> str:
        return self._ledger.key(call.name, call.arguments)
