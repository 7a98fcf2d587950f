"""The loop: the answerer takes a turn, its tool calls run, and so on until it answers or meets a limit."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai.messages import ModelRequest, ToolCallPart, ToolReturnPart, UserPromptPart

from sopdesk.agent import grounding, limits, prompt
from sopdesk.agent.checks.check import faults_in
from sopdesk.agent.context import RunContext
from sopdesk.agent.history import open_history
from sopdesk.agent.settling import settle
from sopdesk.agent.state import Phase
from sopdesk.agent.turns import take_turn
from sopdesk.answering.answers import PendingApproval, Step
from sopdesk.llm.faults import ModelFaultError
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.calls import Call, read_call
from sopdesk.tools.executor import Executor
from sopdesk.tools.fitting import fitted
from sopdesk.tools.ledger import Ledger


class Loop:
    """ask_model -> run_tools -> ask_model -> ... -> done. `run_tools` may pause at `waiting`, to start again later."""

    def __init__(self, context: RunContext) -> None:
        self._context, self._state, self._limits = context, context.state, context.agent.limits
        ledger = Ledger(context.services.database, context.run_id, context.services.caller.name)
        self._executor = Executor(context.tools, context.for_tools(), ledger, self._limits.tool_timeout)
        self._pending: list[PendingApproval] = []

    async def run(self) -> list[PendingApproval]:
        """Returns the approvals that it waits for, if any."""
        state = self._state
        try:
            if state.phase == "waiting":
                state.phase = "run_tools"
            else:
                await self._pose_question()
            while state.phase not in ("waiting", "done"):
                state.phase = await (self._run_tools() if state.phase == "run_tools" else self._ask_model())
        finally:
            state.seconds = self._context.seconds
        return self._pending

    async def _pose_question(self) -> None:
        if self._context.agent.retrieve_first and self._is_unsourced():
            await self._search_for_it()
        else:
            self._tell(self._state.question)

    async def _search_for_it(self) -> Phase:
        state = self._state
        state.was_searched_for = True
        self._context.withdraw()
        steps = await self._execute([read_call(self._executor.tools, SEARCH_DOCS, {"query": state.question})])
        if not (state.rounds or state.has_mended):  # a weak model would repeat what it made up. Nothing later is signed
            del state.history[state.question_at :]
        self._tell(prompt.with_findings(self._context.agent, state.question, [step.result for step in steps]))
        return "ask_model"

    async def _ask_model(self) -> Phase:
        state = self._state
        state.stop_reason = state.stop_reason or limits.run_limit(self._limits, state, self._context.seconds)
        if state.stop_reason:
            return await self._last_turn()
        try:
            async with asyncio.timeout(self._context.seconds_left()):
                response = await take_turn(self._context, may_call=True)
        except TimeoutError:
            state.stop_reason = "max_run_seconds"
            return "ask_model"
        except ModelFaultError as fault:
            return self._after(fault)
        state.append(response)
        if response.finish_reason == "length":  # its calls may be cut short too, so none of them runs
            state.stop_reason = "max_output_tokens"
        elif response.tool_calls:
            self._context.withdraw()  # it was only thinking aloud
            return "run_tools"
        elif self._is_unsourced():
            return await self._search_for_it()
        return await self._check()

    async def _run_tools(self) -> Phase:
        state = self._state
        parts = [part for part in state.history[-1].parts if isinstance(part, ToolCallPart)]
        earlier = state.steps[: len(state.steps) - len(state.steps_before_it)]
        calls = [Call(step.tool, step.arguments) for step in earlier]
        for part in parts:
            call = read_call(self._executor.tools, part.tool_name, part.args)
            if not call.fault and (reason := limits.call_limit(self._limits, call, calls)):
                state.stop_reason = state.stop_reason or reason
                call = replace(call, fault=f"The limit {reason} was reached, so this call was not made.")
            calls.append(call)
        calls = calls[len(earlier) :]
        self._pending = await self._executor.undecided(calls)
        if self._pending:
            return "waiting"
        steps = [*state.steps_before_it, *await self._execute(calls[len(state.steps_before_it) :])]
        self._pending = self._executor.waiting_below
        state.steps_before_it = steps if self._pending else []
        if self._pending:
            return "waiting"
        state.append(ModelRequest([self._returned(part, step) for part, step in zip(parts, steps, strict=True)]))
        state.rounds += 1
        return "ask_model"

    async def _last_turn(self) -> Phase:
        self._tell(prompt.LAST_TURN)
        try:
            async with asyncio.timeout(self._context.seconds_left() + limits.last_turn_seconds(self._limits)):
                response = await take_turn(self._context, may_call=False)
            has_answered = not response.tool_calls  # some servers ignore the order to call nothing
        except (TimeoutError, ModelFaultError):
            has_answered = False
        if not has_answered:
            self._context.withdraw()
        return await self._check()

    def _is_unsourced(self) -> bool:
        context = self._context
        has_looked = context.draft.is_copied or self._state.was_searched_for or grounding.has_looked(context)
        return not has_looked and SEARCH_DOCS in self._executor.tools and grounding.needs_source(context)

    async def _check(self) -> Phase:
        context, state, faults = self._context, self._state, []
        if context.draft.is_copied:
            return "done"
        if context.draft.text.strip():
            rules = grounding.needs_source(context), prompt.own_instructions(context.agent)
            async with context.services.ticket.turn():
                faults = await asyncio.to_thread(faults_in, context.draft, state, context.services.encoders, *rules)
        if not faults or state.has_mended or state.stop_reason:
            await settle(context, faults)
            return "done"
        state.has_mended = True
        context.withdraw()
        self._tell(prompt.mend(context.agent, state.question, [fault.message for fault in faults]))
        return "ask_model"

    def _after(self, fault: ModelFaultError) -> Phase:
        state = self._state
        if fault.kind == "refusal":
            state.stop_reason = "refusal"
            return "done"
        if fault.kind != "context_full":
            raise fault
        # A signed history cannot be edited, so the last turn gets a new one, of half the size at most.
        room = min(state.history_tokens, self._limits.context_tokens) // 2
        results = [step.result for step in state.steps if step.result.success]
        open_history(state, self._context.agent)
        shortened = [fitted(each, room // len(results)) for each in results]
        self._tell(prompt.with_findings(self._context.agent, state.question, shortened))
        state.stop_reason = "context_full"
        return "ask_model"

    async def _execute(self, calls: Sequence[Call]) -> list[Step]:
        tokens_each = limits.result_tokens(self._limits, self._state, len(calls))
        steps = await self._executor.run(calls, self._context.seconds_left, tokens_each)
        for step in steps:
            self._state.steps.append(step)
            self._context.emit(step)
        return steps

    def _returned(self, call: ToolCallPart, step: Step) -> ToolReturnPart:
        is_flagged = not step.result.success and self._context.answerer.flags_errors
        content = prompt.as_data(step.result)
        return ToolReturnPart(call.tool_name, content, call.tool_call_id, outcome="failed" if is_flagged else "success")

    def _tell(self, text: str) -> None:
        self._state.append(ModelRequest([UserPromptPart(text)]))
