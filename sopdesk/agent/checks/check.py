"""Checks an answer against what its conversation retrieved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from sopdesk.agent.checks.asides import only_asks
from sopdesk.agent.checks.brackets import wrong_brackets
from sopdesk.agent.checks.claims import unsupported_claims
from sopdesk.agent.checks.details import Detail, borne_out_by, details_in
from sopdesk.agent.checks.figures import Source, addresses_in, claims_of, figures_in, parts_of
from sopdesk.agent.checks.language import wrong_language
from sopdesk.agent.checks.neighbours import misplaced
from sopdesk.agent.checks.reports import is_report
from sopdesk.agent.checks.statements import Statement, statements_of
from sopdesk.agent.checks.tool_figures import ToolFigures, tool_figures_of
from sopdesk.agent.checks.verdicts import wrong_verdict
from sopdesk.agent.state import RunState
from sopdesk.answering.drafts import MARKER, Draft
from sopdesk.encoders.loading import Encoders
from sopdesk.retrieval.results import Notice
from sopdesk.text.asking import codes_in
from sopdesk.text.fold import fold
from sopdesk.text.quantities import Quantity, find_quantities

_MOST_FAULTS = 10
_SPEAKS_OF_NOW = re.compile(
    r"今[天日年]|[本这]个?[月周]|现在|目前|截至|\b(?:today|now|currently|as of|this (?:week|month|year))\b"
)
_UNCITED = Notice(code="uncited", message="The answer cites no passage.")


def faults_in(
    said: Draft, state: RunState, encoders: Encoders, needs_source: bool = True, instructions: str = ""
) -> list[Notice]:
    """The checks that need an encoder run only on an answer that has passed the others."""
    check = _Check(said, state, instructions)
    faults = [*check.citations(needs_source), *check.figures(), *(check.details() if said.cited else ())]
    faults += wrong_language(said, state.question, instructions)
    return list(dict.fromkeys(faults or check.statements(encoders)))[:_MOST_FAULTS]


@dataclass
class _Check:
    said: Draft
    state: RunState
    instructions: str  # the agent's own, whose author may state facts

    def __post_init__(self) -> None:
        state, passages = self.state, self.said.passages
        self._claims, self._statements = claims_of(self.said.text, state.evidence.passages), statements_of(self.said)
        self._cited = [text for each in passages for text in (each.section, each.text, str(each.effective_from))]
        self._asked = [state.question, *state.earlier_questions]
        if served := state.evidence.service:
            self._asked += [f"{months // 12} years {months % 12} months, {served.on}" for months in served.months]
        self._earlier = [claims_of(text, []) for text in state.earlier_answers]
        self._worked: ToolFigures = tool_figures_of(
            state, [*self._cited, *self._asked, *self._earlier, self.instructions]
        )

    def citations(self, needs_source: bool) -> Iterator[Notice]:
        for number in self.said.unknown_numbers:
            message = f"The answer cited a passage {number}, which was not retrieved."
            yield Notice(code="unknown_citation", message=message)
        if needs_source and not (self.said.cited or self.said.says_not_found or only_asks(self.said.text)):
            yield _UNCITED

    def figures(self) -> Iterator[Notice]:
        worked = self._worked
        known = Source(
            [*self._cited, *self._asked, *self._earlier, *worked.spans, self.instructions, str(self.state.today)]
        )
        sources = [known, Source([*worked.given, *worked.results], computed=True)]

        def is_known(quantity: Quantity) -> bool:
            return any(source.has(quantity) for source in sources)

        days = {value for each in borne_out_by(*self._cited) if each.kind == "day" for value in each.values}
        for figure in figures_in(self._claims):
            if figure.written.endswith("日") and figure.quantity.value in days:  # a day of the month, not so many days
                continue
            parts = parts_of(figure.quantity, self._claims)
            if not is_known(figure.quantity) and not (parts and all(map(is_known, parts))):
                made_up = [number for number, results in worked.invented if Source(results, True).has(figure.quantity)]
                rests_on = f"was worked out from {made_up[0]}, which " if made_up else ""
                yield _unsupported(figure.written, rests_on)
        yield from wrong_brackets(self._claims, self.said.passages or self.state.evidence.passages, self.state, worked)

    def details(self) -> Iterator[Notice]:
        state, documents = self.state, {each.document for each in self.said.passages}
        # A document's number often stands only in its name, or in its first section.
        beside = [each.text for each in state.evidence.passages if each.document in documents]
        known = borne_out_by(*self._cited, *documents, *self._given(), *state.earlier_answers)
        if _SPEAKS_OF_NOW.search(fold(f"{state.question} {self.said.text}")):  # or on a Tuesday, any Tuesday would pass
            known += borne_out_by(f"{state.today}")
        prose = (line for text in beside for line in text.splitlines() if not line.startswith("|"))
        known += [each for each in borne_out_by(*prose) if each.kind == "code"]
        known += self._shifted_times()
        yield from self._other_items([*documents, *self._cited, *beside])
        texts = fold("\n".join([*self._cited, *documents, *self._given(), *state.earlier_answers]))
        for address in (each for each in addresses_in(self.said.text) if fold(each) not in texts):
            yield _unsupported(address, code="unsupported_claim")
        for statement in self._statements:
            for detail in details_in(statement.text):
                is_advice = detail.kind == "role" and not (statement.is_cited and statement.states_a_rule)
                if not is_advice and not detail.is_among(known):
                    written = f"Clause or step {detail.written}" if detail.kind == "clause" else detail.written
                    yield _unsupported(
                        written, code="unsupported_claim" if detail.kind == "role" else "unsupported_figure"
                    )

    def statements(self, encoders: Encoders) -> Iterator[Notice]:
        cited = (each for each in self._statements if each.passages)
        own = (each for each in cited if each.is_cited or not is_report(each.text, self.state))
        sourced = [each for each in own if not _is_copied(each)]
        question, given = (
            " ".join([*self.state.topics[-1:], self.state.question, *self._worked.spans]),
            "\n".join(self._given()),
        )
        answer = MARKER.sub("", self.said.text)  # or [1] would count as a figure that it gives
        faults = [f for each in sourced for f in misplaced(each, answer, question, given, encoders.reranker)]
        if faults:
            return iter(faults)
        verdict = wrong_verdict(self.said, self.state.question, Source(self._worked.results, True), encoders)
        return chain(verdict, unsupported_claims(sourced, answer, question, given, encoders))

    def _other_items(self, cited: list[str]) -> Iterator[Notice]:
        """The question names items by their codes, search found some, and the answer rests on none of them."""
        found = set(codes_in("\n".join(each.text for each in self.state.evidence.passages)))
        asked = [code for code in codes_in(self.state.question) if code in found]
        if asked and set(asked).isdisjoint(codes_in("\n".join(cited))):
            yield Notice(code="unsupported_claim", message=f"Cite the passage that is about “{asked[0].upper()}”.")

    def _given(self) -> list[str]:
        return [*self._asked, self.instructions, *self._worked.given, *self._worked.results]

    def _shifted_times(self) -> list[Detail]:
        """Ninety minutes before the asker's 07:00. The calculator has no times of day."""
        times = [value for each in borne_out_by(self.state.question) if each.kind == "time" for value in each.values]
        spans = [int(each.size) for each in find_quantities("\n".join(self._cited)) if each.dimension == "time"]
        shifted = {(int(str(time)) + sign * span) % 1440 for time in times for span in spans for sign in (1, -1)}
        return [Detail("time", frozenset(shifted), "")]


def _is_copied(statement: Statement) -> bool:
    return any(statement.text == fact.text for fact in statement.facts)


def _unsupported(written: str, rests_on: str = "", code: str = "unsupported_figure") -> Notice:
    message = f"“{written}” {rests_on}is in no cited passage, in no tool result and not in the question."
    return Notice(code=code, message=message)
