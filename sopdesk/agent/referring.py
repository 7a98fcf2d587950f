"""Where a person comes into a reply: their verified answer, or whom to turn to."""

from sopdesk.agent.quoting.reply import with_conflicts
from sopdesk.agent.state import RunState
from sopdesk.answering.drafts import Cited, Draft, as_text
from sopdesk.answering.phrases import phrases_for
from sopdesk.retrieval.results import ELSEWHERE, Passage
from sopdesk.retrieval.verified import Served
from sopdesk.store.knowledge_bases import DEFAULT, KnowledgeBase


def verified_draft(served: Served, state: RunState) -> Draft:
    for passage in served.passages:
        state.evidence.number(passage)
    cited = tuple(Cited(passage, None, served.answer) for passage in served.passages)
    marks = "".join(f"[{n}]" for n in range(1, len(cited) + 1))
    text = f"{phrases_for(state.question).verified.format(day=served.verified_on)}\n\n{as_text(served.answer)} {marks}"
    draft = Draft(text, cited, is_copied=True, confidence=round(served.chance, 3))
    return with_conflicts(draft, state.screening.disputes, state.evidence, phrases_for(state.question))


def nearest_passage(state: RunState, draft: Draft) -> Passage | None:
    found = (each for each in (*draft.passages, state.evidence.nearest) if each and each.document_id != ELSEWHERE)
    return next(found, None)


def bases_by_fit(state: RunState, draft: Draft) -> list[KnowledgeBase]:
    """The first is the one that the question belongs to."""
    nearest = nearest_passage(state, draft)
    name = nearest.knowledge_base if nearest else None
    return sorted(state.screening.bases, key=lambda base: (base.name != name, base.name != DEFAULT))


def contact_of(state: RunState, draft: Draft, status: str) -> str:
    """That of the sensitive topic, or where the desk cannot answer, that of a knowledge base."""
    if state.screening.topic_contact:
        return state.screening.topic_contact
    cannot_answer = status in ("not_found", "stopped", "failed") or draft.is_unsure or draft.is_disputed
    return next((base.contact for base in bases_by_fit(state, draft) if base.contact and cannot_answer), "")
