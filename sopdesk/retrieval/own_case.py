"""Narrows a rule to the asker's case: the bracket of their length of service, or the line of the year they name."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from sopdesk.retrieval.brackets import cases_of
from sopdesk.retrieval.inquiry import Inquiry
from sopdesk.retrieval.picks import Outline, Pick, merged
from sopdesk.retrieval.query import Query
from sopdesk.text import service
from sopdesk.text.asking import clause_around
from sopdesk.text.brackets import is_label, is_scale_of_service, judge_labels
from sopdesk.text.dates import Period, find_periods, is_stamp
from sopdesk.text.fold import fold
from sopdesk.text.markers import is_list_item
from sopdesk.text.rules import Rule, with_exceptions
from sopdesk.text.sections import line_spans
from sopdesk.text.service import Service

_WITH_OTHER_EMPLOYERS = re.compile(r"累计工作|参加工作|社会工龄|\b(?:previous|prior|other) employers?\b")


def without_hire_date(question: str, today: date) -> str:
    """Its words would draw the search to the guide for new starters."""
    if not (hired := service.hire_date_in(question, today)):
        return question
    rest = " ".join(f"{question[: hired.start]} {question[hired.end :]}".split())
    return rest if len(re.findall(r"\w", rest)) > 2 else question


def service_of(questions: Sequence[str], query: Query, profile: date | None, today: date, on: date) -> Service | None:
    """`questions` are the conversation's, oldest first. What they say wins over the profile."""
    *earlier, question = questions
    if (hired := service.hire_date_in(question, today)) and service.is_anothers(question, hired):
        question = fold(question).replace(clause_around(fold(question), hired.start)[0], "")
    elif hired:
        return None if service.states_service(query.question) else _service(hired, on)
    if (
        service.states_service(f"{question} {query.text}")
        or query.shape in ("summary", "all")
        or service.tells_of_joining(question)
    ):
        return None
    is_own = not service.is_about_someone_else(f"{query.topic} {question}")
    if not service.asks_for_own_case(question, query.wants_figure or bool(query.topic)):
        return None
    for before in reversed(earlier):
        is_same_person = is_own if not service.is_about_someone_else(before) else bool(query.topic)
        if is_same_person and (hired := service.hire_date_in(before, today)):
            return _service(hired, on)
    if profile and is_own and profile <= on:
        return Service(earliest=profile, latest=profile, on=on, is_from_profile=True)
    return None


def narrow_to_service(inquiry: Inquiry, served: Service, outline: Outline) -> bool | None:
    """Whether a bracket holds. None if its rule does not go by service with this employer.

    Asked for a figure, a scale of service goes before the neighbouring rules that were quoted with it.
    """
    picks = [] if inquiry.overview else inquiry.picks
    beside_the_first = [each for each in picks if each.chunk.document_id == picks[0].chunk.document_id]
    for pick in beside_the_first if inquiry.query.wants_figure else picks[:1]:
        found = [each for figures in served.as_figures for each in _brackets(pick, figures, outline)]
        if found and not _WITH_OTHER_EMPLOYERS.search(fold(pick.chunk.section.text)):
            if held := [bracket for bracket, holds in found if holds]:
                others = (each for each in picks if each.chunk.document_id != pick.chunk.document_id)
                inquiry.picks = merged([*_joined(held), *(picks[:1] if pick is not picks[0] else ()), *others])
            return bool(held)
    return None


def narrow_to_year(inquiry: Inquiry, year: int) -> bool:
    """Whether its rule speaks of that year. Of a list with a line for each year, only that line is kept."""
    if not inquiry.picks or inquiry.overview:
        return False
    first = inquiry.picks[0]
    section, text = first.chunk.section, first.chunk.section.text
    dated = {
        line: periods
        for line in line_spans(text)
        if not is_stamp(line.of(text)) and (periods := find_periods(line.of(text)))
    }
    listed = [line for line in dated if is_list_item(line.of(text)) or section.table_at(line.start)]
    own = [line for line in listed if dated[line][0].first.year == year]
    if own and len(own) < len(listed) and any(first.rule.span.overlaps(line) for line in listed):
        inside = [line for line in own if first.rule.span.overlaps(line)]
        table = section.table_at(own[0].start)
        lead_in = table.header.of(text) if table else first.rule.lead_in
        inquiry.picks = merged([Pick(first.chunk, Rule(line, lead_in)) for line in inside or own])
        return True
    spoken = [each for line, its in dated.items() if first.rule.span.overlaps(line) for each in its]
    return any(each.first.year == year for each in (*spoken, *find_periods(" ".join(section.headings[1:]))))


def _service(hired: Period, on: date) -> Service | None:
    return Service(earliest=hired.first, latest=min(hired.last, on), on=on) if hired.first <= on else None


def _brackets(pick: Pick, figures: str, outline: Outline) -> Iterator[tuple[Pick, bool]]:
    """Those of the pick's rule, each with whether it holds."""
    chunk, text, headings = pick.chunk, pick.chunk.section.text, pick.chunk.section.headings
    if headings and is_label(headings[-1]):
        beside = [each for each in outline(chunk) if each.section.headings[:-1] == headings[:-1]]
        verdicts = judge_labels(figures, [each.section.headings[-1] for each in beside])
        for each in beside if is_scale_of_service(" ".join([*headings[-2:], *verdicts])) else ():
            if (label := each.section.headings[-1]) in verdicts:
                yield Pick(each, Rule(each.span)), verdicts[label]
        return
    cases = cases_of(figures, text)
    touched = [case for case in cases if case.span.overlaps(pick.rule.span) or (case.lead_in or "\0") in pick.text]
    lead_ins = {case.lead_in for case in touched}
    is_transposed = any(case.columns for case in touched)  # then the pick has chosen the rows already
    cases = tuple(touched if is_transposed else (case for case in cases if case.lead_in in lead_ins))
    if cases and is_scale_of_service(" ".join(f"{case.lead_in} {case.span.of(text)}" for case in cases)):
        for case in cases:
            yield Pick(chunk, Rule(with_exceptions(text, case.span), case.lead_in, columns=case.columns)), case.holds


def _joined(picks: Sequence[Pick]) -> list[Pick]:
    """A hire date that is known only roughly may hold two columns of one row."""
    by_line: dict[object, Pick] = {}
    for pick in picks:
        known = by_line.get(key := (pick.chunk.section_id, pick.rule.span), pick)
        columns = tuple(sorted({*known.rule.columns, *pick.rule.columns}))
        by_line[key] = Pick(pick.chunk, Rule(pick.rule.span, pick.rule.lead_in, columns=columns))
    return list(by_line.values())
