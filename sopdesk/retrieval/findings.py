"""What a search concludes, in a form that can be laid out as an answer."""

from collections.abc import Mapping

from sopdesk.retrieval.inquiry import Inquiry
from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.picks import Pick
from sopdesk.retrieval.results import NOT_FOUND_BELOW, Finding, Quote, Verdict
from sopdesk.retrieval.selection import passage_of
from sopdesk.retrieval.weights import probability
from sopdesk.text.dates import find_periods
from sopdesk.text.markers import is_list_item
from sopdesk.text.quantities import find_quantities
from sopdesk.text.rules import Rule, rule_around


def finding_of(
    inquiry: Inquiry, base_names: Mapping[str, str], sure_from: float, chance: float | None = None
) -> Finding:
    """`chance` stands in for the inquiry's own."""
    chance, overview = probability(inquiry.log_odds) if chance is None else chance, inquiry.overview
    confidence = round(inquiry.chance_meant * chance, 3)
    verdict: Verdict = "sure" if confidence >= sure_from else "unsure" if confidence >= NOT_FOUND_BELOW else "not_found"
    quotes = [quote_of(pick, base_names) for pick in inquiry.picks]
    if overview:  # the documents do have these sections, and one that was asked for by name needs no judging
        verdict = "sure" if overview.is_named or verdict == "sure" else "unsure"
        known = None if overview.is_named else confidence
        return Finding(verdict=verdict, confidence=known, quotes=quotes, sections_left_out=overview.sections_left_out)
    if outside := _outside_every_bracket(inquiry):
        return Finding(verdict="outside_brackets", confidence=None, quotes=[quote_of(outside, base_names)])
    quotes = [] if verdict == "not_found" else quotes
    return Finding(verdict=verdict, confidence=confidence, quotes=quotes, lists_cases=_lists_cases(inquiry))


def quote_of(pick: Pick, base_names: Mapping[str, str]) -> Quote:
    span = pick.rule.span
    around = widen(pick.chunk.section, span)
    passage = passage_of(pick.chunk, around if around.holds(span) else span, base_names, span.start)
    rule = pick.rule
    return Quote(
        passage=passage, text=pick.text, lead_in=rule.lead_in, lines_left_out=rule.left_out, columns=rule.columns
    )


def _outside_every_bracket(inquiry: Inquiry) -> Pick | None:
    """The rule is the right one, yet none of its lines applies. Showing a neighbouring bracket would mislead."""
    if not inquiry.lines:
        return None
    best = inquiry.lines[0]
    chunk = best.chunk
    cases = [line.case for line in inquiry.lines if line.case and line.chunk.section_id == chunk.section_id]
    around = rule_around(chunk.section.text, best.span).span
    if any(case.holds for case in cases) or not (case := next((c for c in cases if c.span.overlaps(around)), None)):
        return None
    return Pick(chunk, Rule(case.span, case.lead_in))


def _lists_cases(inquiry: Inquiry) -> bool:
    """The question gives a figure or a date, and the rule lists cases that it could not be held against."""
    query = inquiry.query
    if (
        not inquiry.picks
        or any(line.case for line in inquiry.lines)
        or not (query.gives_figure or find_periods(query.text))
    ):
        return False
    listed = [line for line in inquiry.picks[0].text.split("\n") if is_list_item(line) or line.startswith("|")]
    return query.shape == "rule" and sum(any(q.unit != "number" for q in find_quantities(line)) for line in listed) > 1
