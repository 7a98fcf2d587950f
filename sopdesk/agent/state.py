"""All that a run needs to carry on, in a form that can be stored while it waits for an approval."""

from datetime import date
from typing import Literal

from pydantic import BaseModel
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, ToolCallPart

from sopdesk.agent.spec import Pinned
from sopdesk.answering.answers import Step, StopReason, Turn, Usage
from sopdesk.answering.evidence import Evidence
from sopdesk.retrieval.results import Dispute, Notice
from sopdesk.retrieval.verified import Served
from sopdesk.store.knowledge_bases import KnowledgeBase
from sopdesk.store.traces import Origin
from sopdesk.tools.fitting import tokens_in
from sopdesk.user_files.attachments import Attachment

Phase = Literal["ask_model", "run_tools", "waiting", "done"]


class Screening(BaseModel, frozen=True):
    """What was learnt of the question before its run began."""

    bases: list[KnowledgeBase] = []  # that the run may search
    is_narrowed: bool = False  # to fewer than its asker may read
    stamp: str | None = None  # of the documents
    topic: str | None = None  # if it is sensitive
    topic_contact: str = ""
    earlier_topic: str | None = None  # of the question before
    verified: Served | None = None
    disputes: list[Dispute] = []  # of its passages


class RunState(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    question: str
    today: date
    knowledge_bases: list[str] | None = None
    as_of: date | None = None
    hops: int = 0  # how many servers passed the question on to this one
    team: list[Pinned] = []  # the agent, then its collaborators
    attachments: list[Attachment] = []
    earlier_questions: list[str] = []
    topics: list[str] = []  # the earlier questions that this one may follow on from
    earlier_origins: list[Origin] = []  # that earlier answers in the history may repeat
    earlier_documents: list[str] = []  # the same, in a run that an earlier release paused
    earlier_answers: list[str] = []  # only those that passed their checks
    screening: Screening = Screening()

    phase: Phase = "ask_model"
    history: list[ModelMessage] = []  # only appended to, because providers sign their reasoning over it
    history_tokens: int = 0
    question_at: int = 0  # its place in the history
    evidence: Evidence
    steps: list[Step] = []
    turns: list[Turn] = []
    warnings: list[Notice] = []
    rounds: int = 0  # model turns whose tool calls were dealt with
    tokens: int = 0  # estimated where the provider reports none
    seconds: float = 0
    model_index: int = 0
    waiting_below: "RunState | None" = None  # a collaborator that waits for an approval
    steps_before_it: list[Step] = []  # of the turn that called it
    has_mended: bool = False
    was_searched_for: bool = False
    stop_reason: StopReason | None = None

    @property
    def usage(self) -> Usage:
        return Usage(
            requests=len(self.turns),
            input_tokens=sum(turn.input_tokens for turn in self.turns),
            output_tokens=sum(turn.output_tokens for turn in self.turns),
            cached_tokens=sum(turn.cached_tokens for turn in self.turns),
        )

    def append(self, message: ModelRequest | ModelResponse) -> None:
        self.history.append(message)
        added = sum(
            tokens_in(part.args if isinstance(part, ToolCallPart) else getattr(part, "content", ""))
            for part in message.parts
        )
        self.history_tokens += added
        if isinstance(message, ModelResponse):
            self.history_tokens = max(self.history_tokens, message.usage.total_tokens)
            self.tokens += message.usage.total_tokens or self.history_tokens
