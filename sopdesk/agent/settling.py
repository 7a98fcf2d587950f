"""What the asker gets for a language model's last draft: the draft with its confidence, or the quoted rule."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sopdesk.agent.checks import relevance
from sopdesk.agent.checks.asides import admits_a_gap, only_asks
from sopdesk.agent.checks.statements import opens_with_a_gap, statements_of
from sopdesk.agent.context import RunContext
from sopdesk.agent.grounding import collaborators_results, needs_source, own_finding
from sopdesk.agent.quoting.reply import as_applied, laid_out, with_conflicts, with_quotes
from sopdesk.agent.withholding import withheld
from sopdesk.answering.drafts import Draft
from sopdesk.answering.evidence import Evidence
from sopdesk.answering.phrases import Phrases, phrases_for
from sopdesk.retrieval.results import Finding, Notice, Quote

_IN_DOUBT = 0.5
_OVERLOOKED = Notice(
    code="unsupported_claim", message="It says that the documents do not tell, and search found a rule."
)
_INCOMPLETE = Notice(code="unsupported_claim", message="It gives only a part of the list that was asked for.")
_NOT_THEIRS = Notice(
    code="unsupported_claim", message="Its source may not be the rule that holds for this person on that day."
)


async def settle(context: RunContext, faults: Sequence[Notice]) -> None:
    draft, phrases = context.draft, phrases_for(context.state.question)
    if faults:
        settled = await withheld(context, faults, phrases)
    elif draft.cited and not draft.says_not_found:
        settled = await _applied(context, phrases)
    elif (draft.says_not_found or context.state.stop_reason) and needs_source(context):
        settled = await _with_what_was_found(context, phrases)
    elif only_asks(draft.text) and needs_source(context):
        settled = await _with_the_sure_rule(context, phrases)
    else:
        return
    if settled.text != draft.text:
        context.withdraw()
        context.show(settled.text)
    context.draft = settled


async def _with_the_sure_rule(context: RunContext, phrases: Phrases) -> Draft:
    """A question back must not hide it."""
    finding = await own_finding(context)
    if not finding or finding.verdict != "sure":
        return context.draft
    draft = replace(context.draft, confidence=finding.confidence, is_copied=True)
    return _followed_by(finding.quotes, draft, finding, context.state.evidence, phrases)


async def _with_what_was_found(context: RunContext, phrases: Phrases) -> Draft:
    """A weak model overlooks answers, so the rule that would be quoted with no model is still shown."""
    draft, finding, evidence = context.draft, await own_finding(context), context.state.evidence
    if draft.says_not_found and not draft.cited and any(each.states_a_rule for each in statements_of(draft)):
        draft = replace(draft, text=phrases.not_found)  # it went on to guess
    elif draft.says_not_found and draft.cited and not admits_a_gap(draft.text):  # or only its status would tell
        draft = replace(draft, text=f"{phrases.unsure_of_this}\n\n{draft.text}")
    if not finding or finding.verdict not in ("sure", "unsure"):
        return with_conflicts(draft, evidence.disputes, evidence, phrases)
    if opens_with_a_gap(draft) and finding.verdict == "sure" and relevance.cites_what_was_found(draft, finding):
        return await withheld(context, [_OVERLOOKED], phrases)
    if draft.says_not_found and not draft.cited and admits_a_gap(draft.text):  # search doubts that, so it is not said
        lead_in = phrases.unsure_of_this if finding.verdict == "sure" else phrases.unsure
        return replace(
            laid_out(finding, evidence, replace(phrases, quoting=lead_in)), says_not_found=True, is_copied=True
        )
    opening = draft.text.strip() or (phrases.not_found if draft.says_not_found else phrases.stopped)
    return _followed_by(finding.quotes, replace(draft, text=opening, is_copied=True), finding, evidence, phrases)


async def _applied(context: RunContext, phrases: Phrases) -> Draft:
    draft, finding, evidence = context.draft, await own_finding(context), context.state.evidence
    if finding and finding.quotes and opens_with_a_gap(draft):
        return await withheld(context, [_OVERLOOKED], phrases)
    if _rests_on_another_rule(draft, finding, evidence):
        return await withheld(context, [_NOT_THEIRS], phrases)
    if finding and finding.verdict == "sure" and relevance.gives_a_part(draft, context.state.question, finding):
        return await withheld(context, [_INCOMPLETE], phrases)
    judged = await _judged(context, finding, phrases)
    if not finding:
        return with_conflicts(judged, evidence.disputes, evidence, phrases)
    # A weak model leaves out steps and picks nearby rules. Where only it is sure, search is mostly beside the point.
    is_worth_adding = finding.verdict == "sure" or (finding.verdict == "unsure" and judged.is_unsure)
    is_worth_adding = is_worth_adding and not _cited_collaborators(context)
    left = relevance.passed_over(await context.citations(judged), finding) if is_worth_adding else []
    return _followed_by(left, judged, finding, evidence, phrases)


def _followed_by(quotes: list[Quote], draft: Draft, finding: Finding, evidence: Evidence, phrases: Phrases) -> Draft:
    """By these of the finding's quotes, and then by what disagrees with anything that is cited."""
    if quotes:
        lead_in = phrases.found_anyway if finding.verdict == "sure" else phrases.nearest_anyway
        draft = replace(draft, text=f"{draft.text}\n\n{lead_in}")
        draft = with_quotes(draft, finding.model_copy(update={"quotes": quotes}), evidence, phrases)
    if relevance.cites_what_was_found(draft, finding):
        return as_applied(draft, finding, evidence, phrases)
    return with_conflicts(draft, evidence.disputes, evidence, phrases)


