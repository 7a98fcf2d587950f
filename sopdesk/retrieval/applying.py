"""From a question's best reading to the rule that applies: on which day, to whom, and in which bracket."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from sopdesk.access.profiles import hire_date_of
from sopdesk.retrieval import own_case, which_day
from sopdesk.retrieval.candidates import Hit
from sopdesk.retrieval.disputes import with_disputes
from sopdesk.retrieval.findings import finding_of, quote_of
from sopdesk.retrieval.inquiry import Inquiry
from sopdesk.retrieval.picks import Pick
from sopdesk.retrieval.reach import Reach, Search
from sopdesk.retrieval.results import DEFAULT_TOP_K, NOT_FOUND_BELOW, Finding, Passage
from sopdesk.retrieval.selection import best_passages
from sopdesk.retrieval.supplements import Rules, rules_for
from sopdesk.retrieval.weights import probability
from sopdesk.retrieval.whom import Whom, whom_for
from sopdesk.retrieval.windows import windows_of
from sopdesk.store.database import Database
from sopdesk.text.dates import Period
from sopdesk.text.fold import fold
from sopdesk.text.service import Service, speaks_of_oneself

if TYPE_CHECKING:
    from sopdesk.retrieval.search import Searcher


@dataclass(frozen=True)
class _OnADay:
    reach: Reach
    rules: Rules
    aside: Inquiry | None = None  # of every document, if some were set aside. It has not been judged


@dataclass
class Applying:
    """One search. `reading` is of the general rules alone, on the day of `reach`."""

    searcher: "Searcher"
    database: Database
    reach: Reach
    asked: Search
    reading: Inquiry
    today: date
    _day_asked: date | None = field(default=None, init=False)
    _is_of_that_day: bool = field(default=True, init=False)

    def result(self, sure_from: float) -> tuple[Finding, list[Passage]]:
        found = self._on_its_day()
        rules, names = found.rules, self.reach.base_names
        served, is_outside = self._own_bracket(found) if self.asked.question else (None, False)
        finding = finding_of(rules.first, names, sure_from, rules.chance)
        if finding.verdict == "sure" and (rules.standing == "others" or is_outside or not self._is_of_that_day):
            finding = finding.model_copy(update={"verdict": "unsure"})
        if finding.quotes:
            applied = {
                "standing": rules.standing,
                "beside": [quote_of(pick, names) for each in rules.beside for pick in _first_rule(each)],
                "service": served,
                "day_asked": self._day_asked,
                "is_of_that_day": self._is_of_that_day,
            }
            finding = finding.model_copy(update=applied)
        passages = self._passages(found)
        if not self.asked.question:
            return finding, passages
        disputes = self.searcher.disputes(
            found.reach, [*passages, *(q.passage for q in (*finding.quotes, *finding.beside))]
        )
        return with_disputes(finding, disputes), passages

    @cached_property
    def _own_words(self) -> str:
        """With the question that this one follows on from."""
        question = self.asked.question or self.asked.text
        return question if question != self.asked.text else self.reading.query.text

    @cached_property
    def _period(self) -> Period | None:
        is_now = which_day.asks_for_now(self.asked.question or self.asked.text)
        return None if is_now else which_day.period_asked(self._own_words, self.today)

    @cached_property
    def _whom(self) -> Whom:
        """A follow-up is about the same people, unless it names others or the asker."""
        query = self.reading.query
        is_a_models = self.asked.question not in ("", self.asked.text)
        latest = whom_for(self.asked.question if is_a_models else query.question, self.reach)
        if latest.names or not query.topic or speaks_of_oneself(query.question):
            return latest
        return whom_for(query.topic, self.reach)

    def _on_its_day(self) -> _OnADay:
        now = self._for_whom(self.reach, self.reading)
        if not (period := self._period):
            return now
        # In "the bonus for 2025" the year is the subject, if today's text speaks of it.
        if own_case.narrow_to_year(now.rules.first, period.first.year) and now.rules.first.log_odds >= -1:
            return now
        day = self.asked.as_of or which_day.day_in(period, self.today)
        if self.asked.as_of or self.searcher.has_dates(self.reach):
            then_reach = self.reach.general(day)
            undated = self._read_again(then_reach, self.reading, partial(which_day.without_dates, today=self.today))
            then = self._for_whom(then_reach, undated)
            is_found = probability(then.rules.first.log_odds) >= max(
                NOT_FOUND_BELOW, probability(now.rules.first.log_odds) / 2
            )
            if is_found and (holds := self._holds(then, day)) is not None:
                self._day_asked, self._is_of_that_day = day, holds
                return then
            if not self.asked.as_of and self._holds(now, day) is False:
                self._day_asked, self._is_of_that_day = day, False
        return now

    def _holds(self, found: _OnADay, day: date) -> bool | None:
        if not (picks := found.rules.first.picks):
            return None
        with self.database.reading() as connection:
            return which_day.holds_on(connection, self.reach.catalogue, picks[0].chunk, day)

    def _for_whom(self, reach: Reach, general: Inquiry) -> _OnADay:
        if not reach.scope.without:
            return _OnADay(reach, Rules(general))
        whom, searcher, unjudged = self._whom, self.searcher, replace(self.asked, rerank=False, for_answer=False)
        question, topic = (whom.unnamed(each) for each in (general.query.question, general.query.topic))
        everything = searcher.read(reach.without(frozenset()), unjudged, question or general.query.question, topic)
        if not (self.asked.rerank or self.asked.for_answer):
            return _OnADay(reach, Rules(general), everything)
        if whom.names and question:  # a general rule may have a row for the office, or know nothing of it
            unnamed, quoted = (
                self._read_again(reach, general, whom.unnamed),
                fold(" ".join(p.text for p in general.picks[:1])),
            )
            has_a_row = general.log_odds > unnamed.log_odds and any(name in quoted for name in whom.names)
            general = general if has_a_row else unnamed
        ended = reach.catalogue.out_of_force(reach.scope.day)
        hits = [each.hit for each in everything.candidates if each.chunk.document_id not in ended]
        in_force = reach.without(ended)

        def judged(some: list[Hit]) -> Inquiry:
            return searcher.inquiry_into(in_force, self.asked, everything.query, everything.towards, some)

        hits.sort(key=lambda hit: -hit.rough)
        return _OnADay(reach, rules_for(whom, general, hits, judged, searcher.encoders.embedder.floor), everything)

    def _read_again(self, reach: Reach, before: Inquiry, edit: Callable[[str], str]) -> Inquiry:
        question, topic = edit(before.query.question), edit(before.query.topic)
        again = self.searcher.read(
            reach, self.asked, question or topic or before.query.question, topic if question else ""
        )
        again.chance_meant = before.chance_meant
        return again

    def _own_bracket(self, found: _OnADay) -> tuple[Service | None, bool]:
        """Also whether it is outside every bracket."""
        with self.database.reading() as connection:
            profile = hire_date_of(connection, self.reach.caller)
        questions, day = [*self.asked.earlier, self.asked.question], found.reach.scope.day
        period = None if self.asked.as_of else self._period
        day = which_day.day_in(period, self.today) if period else day
        if not (served := own_case.service_of(questions, self.reading.query, profile, self.today, day)):
            return None, False
        if period and day != self.today:  # in the course of a year, someone may pass into the next bracket
            served = served.model_copy(update={"latest": min(served.latest + (day - period.first), day)})
        outline = cache(partial(self.searcher.outline, found.reach.without(frozenset()).scope))
        every = (found.rules.first, *found.rules.beside)
        held = [own_case.narrow_to_service(each, served, lambda it: outline(it.document_id)) for each in every]
        return (None if set(held) == {None} else served), held[0] is False

    def _passages(self, found: _OnADay) -> list[Passage]:
        """The rule that applies comes first. What was set aside comes last, and a model is not shown it."""
        asked, rules = self.asked, found.rules

        def best(inquiry: Inquiry) -> list[Passage]:
            windows = inquiry.windows if asked.rerank else windows_of(inquiry.query, inquiry.candidates)
            return best_passages(windows, self.reach.base_names, max(asked.top_k, DEFAULT_TOP_K), asked.explain)

        if not found.aside:
            return best(rules.first)[: asked.top_k]
        first, *beside = (best(each) for each in (rules.first, *rules.beside))
        every = best(found.aside)[: asked.top_k]
        ended = found.reach.catalogue.out_of_force(found.reach.scope.day)
        aside = [each for each in every if each.document_id in found.reach.scope.without]
        own = [p for p in aside if p.document_id not in ended and not self._whom.groups.isdisjoint(p.applies_to)]
        leading = [*first[:1], *(each[0] for each in beside if each)]
        if not rules.first.lines:  # nothing was judged
            theirs = [each for each in every if each in own or each not in aside]
            leading = [*(each for each in own if each in theirs[:2]), *leading]
        last = sorted(own if asked.question else aside, key=lambda each: (each.document_id in ended, each not in own))
        rest = [*first[1:], *(passage for each in beside for passage in each[1:])]
        ordered = [*leading, *rest[: max(asked.top_k - len(leading) - len(last), 0)], *last, *rest]
        distinct = [each for at, each in enumerate(ordered) if not any(_repeats(each, other) for other in ordered[:at])]
        scores = sorted((each.score for each in distinct), reverse=True)
        return [
            each.model_copy(update={"score": score})
            for each, score in zip(distinct[: asked.top_k], scores, strict=False)
        ]


def _first_rule(inquiry: Inquiry) -> list[Pick]:
    return [pick for pick in inquiry.picks if pick.chunk.section_id == inquiry.picks[0].chunk.section_id]


def _repeats(passage: Passage, other: Passage) -> bool:
    return passage.document_id == other.document_id and (passage.text in other.text or other.text in passage.text)
