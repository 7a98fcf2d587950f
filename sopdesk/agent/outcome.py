"""How a run ended, and the reply that its asker gets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sopdesk.agent.context import RunContext
from sopdesk.agent.referring import contact_of
from sopdesk.answering.answers import (
    CONFLICT,
    UNSURE,
    Answer,
    PendingApproval,
    Started,
    Status,
    Step,
    StopReason,
    Verified,
    every_step,
)
from sopdesk.answering.drafts import Draft, as_text
from sopdesk.answering.phrases import phrases_for
from sopdesk.retrieval.results import Notice
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.guards import failure_of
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
    if excuse := _why_not_the_documents(context, replace(outcome, status=status)):
        broken_off(context, "error")
        context.say(excuse)
        outcome = outcome_of(context)
        status = outcome.status
    if not context.lead and (contact := contact_of(state, context.draft, status)):
        context.say(f"\n\n{phrases.contact}{as_text(contact)}")
    return replace(outcome, status=status, draft=context.draft)


def _why_not_the_documents(context: RunContext, outcome: Outcome) -> str | None:
    """An empty-handed run may not have been able to look. That is a failure, and no gap in the documents."""
    state, phrases, steps = context.state, phrases_for(context.state.question), list(every_step(context.state.steps))
    searches = [step for step in steps if step.tool == SEARCH_DOCS]
    if searches and not searches[-1].result.success and not outcome.draft.cited:
        rests_on_nothing = not any(step.result.success for step in steps if step.tool != SEARCH_DOCS and not step.agent)
        broke = outcome.status in ("answered", "stopped") and failure_of(SEARCH_DOCS) in state.warnings
        if outcome.status == "not_found" or (broke and rests_on_nothing):
            return phrases.search_failed
    failed = [step.tool for step in steps if not step.result.success]
    lacks_outside_agent = any(map(is_outside_collaborator, [*failed, *context.agent.missing_tools]))
    if lacks_outside_agent and not state.evidence.searches and outcome.status == "not_found":
        return phrases.unreachable
    return None


def answer_of(context: RunContext, started: Started, outcome: Outcome) -> Answer:
    state, served = context.state, context.state.screening.verified
    citations = outcome.draft.citations(state.question, lambda: context.services.encoders.reranker)
    is_uncited = (
        outcome.status == "answered" and state.evidence.searches and not citations and not state.evidence.withheld
    )
    is_unsure, phrases = outcome.status == "answered" and outcome.draft.is_unsure, phrases_for(state.question)
    doubt = phrases.unsure_of_this if outcome.draft.text.startswith(phrases.unsure_of_this) else phrases.unsure
    unsure = Notice(code=UNSURE, message=doubt.rstrip(":："))
    conflict = Notice(code=CONFLICT, message=phrases.conflict)
    cited = zip(outcome.draft.cited, citations, strict=True)
    is_misread = any(each.passage.doubtful_pages & {citation.page, None} for each, citation in cited)
    picture = Notice(code="check_picture", message=phrases.check_picture)
    own = (_UNCITED, is_uncited), (unsure, is_unsure), (conflict, outcome.draft.is_disputed), (picture, is_misread)
    return Answer(
        **dict(started),
        status=outcome.status,
        stop_reason=outcome.stop_reason,
        answer=outcome.draft.text and context.lead + outcome.draft.text,
        agent=context.agent.name,
        agent_version=context.agent.version,
        model=context.answerer.name,
        usage=state.usage,
        citations=citations,
        steps=outcome.steps,
        warnings=[*state.warnings, *(warning for warning, holds in own if holds)],
        pending_approvals=outcome.pending,
        confidence=outcome.draft.confidence,
        verified=Verified(**dict(served)) if served and citations else None,
        sensitive_topic=state.screening.topic,
        contact=contact_of(state, outcome.draft, outcome.status) or None,
    )
