"""Checks an answer against what its conversation retrieved."""

from collections.abc import Iterator

from sopdesk.agent.checks.brackets import wrong_brackets
from sopdesk.agent.checks.figures import Source, claims_of, figures_in, fractions_in, parts_of
from sopdesk.agent.checks.tool_figures import ToolFigures, tool_figures_of
from sopdesk.agent.state import RunState
from sopdesk.answering.drafts import Draft
from sopdesk.retrieval.results import Notice
from sopdesk.text.quantities import Quantity

_MOST_FAULTS = 10


def faults_in(said: Draft, state: RunState) -> list[Notice]:
    claims, worked = claims_of(said.text, state.evidence.passages), tool_figures_of(state)
    faults = [*_unknown_citations(said), *_unsupported(claims, said, state, worked)]
    faults += wrong_brackets(claims, said.passages or state.evidence.passages, state, worked)
    return list(dict.fromkeys(faults))[:_MOST_FAULTS]


def _unknown_citations(said: Draft) -> Iterator[Notice]:
    for number in said.unknown_numbers:
        yield Notice(code="unknown_citation", message=f"The answer cited a passage {number}, which was not retrieved.")


def _unsupported(claims: str, said: Draft, state: RunState, worked: ToolFigures) -> Iterator[Notice]:
    cited = [text for passage in said.passages for text in (passage.section, passage.text, str(passage.effective_from))]
    conversation = [state.question, *state.earlier_questions, *(claims_of(text, []) for text in state.earlier_answers)]
    computed = Source([*worked.given, *worked.results], computed=True)
    sources = [Source([*cited, *conversation, *worked.spans, str(state.today)]), computed]

    def is_known(quantity: Quantity) -> bool:
        return any(source.has(quantity) for source in sources)

    for figure in [*figures_in(claims), *fractions_in(claims)]:
        parts = parts_of(figure.quantity, claims)
        if not is_known(figure.quantity) and not (parts and all(map(is_known, parts))):
            message = f"“{figure.written}” is in no cited passage, in no tool result and not in the question."
            yield Notice(code="unsupported_figure", message=message)
