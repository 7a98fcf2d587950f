"""One question from start to finish: checks it, runs the loop, and stores the reply."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from datetime import date

from pydantic_ai.exceptions import AgentRunError
from pydantic_ai.models import Model

from sopdesk.access.callers import Caller
from sopdesk.agent.answers import Answer, Delta, Event, Started, Status, Usage
from sopdesk.agent.context import RunContext
from sopdesk.agent.loop import Loop
from sopdesk.agent.phrases import phrases_for
from sopdesk.agent.providers import ModelChoice, open_model
from sopdesk.agent.quoting.model import QUOTING, quoting_model
from sopdesk.agent.tools.calculator import CALCULATOR
from sopdesk.agent.tools.search_docs import search_docs
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import ModelError, NotFoundError
from sopdesk.retrieval.results import Notice, checked_question
from sopdesk.retrieval.search import Searcher
from sopdesk.settings import Settings
from sopdesk.store import runs
from sopdesk.store.database import Database, new_id

DEFAULT_AGENT = "default"
_EXCHANGES_REMEMBERED = 10


@dataclass(frozen=True)
class Asking:
    database: Database
    encoders: Encoders
    searcher: Searcher
    settings: Settings
    caller: Caller

    async def events(
        self,
        question: str,
        knowledge_bases: Sequence[str] | None,
        agent: str | None,
        conversation_id: str | None,
        as_of: date | None,
    ) -> AsyncGenerator[Event, None]:
        """Whatever is wrong with the request is raised before the first event."""
        question = checked_question(question, "question")
        if agent not in (None, DEFAULT_AGENT):
            raise NotFoundError(f"There is no agent named {agent!r:.80}. Choose from: {DEFAULT_AGENT}.")
        await asyncio.to_thread(self.searcher.check, self.caller, knowledge_bases)
        earlier = await asyncio.to_thread(self._earlier, conversation_id) if conversation_id else []
        model = await asyncio.to_thread(self.open_model)

        started = Started(run_id=new_id(), conversation_id=conversation_id or new_id())
        context = RunContext(self.caller, self.settings.today(), knowledge_bases, as_of)
        tools = [search_docs(self.searcher), CALCULATOR]
        loop = Loop(tools, context, self.settings.max_steps, self.settings.model_timeout)
        async with model:
            yield started
            try:
                async for event in loop.run(model, earlier, question):
                    yield event
                if not loop.said.text and not loop.stop_reason and not loop.said.says_not_found:
                    raise AgentRunError("it returned an empty answer")
            except AgentRunError as error:
                await asyncio.to_thread(self._finish, started, question, loop, context, failed=True)
                raise ModelError(self._failure(model, error), started.run_id) from error
        if not loop.said.text:
            phrases = phrases_for(question)
            yield Delta(text=loop.said.add(phrases.stopped if loop.stop_reason else phrases.not_found))
        yield await asyncio.to_thread(self._finish, started, question, loop, context, failed=False)

    def open_model(self) -> Model:
        settings = self.settings
        if settings.model in (None, QUOTING):
            return quoting_model(self.encoders)
        return open_model(ModelChoice(str(settings.model), settings.model_url, settings.model_key))

    def _earlier(self, conversation_id: str) -> list[runs.Exchange]:
        with self.database.reading() as connection:
            if runs.owner_of(connection, conversation_id) != self.caller.name:
                raise NotFoundError("You have no conversation with that id. Leave it out to start a new one.")
            return runs.last_exchanges(connection, conversation_id, _EXCHANGES_REMEMBERED)

    def _finish(self, started: Started, question: str, loop: Loop, context: RunContext, failed: bool) -> Answer:
        citations = [] if failed else loop.said.citations(question, lambda: self.encoders.reranker)
        status = "failed" if failed else _status(loop, context)
        warnings = list(context.warnings)
        if loop.said.unknown_numbers:
            warnings.append(Notice(code="unknown_citation", message="The answer cited a passage that was not found."))
        if status == "answered" and context.evidence.searches and not citations:
            warnings.append(Notice(code="uncited", message="The answer cites no passage. Check it with HR."))
        model = self.settings.model or QUOTING
        answer = Answer(
            **dict(started),
            status=status,
            stop_reason="model_failed" if failed else loop.stop_reason,
            answer="" if failed else loop.said.text,
            model=model,
            usage=Usage(requests=loop.usage.requests) if model == QUOTING else loop.usage,
            citations=citations,
            steps=loop.steps,
            warnings=warnings,
        )
        with self.database.writing() as connection:
            runs.save(connection, self.caller.name, DEFAULT_AGENT, question, answer.model_dump(mode="json"))
        return answer

    def _failure(self, model: Model, error: AgentRunError) -> str:
        key = self.settings.model_key
        cause = str(error).replace(key.get_secret_value(), "***") if key else str(error)
        return (
            f"The model {self.settings.model} at {model.base_url} is unreachable or gave no answer: {cause[:500]} "
            "Check SOPDESK_MODEL, SOPDESK_MODEL_URL and SOPDESK_MODEL_KEY."
        )


def _status(loop: Loop, context: RunContext) -> Status:
    if loop.stop_reason:
        return "stopped"
    found_nothing = context.evidence.searches and not context.evidence.passages
    return "not_found" if loop.said.says_not_found or found_nothing else "answered"