def _rests_on_another_rule(draft: Draft, finding: Finding | None, evidence: Evidence) -> bool:
    """On one that is overruled, of another day, or for other people. Where that is open, a model may not pick."""
    if any(cited.rests_on(each) for each in evidence.disputes if each.is_overruled for cited in draft.cited):
        return True
    if not finding or not finding.quotes:
        return False
    first, cited = finding.quotes[0].passage, draft.passages[0]
    if finding.standing in ("depends", "others") or not finding.is_of_that_day:
        return True
    is_another = (cited.document_id, cited.edition) != (first.document_id, first.edition)
    return is_another and (finding.standing == "own" or bool(finding.day_asked))


async def _judged(context: RunContext, finding: Finding | None, phrases: Phrases) -> Draft:
    draft, told = context.draft, _cited_collaborators(context)
    if told or not finding:
        confidence = min((data["confidence"] for data in told if data.get("confidence") is not None), default=None)
        is_unsure = any(data.get("unsure") for data in told)
    else:
        async with context.services.ticket.turn():
            confidence = await asyncio.to_thread(_confidence, context, finding)
        is_unsure = confidence < finding.sure_from
    text = f"{phrases.unsure_of_this}\n\n{draft.text}" if is_unsure else draft.text
    rules = tuple(quote.text for quote in finding.quotes) if finding else ()
    return replace(draft, text=text, confidence=confidence, is_unsure=is_unsure, rules=rules)


def _confidence(context: RunContext, finding: Finding) -> float:
    draft, question = context.draft, " ".join(dict.fromkeys(filter(None, [finding.topic, context.state.question])))
    signals = relevance.signals_of_relevance(draft, question, finding, context.services.encoders)
    return round(min(relevance.chance_it_answers(signals), _IN_DOUBT if admits_a_gap(draft.text) else 0.99), 3)


def _cited_collaborators(context: RunContext) -> list[dict[str, Any]]:
    evidence, cited = context.state.evidence, context.draft.passages
    told = (result.data for result in collaborators_results(context))
    return [data for data in told if any(evidence.get(each["n"]) in cited for each in data.get("sources", []))]
