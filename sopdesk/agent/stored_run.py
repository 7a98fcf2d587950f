"""One run, or the part of it between two approvals. However it ends, it is stored, counted and logged."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from functools import partial

from pydantic_ai.models import Model

from sopdesk.agent.definition import AgentDefinition
from sopdesk.agent.delegation import Crew, Services
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import Answer, Event, Started, Status, every_step
from sopdesk.answering.phrases import phrases_for
from sopdesk.errors import ModelError, StorageError
from sopdesk.llm.faults import ModelFaultError
from sopdesk.llm.providers import in_use
from sopdesk.retrieval.results import ELSEWHERE, Notice
from sopdesk.runs.monitoring import Observation
from sopdesk.store import runs
from sopdesk.threads import promptly
from sopdesk.tools.ledger import Ledger
from sopdesk.tools.remote.servers import is_outside_collaborator

_UNCITED = Notice(code="uncited", message="The answer cites no passage. Check it with HR.")
_tasks: set[asyncio.Task[Answer]] = set()  # asyncio would not keep a cancelled run alive until it is stored
_stoppers: dict[str, Callable[[], object]] = {}  # by run id; any thread may call one


def stop_if_here(run_id: str) -> None:
    """A run in another process learns of it with its next heartbeat."""
    if stop := _stoppers.get(run_id):
        stop()


class Run:
    def __init__(
        self,
        services: Services,
        agent: AgentDefinition,
        models: Sequence[Model],
        started: Started,
        state: RunState,
    ) -> None:
        self._services, self._agent, self._models, self._started, self._state = services, agent, models, started, state
        self._events: asyncio.Queue[Event | None] = asyncio.Queue()
        crew = Crew(services, Ledger(services.database, started.run_id))
        self._loop, self._speaker = crew.prepare(agent, models, state, self._events.put_nowait)
        self._observation = Observation(agent, state, services.settings.log_questions)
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
            async with AsyncExitStack() as opened:
                for model in self._models:
                    await opened.enter_async_context(in_use(model))
                await self._loop.run()
            self._never_silent()
            self._fail_if_cut_off()
            answer = await asyncio.to_thread(self._answer)
        except BaseException as error:
            self._is_ending = True
            was_cancelled, is_models = isinstance(error, asyncio.CancelledError), isinstance(error, ModelFaultError)
            self._state.stop_reason = "cancelled" if was_cancelled else "model_failed" if is_models else "error"
            self._speaker.withdraw()
            if was_cancelled:  # a retry may be given this run's result
                self._speaker.say(phrases_for(self._state.question).cancelled)
            await asyncio.to_thread(self._store, answer := self._answer())
            if was_cancelled and self._is_stopping:  # its reader is still there
                return answer
            if isinstance(error, ModelFaultError):
                raise ModelError(
                    " ".join([self._speaker.explain(error), *self._deeds()]), self._started.run_id
                ) from None
            raise
        finally:
            self._is_ending = True
            _stoppers.pop(self._started.run_id, None)
            heartbeat.cancel()
        await asyncio.shield(asyncio.to_thread(self._store, answer))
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
        acting = {tool.name for tool in self._agent.every_tool() if tool.has_side_effects}
        steps = every_step(self._state.steps)
        done = dict.fromkeys(step.tool for step in steps if step.tool in acting and step.result.success)
        unknown = [warning.message for warning in self._state.warnings if warning.code == "outcome_unknown"]
        return [*(f"The tool {name} had already finished, so do not ask for it again." for name in done), *unknown]

    def _never_silent(self) -> None:
        if self._speaker.said.text.strip():
            return
        phrases = phrases_for(self._state.question)
        by_status = {"needs_approval": phrases.needs_approval, "failed": phrases.refused, "stopped": phrases.stopped}
        if self._status() not in by_status:
            self._speaker.said.says_not_found = True
        self._speaker.say(by_status.get(self._status(), phrases.not_found))

    def _fail_if_cut_off(self) -> None:
        """If the one source was an outside agent that is down, "not found" would blame the documents."""
        failed = [step.tool for step in every_step(self._state.steps) if not step.result.success]
        lacks_one = any(map(is_outside_collaborator, [*failed, *self._agent.missing_tools]))
        if lacks_one and not self._state.evidence.searches and self._status() == "not_found":
            self._state.stop_reason = "error"
            self._speaker.withdraw()
            self._speaker.say(phrases_for(self._state.question).unreachable)

    def _status(self) -> Status:
        state = self._state
        if state.stop_reason in ("refusal", "model_failed", "error"):
            return "failed"
        if state.phase == "waiting" and state.stop_reason != "cancelled":
            return "needs_approval"
        if state.stop_reason:
            return "stopped"
        found_nothing = state.evidence.searches and not state.evidence.hits and not self._speaker.said.passages
        return "not_found" if self._speaker.said.says_not_found or found_nothing else "answered"

    def _answer(self) -> Answer:
        state, said, status = self._state, self._speaker.said, self._status()
        citations = said.citations(state.question, lambda: self._services.encoders.reranker)
        is_uncited = status == "answered" and state.evidence.searches and not citations
        return Answer(
            **dict(self._started),
            status=status,
            stop_reason=None if status == "needs_approval" else state.stop_reason,
            answer=said.text,
            agent=self._agent.name,
            agent_version=self._agent.version,
            model=self._speaker.choice.name,
            usage=state.usage,
            citations=citations,
            steps=state.steps,
            warnings=[*state.warnings, *([_UNCITED] if is_uncited else [])],
            pending_approvals=self._loop.pending if status == "needs_approval" else [],
        )

    def _store(self, answer: Answer) -> None:
        state, reply = self._state, answer.model_dump(mode="json")
        self._observation.close(answer)
        columns = {name: reply[name] for name in ("status", "stop_reason", "model", "usage")}
        columns |= {"turns": [turn.model_dump() for turn in state.turns], "duration_ms": round(state.seconds * 1000)}
        columns |= {"step_count": len(list(every_step(answer.steps))), "alive_at": datetime.now(UTC)}
        checkpoint = state.model_dump_json() if answer.status == "needs_approval" else None
        documents = {passage.document_id for passage in state.evidence.passages} | set(state.earlier_documents)
        documents.discard(ELSEWHERE)
        with self._services.database.writing() as connection:
            if runs.update(connection, answer.run_id, **columns):
                runs.save_trace(connection, answer.run_id, reply, checkpoint, documents)
