"""What a search concludes, in a form that can be laid out as an answer."""

import re
from collections.abc import Mapping

from sopdesk.retrieval.inquiry import Inquiry
from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.picks import Pick
from sopdesk.retrieval.results import Finding, Quote, Verdict
from sopdesk.retrieval.selection import passage_of
from sopdesk.retrieval.weights import probability
from sopdesk.text.fold import fold
from sopdesk.text.markers import is_list_item
from sopdesk.text.quantities import find_quantities
from sopdesk.text.rules import Rule, rule_around

NOT_FOUND_BELOW = 0.1
_YEAR = re.compile(r"(?<!\d)(?:(?:19|20)\d\d(?!\d)|1[01]\d ?年)")  # Western, or of the Republic of China


def finding_of(inquiry: Inquiry, base_names: Mapping[str, str], sure_from: float) -> Finding:
    confidence, overview = round(inquiry.chance_meant * probability(inquiry.log_odds), 3), inquiry.overview
    verdict: Verdict = "sure" if confidence >= sure_from else "unsure" if confidence >= NOT_FOUND_BELOW else "not_found"
    quotes = [_quote(pick, base_names) for pick in inquiry.picks]
    if overview:  # the documents do have these sections, and one that was asked for by name needs no judging
        verdict = "sure" if overview.is_named or verdict == "sure" else "unsure"
        known = None if overview.is_named else confidence
        return Finding(verdict=verdict, confidence=known, quotes=quotes, sections_left_out=overview.sections_left_out)
    if outside := _outside_every_bracket(inquiry):
        return Finding(verdict="outside_brackets", confidence=None, quotes=[_quote(outside, base_names)])
    quotes = [] if verdict == "not_found" else quotes
    return Finding(verdict=verdict, confidence=confidence, quotes=quotes, lists_cases=_lists_cases(inquiry))


def _quote(pick: Pick, base_names: Mapping[str, str]) -> Quote:
    span = pick.rule.span
    around = widen(pick.chunk.section, span)
    passage = passage_of(pick.chunk, around if around.holds(span) else span, base_names, span.start)
    return Quote(passage=passage, text=pick.text, lead_in=pick.rule.lead_in, lines_left_out=pick.rule.left_out)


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
        or not (query.gives_figure or _YEAR.search(fold(query.text)))
    ):
        return False
    listed = [line for line in inquiry.picks[0].text.split("\n") if is_list_item(line) or line.startswith("|")]
    return query.shape == "rule" and sum(any(q.unit != "number" for q in find_quantities(line)) for line in listed) > 1
