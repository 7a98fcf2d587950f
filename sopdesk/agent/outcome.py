"""How a run ended, and the reply that its asker gets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sopdesk.agent.context import RunContext
from sopdesk.answering.answers import Answer, PendingApproval, Started, Status, Step, StopReason, every_step
from sopdesk.answering.drafts import Draft
from sopdesk.answering.phrases import phrases_for
from sopdesk.retrieval.results import Notice
from sopdesk.tools.remote.servers import is_outside_collaborator

_UNCITED = Notice(code="uncited", message="The answer cites no passage. Check it with HR.")


@dataclass(frozen=True)
class Outcome:
    status: Status
    stop_reason: StopReason | None
    draft: Draft
    steps: list[Step]
    pending: list[PendingApproval]
    failure: str | None  # why no model answered


def outcome_of(context: RunContext, pending: Sequence[PendingApproval] = (), failure: str | None = None) -> Outcome:
    state, reason = context.state, context.state.stop_reason
    status: Status = "stopped" if reason else "not_found" if context.draft.says_not_found else "answered"
    if reason in ("refusal", "model_failed", "error"):
        status = "failed"
    elif pending:
        status, reason = "needs_approval", None
    return Outcome(status, reason, context.draft, state.steps, list(pending), failure)


def broken_off(context: RunContext, reason: StopReason) -> Outcome:
    context.state.stop_reason = reason
    context.withdraw()
    if reason == "cancelled":  # a retry may be given this run's result
        context.say(phrases_for(context.state.question).cancelled)
    return outcome_of(context)


def for_asker(context: RunContext, outcome: Outcome) -> Outcome:
    """A person is never left with silence, nor with an answer that rests on searches which found nothing."""
    state, phrases, status = context.state, phrases_for(context.state.question), outcome.status
    is_silent = not outcome.draft.text.strip()
    found_nothing = state.evidence.searches and not state.evidence.hits and not outcome.draft.cited
    if status == "answered" and (is_silent or found_nothing):
        status = "not_found"
    if is_silent:
        by_status = {"needs_approval": phrases.needs_approval, "failed": phrases.refused, "stopped": phrases.stopped}
        context.say(by_status.get(status, phrases.not_found))
    failed = [step.tool for step in every_step(state.steps) if not step.result.success]
    lacks_outside_agent = any(map(is_outside_collaborator, [*failed, *context.agent.missing_tools]))
    if lacks_outside_agent and not state.evidence.searches and status == "not_found":  # the documents are not to blame
        broken_off(context, "error")
        context.say(phrases.unreachable)
        return outcome_of(context)
    return replace(outcome, status=status, draft=context.draft)


def answer_of(context: RunContext, started: Started, outcome: Outcome) -> Answer:
    state = context.state
    citations = outcome.draft.citations(state.question, lambda: context.services.encoders.reranker)
    is_uncited = outcome.status == "answered" and state.evidence.searches and not citations
    return Answer(
        **dict(started),
        status=outcome.status,
        stop_reason=outcome.stop_reason,
        answer=outcome.draft.text,
        agent=context.agent.name,
        agent_version=context.agent.version,
        model=context.answerer.name,
        usage=state.usage,
        citations=citations,
        steps=outcome.steps,
        warnings=[*state.warnings, *([_UNCITED] if is_uncited else [])],
        pending_approvals=outcome.pending,
    )
