"""One run, or the part of it between two approvals. However it ends, it is stored, counted and logged."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from sopdesk.agent.context import RunContext
from sopdesk.agent.origins import origins_of
from sopdesk.agent.outcome import answer_of, broken_off, for_asker
from sopdesk.agent.referring import bases_by_fit, nearest_passage
from sopdesk.agent.run import run_agent
from sopdesk.answering.answers import UNSURE, Answer, Event, Started, every_step
from sopdesk.answering.phrases import phrases_for
from sopdesk.errors import ModelError, StorageError
from sopdesk.retrieval.results import ELSEWHERE
from sopdesk.runs.monitoring import Observed, observe
from sopdesk.runs.retrying import attempt_of
from sopdesk.store import runs
from sopdesk.threads import promptly

_tasks: set[asyncio.Task[Answer]] = set()  # asyncio would not keep a cancelled run alive until it is stored
_stoppers: dict[str, Callable[[], object]] = {}  # by run id; any thread may call one


def stop_if_here(run_id: str) -> None:
    """A run in another process learns of it with its next heartbeat."""
    if stop := _stoppers.get(run_id):
        stop()


class StoredRun:
    def __init__(self, context: RunContext, started: Started) -> None:
        self._context, self._services, self._state, self._started = context, context.services, context.state, started
        self._events: asyncio.Queue[Event | None] = asyncio.Queue()
        context.emit = self._events.put_nowait
        self._steps_before, self._turns_before = len(self._state.steps), len(self._state.turns)
        self._is_stopping = self._is_ending = False

    async def events(self) -> AsyncGenerator[Event, None]:
        """Closing this cancels the run. It has a task of its own, so that a slow reader cannot hold it up."""
        task = asyncio.create_task(self._carry_out())
        _tasks.add(task)
        task.add_done_callback(self._on_done)
        try:
            while event := await self._events.get():
                yield event
            yield task.result()
        finally:
            task.cancel()
            await asyncio.wait([task])

    def _on_done(self, task: asyncio.Task[Answer]) -> None:
        _tasks.discard(task)
        self._events.put_nowait(None)

    async def _carry_out(self) -> Answer:
        self._events.put_nowait(self._started)
        heartbeat, task = asyncio.create_task(self._beat()), asyncio.current_task()
        assert task
        _stoppers[self._started.run_id] = partial(task.get_loop().call_soon_threadsafe, self._stop, task)
        try:
            outcome = await run_agent(self._context)
            outcome = outcome if outcome.failure else for_asker(self._context, outcome)
            answer = await asyncio.to_thread(answer_of, self._context, self._started, outcome)
        except BaseException as error:
            self._is_ending = True
            was_cancelled = isinstance(error, asyncio.CancelledError)
            outcome = broken_off(self._context, "cancelled" if was_cancelled else "error")
            await asyncio.to_thread(self._store, answer := answer_of(self._context, self._started, outcome))
            if was_cancelled and self._is_stopping:  # its reader is still there
                return answer
            raise
        finally:
            self._is_ending = True
            _stoppers.pop(self._started.run_id, None)
            heartbeat.cancel()
        await asyncio.shield(asyncio.to_thread(self._store, answer))
        if outcome.failure:
            lead, said = self._context.lead.strip(), [outcome.failure, *self._deeds()]
            contact = answer.contact and not lead and phrases_for(self._state.question).contact + answer.contact
            raise ModelError(" ".join(filter(None, [lead, *said, contact or ""])), answer.run_id)
        return answer

    def _stop(self, task: asyncio.Task[object]) -> None:
        if not (self._is_stopping or self._is_ending):
            self._is_stopping = True
            task.cancel()

    async def _beat(self) -> None:
        def renew() -> None:
            with suppress(StorageError), self._services.database.writing() as connection:
                if runs.renew(connection, self._started.run_id):
                    stop_if_here(self._started.run_id)

        while True:
            await asyncio.sleep(runs.HEARTBEAT_SECONDS)
            await promptly(renew)

    def _deeds(self) -> list[str]:
        """Whoever gets only an error would otherwise ask for them again."""
        acting = {tool.name for tool in self._context.agent.every_tool() if tool.has_side_effects}
        steps = every_step(self._state.steps)
        done = dict.fromkeys(step.tool for step in steps if step.tool in acting and step.result.success)
        unknown = [warning.message for warning in self._state.warnings if warning.code == "outcome_unknown"]
        return [*(f"The tool {name} had already finished, so do not ask for it again." for name in done), *unknown]

    def _store(self, answer: Answer) -> None:
        state, reply = self._state, answer.model_dump(mode="json")
        seconds = state.seconds + self._services.ticket.waited
        tools = {tool.name for tool in self._context.agent.every_tool()}
        steps, turns = state.steps[self._steps_before :], state.turns[self._turns_before :]
        question = state.question if self._services.settings.log_questions and not state.screening.topic else None
        observe(Observed(answer, steps, turns, tools, state.rounds, seconds, question))
        columns = {name: reply[name] for name in ("status", "stop_reason", "model", "usage", "confidence")}
        columns["unsure"] = any(warning.code == UNSURE for warning in answer.warnings)
        columns |= {"turns": [turn.model_dump() for turn in state.turns], "duration_ms": round(seconds * 1000)}
        columns |= {"step_count": len(list(every_step(answer.steps))), "alive_at": datetime.now(UTC)}
        columns |= self._for_reports()
        checkpoint = state.model_dump_json() if answer.status == "needs_approval" else None
        origins = origins_of(answer, state)
        documents = {origin.document_id for origin in (*origins.found, *origins.woven_in)} - {ELSEWHERE}
        reply["origins"] = origins.model_dump(mode="json")
        reply["withheld"] = [each.model_dump(mode="json") for each in state.evidence.withheld]
        reply["passage_ids"] = [each.passage_id for each in state.evidence.passages]
        finding = state.evidence.finding
        reply["follows"] = finding.topic if finding and finding.topic in state.topics else None
        if reply["follows"] and not state.screening.topic:  # its trace repeats the question before
            columns["topic"] = state.screening.earlier_topic
        with self._services.database.writing() as connection:
            if runs.update(connection, answer.run_id, **columns):
                runs.save_trace(connection, answer.run_id, reply, checkpoint, documents)

    def _for_reports(self) -> dict[str, object]:
        state, screening, draft = self._state, self._state.screening, self._context.draft
        nearest, found = nearest_passage(state, draft), screening.verified or state.evidence.finding
        return {
            "knowledge_base_id": next((base.id for base in bases_by_fit(state, draft)), None),
            "nearest_document_id": nearest.document_id if nearest else None,
            "searched": [base.name for base in screening.bases] if screening.is_narrowed else None,
            "sure_of": attempt_of(found).sure_of if found else None,
            "gap_stamp": screening.stamp,
        }
