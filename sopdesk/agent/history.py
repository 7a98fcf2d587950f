"""The start of a run's history: the instructions, and as much of the conversation as fits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai.messages import ModelRequest, ModelResponse, SystemPromptPart, TextPart, UserPromptPart

from sopdesk.agent.assembly import AgentDefinition
from sopdesk.agent.limits import conversation_tokens
from sopdesk.agent.prompt import instructions
from sopdesk.agent.state import RunState
from sopdesk.answering.answers import Answer, Citation, Step, every_step, has_faults
from sopdesk.answering.drafts import MARKER
from sopdesk.answering.evidence import Evidence
from sopdesk.answering.small_talk import is_small_talk
from sopdesk.retrieval.results import Passage
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS
from sopdesk.tools.fitting import cut, newest_that_fit, tokens_in


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str
    citations: Sequence[Citation] = ()
    steps: Sequence[Step] = ()
    is_checked: bool = False  # only then may a later answer repeat its figures


def exchange_of(question: str, reply: Answer) -> Exchange:
    return Exchange(question, reply.answer, reply.citations, reply.steps, is_checked=not has_faults(reply.warnings))


def open_history(state: RunState, agent: AgentDefinition, earlier: Sequence[Exchange] = ()) -> None:
    state.history, state.history_tokens = [], 0
    state.append(ModelRequest([SystemPromptPart(instructions(agent, state))]))
    room = conversation_tokens(agent.limits)
    longest = room // 2 - 2  # so that the last exchange always fits
    sizes = [min(tokens_in(each.question), longest) + min(tokens_in(each.answer), longest) for each in earlier]
    found = [passage for each in earlier for passage in _passages_found(each)]
    for each in newest_that_fit(earlier, sizes, room):
        state.append(ModelRequest([UserPromptPart(cut(each.question, longest))]))
        state.append(ModelResponse([TextPart(cut(_renumbered(each, found, state.evidence), longest))]))
        state.tokens = 0  # they were paid for by their own runs
        state.earlier_questions.append(each.question)
        if each.is_checked:
            state.earlier_answers.append(each.answer)
    state.question_at = len(state.history)


def topics_of(earlier: Sequence[Exchange]) -> list[str]:
    """What the last question was taken to be about. If no search recorded that, the one before it is needed too."""
    asked = [each for each in earlier if not is_small_talk(each.question)]
    for step in every_step(asked[-1].steps) if asked else ():
        if step.tool == SEARCH_DOCS and step.arguments.get("query") == asked[-1].question and step.result.success:
            data = step.result.data if isinstance(step.result.data, dict) else {}
            return [data.get("read_with") or asked[-1].question]
    return [each.question for each in asked[-2:]]


def _passages_found(reply: Exchange) -> list[Any]:
    """As the model saw them. One that was cut to size may have lost its shape."""
    searches = [step.result.data for step in every_step(reply.steps) if step.tool == SEARCH_DOCS]
    return [passage for data in searches if isinstance(data, dict) for passage in data.get("passages", [])]


def _renumbered(reply: Exchange, found: Sequence[Any], evidence: Evidence) -> str:
    """What an earlier answer cited may be cited again, under this run's numbers. The checks need all its brackets."""

    def whole(citation: Citation) -> Passage:
        place = {"document": citation.document, "section": citation.section}.items()
        texts = (each["text"] for each in found if isinstance(each, dict) and place <= each.items())
        text = next((text for text in texts if citation.quote in text), citation.quote)
        return Passage(**dict(citation), text=text, score=0)

    numbers = {str(citation.n): evidence.number(whole(citation)) for citation in reply.citations}

    def replaced(marker: re.Match[str]) -> str:
        return f"[{numbers[marker[1]]}]" if marker[1] in numbers else ""

    return MARKER.sub(replaced, reply.answer)
