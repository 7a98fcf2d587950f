"""Finds a figure or detail that is in the cited passage, but belongs to another rule, row, column or period."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from sopdesk.agent.checks.asides import CLAUSE
from sopdesk.agent.checks.details import Detail, borne_out_by, details_in
from sopdesk.agent.checks.figures import Source, claims_of, figures_in
from sopdesk.agent.checks.statements import Fact, Statement, shared_words
from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.results import Notice
from sopdesk.text.fold import fold
from sopdesk.text.markers import leading_marker
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.sections import line_spans

_CLEARLY_BETTER, _CLEARLY_MORE_WORDS = 2.0, 0.9
_AND = re.compile(r" and (?=\D{0,20}\d)")  # 5 mph indoors and 8 mph outside
_PERIODS = {
    "hour": r"每个?小时|/ ?(?:小时|h(?:ou)?r)|时薪|\b(?:(?:per|an|each) hour|hourly)\b",
    "day": r"每[日天晚夜班]|/ ?(?:[日天晚班]|day|night)|[一按][日天晚](?= ?\d)"
    r"|\b(?:(?:per|an?|each) (?:day|night|shift)|daily)\b",
    "week": r"每[周星]|/ ?(?:周|week)|\b(?:(?:per|a|each|every) week|weekly)\b",
    "month": r"每个?月|/ ?(?:月|month)|按月|(?<![\d一二三四五六七八九十个])月(?=[缴付领])"
    r"|\b(?:(?:per|a|each|every) month|monthly)\b",
    "year": r"每一?年|/ ?(?:年|year)|[全一]年(?![半以未])"
    r"|\b(?:(?:per|a|each|every) (?:calendar )?(?:year|annum)|yearly|annually)\b",
}
_DISTANCES = {"mile": r"每英里|\b(?:per|a) mile\b", "kilometre": r"每公里|/ ?(?:公里|km)|\b(?:per|a) (?:km|kilomet)"}
_DAYS = {
    "working": r"工作[日天]|营业日|\b(?:working|business|work) ?days?",
    "calendar": r"(?:日历|自然)[日天]|calendar days?",
}


@dataclass(frozen=True)
class _Claimed:
    written: str
    clause: str  # of the statement
    is_in: Callable[[str], bool]
    rivals_in: Callable[[str], list[str]]  # as written: others of its kind that the answer does not give


def misplaced(statement: Statement, answer: str, question: str, given: str, reranker: Reranker) -> Iterator[Notice]:
    """`given` is what the asker and the tools have supplied."""
    claims = claims_of(statement.text, statement.passages)
    for claimed in _claimed(claims, statement, answer, question, given):
        holders = [fact for fact in statement.facts if claimed.is_in(fact.text)]
        if not holders or any(claimed.is_in(fact.heading) for fact in holders):
            continue
        own = (each for each in CLAUSE.findall(statement.text) if claimed.written in each or not figures_in(each))
        about = " ".join([question, *own]).replace(claimed.written, " ")
        rival = _better_row(statement, claimed, holders, about) or _better_clause(claimed, holders, question)
        if rival := rival or _better_fact(statement, claimed, holders, about, reranker):
            message = f"“{claimed.written}” belongs to another rule or row than the one asked about: “{rival[:200]}”."
            yield Notice(code="misplaced_figure", message=message)
    yield from _wrong_periods(claims, statement, given)
    yield from _wrong_clause(statement, question, reranker)


def _wrong_clause(statement: Statement, question: str, reranker: Reranker) -> Iterator[Notice]:
    """It gives the number of the item beside the one that it restates."""
    asked = details_in(question)
    named = [each for each in details_in(statement.text) if each.kind == "clause" and not each.is_among(asked)]
    if not named or not statement.facts:
        return
    (best_score, best), *rest = statement.ranked(f"{question} {statement.text}", reranker)
    likely = [best, *(fact for score, fact in rest if best_score - score < _CLEARLY_BETTER)]
    lines = [[*line_spans(fact.passage.text)][fact.line].of(fact.passage.text) for fact in likely]
    own = borne_out_by(*lines, *(text for fact in likely for text in (fact.passage.section, fact.lead_in)))
    if all(map(leading_marker, lines)) and not any(each.is_among(own) for each in named):
        message = f"Clause or step {named[0].written} is not the one that says this: “{lines[0][:200]}”."
        yield Notice(code="misplaced_figure", message=message)


def _claimed(claims: str, statement: Statement, answer: str, question: str, given: str) -> Iterator[_Claimed]:
    supplied, stated, source = Source([given]), Source([answer]), cache(lambda text: Source([text]))

    def other_figures(quantity: Quantity, text: str) -> list[str]:
        alike = (each for each in find_quantities(text) if each.dimension == quantity.dimension)
        return [text[each.start : each.end] for each in alike if not stated.has(each) and not supplied.has(each)]

    def other_details(detail: Detail, text: str) -> list[str]:
        known = borne_out_by(answer, given)
        return [each.written for each in details_in(text) if each.kind == detail.kind and not each.is_among(known)]

    picks_a_bracket = statement.picks_a_bracket(question)
    for figure in () if picks_a_bracket else figures_in(claims):
        if not supplied.has(quantity := figure.quantity):
            is_in = partial(lambda quantity, text: source(text).has(quantity), quantity)
            yield _Claimed(figure.written, _clause_at(claims, quantity.start), is_in, partial(other_figures, quantity))
    for detail in details_in(statement.text) if statement.states_a_rule else ():
        has_own_check = detail.kind == "clause" or (detail.kind == "role" and picks_a_bracket)
        if not has_own_check and not detail.is_among(borne_out_by(given)):
            is_in = partial(lambda detail, text: detail.is_among(borne_out_by(text)), detail)
            yield _Claimed(
                detail.written, _clause_at(statement.text, detail.start), is_in, partial(other_details, detail)
            )


def _better_row(statement: Statement, claimed: _Claimed, holders: list[Fact], about: str) -> str:
    """Rows read alike to the reranker, but the words that name one tell them apart."""
    rows = [fact for fact in statement.facts if fact.cells]
    if not all(fact.cells for fact in holders):
        return ""
    words = dict(zip(rows, shared_words(about, [" ".join(dict(row.cells).values()) for row in rows]), strict=True))
    best = max(rows, key=words.__getitem__)
    columns = {name for row in holders for name, value in row.cells if claimed.is_in(f"{name}: {value}")}
    is_better = words[best] - max(words[row] for row in holders) >= _CLEARLY_MORE_WORDS
    return best.text if is_better and any(name in columns and value for name, value in best.cells) else ""


def _better_fact(statement: Statement, claimed: _Claimed, holders: list[Fact], about: str, reranker: Reranker) -> str:
    if not any(claimed.rivals_in(fact.text) for fact in statement.facts if fact not in holders):
        return ""
    (best_score, best), *rest = statement.ranked(about, reranker)
    held_score = next((score for score, fact in rest if fact in holders), float("-inf"))
    words = dict(zip(statement.facts, shared_words(about, [fact.text for fact in statement.facts]), strict=True))
    has_more_words = words[best] - max(words[fact] for fact in holders) >= _CLEARLY_MORE_WORDS
    lead = _CLEARLY_BETTER / (3 if has_more_words else 1)
    is_better = best not in holders and claimed.rivals_in(best.text) and best_score - held_score >= lead
    return best.text if is_better else ""


def _better_clause(claimed: _Claimed, holders: Sequence[Fact], question: str) -> str:
    """One sentence may hold several rules, and a row several columns."""
    fit = shared_words(f"{question} {claimed.clause}", [fact.text for fact in holders])
    clauses = [part for each in CLAUSE.findall(holders[fit.index(max(fit))].text) for part in _AND.split(each)]
    rivals = [clause for clause in clauses if not claimed.is_in(clause) and claimed.rivals_in(clause)]
    own = [clause for clause in clauses if claimed.is_in(clause)]
    if not (rivals and own):
        return ""
    shared = shared_words(f"{question} {claimed.clause}".replace(claimed.written, " "), [*own, *rivals])
    best = max(range(len(rivals)), key=lambda at: shared[len(own) + at])
    return rivals[best].strip() if shared[len(own) + best] - max(shared[: len(own)]) >= _CLEARLY_MORE_WORDS else ""


def _wrong_periods(claims: str, statement: Statement, given: str) -> Iterator[Notice]:
    """So much a week is not so much a month, and working days are not calendar days."""
    for figure in figures_in(claims):
        holders = [fact.in_context for fact in statement.facts if Source([fact.text]).has(figure.quantity)]
        if not holders or Source([given]).has(figure.quantity):
            continue
        clause = _clause_at(claims, figure.quantity.start)
        for names, text in ((_PERIODS, clause), (_DISTANCES, clause), (_DAYS, figure.written)):
            said, meant = _named(names, text), _named(names, "\n".join(holders))
            meant = meant or ({"calendar"} if names is _DAYS else set())  # plain days are all days
            if said and meant and said.isdisjoint(meant):
                message = f"“{figure.written}” is counted in another way in the cited passage: “{holders[0][:200]}”."
                yield Notice(code="misplaced_figure", message=message)


def _named(names: dict[str, str], text: str) -> set[str]:
    return {name for name, pattern in names.items() if re.search(pattern, fold(text))}


def _clause_at(text: str, position: int) -> str:
    return next((clause[0] for clause in CLAUSE.finditer(text) if position < clause.end()), text)
