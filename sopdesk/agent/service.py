"""Starts a run, takes one up again after an approval, or cancels one. A repeated request gets the first result."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import sqlalchemy as sa

from sopdesk.access.credentials import Vault
from sopdesk.agent.assembly import AgentDefinition, Assembly, Version, pin, require_still_allowed, tools_of
from sopdesk.agent.context import RunContext, Services
from sopdesk.agent.history import Exchange, exchange_of, open_history, topics_of
from sopdesk.agent.origins import resting_on
from sopdesk.agent.run import open_answerers
from sopdesk.agent.screening import screen
from sopdesk.agent.spec import Pinned
from sopdesk.agent.state import RunState
from sopdesk.agent.stored_run import StoredRun, stop_if_here
from sopdesk.answering.answers import Answer, Delta, Event, Started
from sopdesk.answering.channels import Channel
from sopdesk.answering.evidence import Evidence
from sopdesk.answering.phrases import phrases_for
from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError
from sopdesk.llm.choice import QUOTING
from sopdesk.llm.models import load_models
from sopdesk.retrieval.results import Notice, checked_question
from sopdesk.retrieval.search import Searcher
from sopdesk.runs.records import answer_of, closed_since, own_run
from sopdesk.runs.retrying import Trial
from sopdesk.store import documents, runs, side_effects, tables
from sopdesk.store.agents import DEFAULT_AGENT
from sopdesk.store.database import new_id
from sopdesk.store.traces import Origin
from sopdesk.tools.ledger import digest
from sopdesk.tools.registry import Registry
from sopdesk.user_files import attachments

_EXCHANGES_REMEMBERED = 20
_LONGEST_IDEMPOTENCY_KEY = 255
_POLL_SECONDS = 0.1
_LEFT_NO_ANSWER = ("cancelled", "model_failed", "error", "interrupted")
_UNREAD = Notice(code="attachments_unread", message="This agent, or its model, cannot read attachments.")


@dataclass(frozen=True)
class Request:
    question: str
    knowledge_bases: list[str] | None
    agent: str | None
    conversation_id: str | None
    as_of: date | None
    agent_version: Version = None
    attachments: tuple[str, ...] = ()


@dataclass(frozen=True)
class AgentService:
    """Whatever is wrong with a request is raised before its first event."""

    services: Services
    trial: Trial
    registry: Registry
    channel: Channel = field(default_factory=Channel)

    @property
    def searcher(self) -> Searcher:
        return self.trial.searcher

    def ask(self, request: Request, idempotency_key: str | None) -> AsyncGenerator[Event, None]:
        return self._events(lambda: self._begin(request, idempotency_key))

    def decide(self, run_id: str, approval_id: str, approve: bool) -> AsyncGenerator[Event, None]:
        return self._events(lambda: self._decide(run_id, approval_id, approve))

    async def cancel(self, run_id: str) -> Answer:
        """Returns once it has ended. One that had ended already stays as it is."""
        while (answer := await asyncio.to_thread(self._asked_to_stop, run_id)) is None:
            stop_if_here(run_id)
            await asyncio.sleep(_POLL_SECONDS)
        return answer

    async def _events(self, prepare: Callable[[], StoredRun | Started]) -> AsyncGenerator[Event, None]:
        async with self.services.ticket.turn():
            await asyncio.to_thread(self._delete_expired)
            prepared = await asyncio.to_thread(prepare)
        async with aclosing(prepared.events() if isinstance(prepared, StoredRun) else self._replay(prepared)) as events:
            async for event in events:
                yield event

    def _delete_expired(self) -> None:
        """First, so that an expired run is neither followed up nor approved."""
        with self.services.database.writing() as connection:
            runs.delete_older(connection, self.services.settings.run_retention_days)

    async def _replay(self, started: Started) -> AsyncGenerator[Event, None]:
        """The result of a run that another request, perhaps in another process, carries out."""
        yield started
        while (answer := await asyncio.to_thread(self._stored_answer, started.run_id)) is None:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
        for step in answer.steps:
            yield step
        yield Delta(text=answer.answer)
        yield answer

    def _stored_answer(self, run_id: str) -> Answer | None:
        with self.services.database.reading() as connection:
            row = own_run(connection, self.services.caller, run_id)
            return None if row.status == "running" else answer_of(connection, self.services.caller, row)

    def _asked_to_stop(self, run_id: str) -> Answer | None:
        caller = self.services.caller
        with self.services.database.writing() as connection:
            row = own_run(connection, caller, run_id)
            if row.status == "running":
                if row.stop_reason is None:
                    runs.update(connection, run_id, stop_reason="cancelled")
                return None
            if row.status == "needs_approval":
                runs.end_waiting(connection, row, phrases_for(row.question).cancelled)
            return answer_of(connection, caller, own_run(connection, caller, run_id))

    def _begin(self, request: Request, idempotency_key: str | None) -> StoredRun | Started:
        caller, settings = self.services.caller, self.services.settings
        question, team = checked_question(request.question, "question"), self.team(request.agent, request.agent_version)
        if idempotency_key is not None and not 1 <= len(idempotency_key) <= _LONGEST_IDEMPOTENCY_KEY:
            raise InvalidInputError(f"An idempotency key has 1 to {_LONGEST_IDEMPOTENCY_KEY} characters.")
        self.searcher.check(caller, request.knowledge_bases)
        with self.services.database.reading() as connection:
            attached = attachments.for_question(connection, caller, request.conversation_id, request.attachments)
        agent = self.assemble(team, bool(attached))
        state = RunState(
            team=team,
            attachments=attached,
            warnings=[_UNREAD] if request.attachments and not _reads_attachments(agent) else [],
            question=question,
            today=settings.today(),
            knowledge_bases=request.knowledge_bases,
            as_of=request.as_of,
            evidence=Evidence(),
            hops=self.channel.hops,
        )
        earlier = [Exchange(*each) for each in self.channel.earlier[-_EXCHANGES_REMEMBERED:]]
        if request.conversation_id:
            earlier, state.earlier_origins = self._earlier(request.conversation_id)
        state.topics = topics_of(earlier)
        open_history(state, agent, earlier)
        answerers = open_answerers(agent)
        has_documents = self._load_encoders(agent)
        has_own_files = bool(request.attachments)
        state.screening = screen(
            self.services, self.trial, state, request.conversation_id, has_documents, has_own_files
        )

        started = Started(run_id=new_id(), conversation_id=request.conversation_id or new_id())
        key = digest(caller.name, idempotency_key) if idempotency_key else None
        asked = digest(request, *self.channel.earlier)
        row = {
            "id": started.run_id,
            "agent": agent.name,
            "agent_version": agent.version,
            "question": question,
            "model": agent.models[0].name,
            "as_of": request.as_of,
            "topic": state.screening.topic,
            **self.channel.columns(),
        }
        with self.services.database.writing() as connection:
            if key and (first := _first_with_key(connection, key, asked)):
                return first
            keyed = {"request_key": key, "request_digest": asked if key else None}
            runs.insert(connection, caller.name, started.conversation_id, **row, **keyed)
            attachments.keep_with(connection, started.conversation_id, attached)
        return StoredRun(RunContext(self.services, started.run_id, agent, answerers, state), started)

    def _decide(self, run_id: str, approval_id: str, approve: bool) -> StoredRun | Started:
        with self.services.database.reading() as connection:
            stored = runs.state_of(connection, own_run(connection, self.services.caller, run_id).id)
        # Before the decision is stored, so that a fault in the set-up leaves the run waiting.
        seen = RunState.model_validate_json(stored) if stored else None
        agent = self.assemble(seen.team, bool(seen.attachments)) if seen else None
        answerers = open_answerers(agent) if agent else []
        # One transaction, so that of several deciding at once exactly one takes the run up.
        with self.services.database.writing() as connection:
            row = own_run(connection, self.services.caller, run_id)
            started = Started(run_id=row.id, conversation_id=row.conversation_id)
            decided = side_effects.decisions(connection, run_id).get(approval_id)
            if decided == approve:
                return started
            if decided is not None:
                raise ConflictError(f"That call was already {'approved' if decided else 'denied'}.")
            checkpoint = runs.state_of(connection, run_id)
            if row.status == "needs_approval" and checkpoint is None:
                raise ConflictError("A document that this run relied on was deleted. Ask the question again.")
            if closed_since(connection, self.services.caller, run_id):
                raise ConflictError("You may no longer read a document that this run relied on. Ask again.")
            pending = [approval.id for approval in answer_of(connection, self.services.caller, row).pending_approvals]
            if checkpoint is None or agent is None or approval_id not in pending:
                raise NotFoundError("That run waits for no approval with that id.")
            state = RunState.model_validate_json(checkpoint)
            require_still_allowed(connection, self.services.caller, state.team)
            side_effects.decide(connection, run_id, approval_id, approve, self.channel.message_id)
            if len(pending) > 1:
                return started
            runs.update(connection, run_id, status="running", alive_at=datetime.now(UTC))
            return StoredRun(RunContext(self.services, started.run_id, agent, answerers, state), started)

    def team(self, name: str | None, version: Version = None) -> list[Pinned]:
        with self.services.database.reading() as connection:
            return pin(connection, self.services.caller, DEFAULT_AGENT if name is None else name, version)

    def assemble(self, team: Sequence[Pinned], has_attachments: bool = False) -> AgentDefinition:
        database, settings = self.services.database, self.services.settings
        with database.reading() as connection:
            offers = self.registry.offers(connection, [name for member in team for name in tools_of(member.spec)])
            named = load_models(connection) if any(member.spec.model for member in team) else {}
        vault = Vault(database, settings)
        return Assembly(team, offers, named, settings, vault, self.services.caller, has_attachments).definition()

    def _earlier(self, conversation_id: str) -> tuple[list[Exchange], list[Origin]]:
        """Its questions and answers, and what those answers rest on."""
        with self.services.database.reading() as connection:
            if not conversation_id.isalnum() or runs.owner_of(connection, conversation_id) != self.services.caller.name:
                raise NotFoundError("You have no conversation with that id. Leave it out to start a new one.")
            columns = tables.runs.c
            ended = (columns.conversation_id == conversation_id) & columns.status.not_in(["running", "failed"])
            rows = runs.load(connection, ended, limit=_EXCHANGES_REMEMBERED)
            every = [(row, answer_of(connection, self.services.caller, row)) for row in reversed(rows)]
            kept = [(row, reply) for row, reply in every if reply.answer and reply.stop_reason != "cancelled"]
            origins = {origin for row, reply in kept for origin in resting_on(connection, row, reply)}
            return [exchange_of(row.question, reply) for row, reply in kept], [*origins]

    def _load_encoders(self, agent: AgentDefinition) -> bool:
        """If there are documents. The first use may download them, which must not count as the run's time."""
        with self.services.database.reading() as connection:
            has_documents = documents.exists(connection, sa.true())
        if has_documents:
            _ = self.services.encoders.embedder, self.services.encoders.reranker
            _ = agent.models[0].name != QUOTING and self.services.encoders.entailer
        return has_documents


def _reads_attachments(agent: AgentDefinition) -> bool:
    calls_tools = agent.models[0].name != QUOTING and not agent.retrieve_first
    return calls_tools and any(tool.name in ("analyze_text_file", "analyze_image") for tool in agent.every_tool())


def _first_with_key(connection: sa.Connection, key: str, request_digest: str) -> Started | None:
    """A run that left no answer gives up its key, unless it had acted: a model may word the same deed differently."""
    for row in runs.load(connection, tables.runs.c.request_key == key):
        if row.request_digest != request_digest:
            raise ConflictError("That idempotency key was used for a different request. Use a new key.")
        has_acted = side_effects.decisions(connection, row.id) or side_effects.of_run(connection, row.id)
        if row.stop_reason not in _LEFT_NO_ANSWER or has_acted:
            return Started(run_id=row.id, conversation_id=row.conversation_id)
        runs.update(connection, row.id, request_key=None)
    return None
