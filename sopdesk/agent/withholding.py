"""What the asker gets in place of an answer that has failed its checks."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from sopdesk.agent.checks.check import faults_in
from sopdesk.agent.checks.reports import other_tools
from sopdesk.agent.context import RunContext
from sopdesk.agent.grounding import collaborators_results, own_finding
from sopdesk.agent.quoting import relay
from sopdesk.agent.quoting.reply import laid_out
from sopdesk.answering.answers import FAULTS, WITHHELD, Withheld
from sopdesk.answering.drafts import Cited, Draft
from sopdesk.answering.phrases import Phrases
from sopdesk.retrieval.results import Finding, Notice, Quote
from sopdesk.tools.builtin.arithmetic import sum_asked
from sopdesk.tools.builtin.calculator import CALCULATOR


async def withheld(context: RunContext, faults: Sequence[Notice], phrases: Phrases) -> Draft:
    """The warnings give only the kinds of fault, since their details repeat what was wrong."""
    state, tools = context.state, context.for_tools()
    state.evidence.withheld.append(Withheld(draft=context.draft.text, faults=[*faults]))
    for fault in faults:
        tools.warn(fault.code, FAULTS[fault.code])
    tools.warn(WITHHELD, phrases.withheld)
    acting = {tool.name for tool in context.tools if tool.has_side_effects}
    for step in (step for step in state.steps if step.tool in acting and step.result.success):
        tools.warn("side_effect_done", f"The tool {step.tool} had already finished.")
    if any(tool.name == CALCULATOR.name for tool in context.tools) and (
        worked := sum_asked(state.question, state.today)
    ):
        return Draft(" = ".join(worked), is_copied=True)
    finding = await own_finding(context)
    if finding and (finding.verdict == "sure" or not other_tools(state)):
        return _quoted(context, finding, replace(phrases, quoting=f"{phrases.withheld} {phrases.quoted_instead}"))
    relayed = [relay.relayed(result, state.evidence) for result in collaborators_results(context)]
    if not relayed:
        return Draft(f"{phrases.withheld} {phrases.ask_hr}", says_not_found=True, is_copied=True)
    return await _if_it_fits(context, relay.best_of(relayed), phrases)


async def _if_it_fits(context: RunContext, relayed: Draft, phrases: Phrases) -> Draft:
    """A collaborator answered the model's wording of the question, which may have another figure or language."""
    state = context.state
    async with context.services.ticket.turn():
        faults = await asyncio.to_thread(faults_in, relayed, state, context.services.encoders, False)
    if not relayed.cited or not any(each.code in ("wrong_bracket", "wrong_language") for each in faults):
        return replace(relayed, is_copied=True)
    anew = Draft(cited=tuple(Cited(each, None) for each in relayed.passages))
    cited = zip(relayed.passages, await context.citations(anew), strict=True)
    finding = Finding(verdict="unsure", confidence=None, quotes=[Quote(passage=p, text=c.quote) for p, c in cited])
    return _quoted(context, finding, phrases)


def _quoted(context: RunContext, finding: Finding, phrases: Phrases) -> Draft:
    return replace(laid_out(finding, context.state.evidence, phrases), is_copied=True)
