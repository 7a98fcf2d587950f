"""What the parts of a run share."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sopdesk.access.callers import Caller
from sopdesk.agent.assembly import AgentDefinition
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import Citation, Delta, Event, Reset
from sopdesk.answering.drafts import Draft, as_text
from sopdesk.answering.phrases import phrases_for
from sopdesk.encoders.loading import Encoders
from sopdesk.queueing import Ticket
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.tools.base import Tool
from sopdesk.tools.context import ToolContext

if TYPE_CHECKING:
    from sopdesk.agent.turns import Answerer


@dataclass(frozen=True)
class Services:
    database: Database
    encoders: Encoders
    settings: Settings
    caller: Caller
    ticket: Ticket


@dataclass
class RunContext:
    """One agent's. A collaborator has its own, with the same services and run id."""

    services: Services
    run_id: str
    agent: AgentDefinition
    answerers: Sequence["Answerer"]  # the first, then its fallbacks
    state: RunState
    emit: Callable[[Event], None] = lambda event: None
    tools: Sequence[Tool] = ()  # the agent's own, and one for each collaborator
    draft: Draft = field(default_factory=Draft)
    _has_shown: bool = False

    def __post_init__(self) -> None:
        self._started = self.services.ticket.clock() - self.state.seconds  # waiting for an approval costs no time
        self.state.model_index = min(self.state.model_index, len(self.answerers) - 1)  # settings may have changed

    @property
    def answerer(self) -> "Answerer":
        return self.answerers[self.state.model_index]

    @property
    def seconds(self) -> float:
        return self.services.ticket.clock() - self._started

    @property
    def lead(self) -> str:
        """What stands before the answer to a sensitive question."""
        contact = self.state.screening.topic_contact
        return f"{phrases_for(self.state.question).sensitive}{as_text(contact)}\n\n" if contact else ""

    def seconds_left(self) -> float:
        return self.agent.limits.max_run_seconds - self.seconds

    def for_tools(self) -> ToolContext:
        state = self.state
        return ToolContext(
            self.services.caller,
            state.today,
            state.knowledge_bases,
            state.as_of,
            state.evidence,
            state.warnings,
            state.attachments,
            state.hops,
            state.question,
            state.topics,
            ticket=self.services.ticket,
        )

    def show(self, text: str) -> None:
        if text:
            self.emit(Delta(text=text if self._has_shown else self.lead + text))
            self._has_shown = True

    def say(self, phrase: str) -> None:
        """In the desk's own words, where no answerer has any."""
        self.draft = replace(self.draft, text=self.draft.text + phrase)
        self.show(phrase)

    def withdraw(self) -> None:
        if self._has_shown:
            self.emit(Reset())
        self.draft, self._has_shown = Draft(), False

    async def citations(self, draft: Draft) -> list[Citation]:
        encoders = self.services.encoders
        async with self.services.ticket.turn():
            return await asyncio.to_thread(draft.citations, self.state.question, lambda: encoders.reranker)
