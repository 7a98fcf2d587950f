"""Before a run: whether its question needs a person, and whether a person has already answered it."""

from contextlib import suppress

import sqlalchemy as sa

from sopdesk.access import rules
from sopdesk.agent.assembly import tools_of
from sopdesk.agent.context import Services
from sopdesk.agent.grounding import names_a_topic
from sopdesk.agent.state import RunState, Screening
from sopdesk.answering.small_talk import is_small_talk
from sopdesk.errors import EmbedderMismatchError, EncoderUnavailableError
from sopdesk.retrieval import sensitive
from sopdesk.retrieval.reach import Search
from sopdesk.retrieval.results import Dispute
from sopdesk.retrieval.same_question import wording_of
from sopdesk.runs.retrying import Trial, stamp_of
from sopdesk.store.tables import runs
from sopdesk.text.follow_ups import completed
from sopdesk.tools.builtin.search_docs import SEARCH_DOCS


def screen(
    services: Services, trial: Trial, state: RunState, conversation_id: str | None, has_documents: bool, has_files: bool
) -> Screening:
    question, caller, topic, served = state.question, services.caller, None, None
    disputes: list[Dispute] = []
    with services.database.reading() as connection:
        allowed, own = rules.readable(connection, caller, state.knowledge_bases), _searched_by(state)
        bases = [base for base in allowed if own is None or base.name in own]
        stamp, earlier_topic = stamp_of(connection, state.today), _last_topic(connection, conversation_id)
    if has_documents and not is_small_talk(question):
        with suppress(EncoderUnavailableError, EmbedderMismatchError):  # its search meets the same fault, and says so
            whole = (state.topics and completed(state.topics[-1], question)) or question
            asked = wording_of(whole, services.encoders.embedder)
            [topic] = trial.topics.of_each([asked])
            if state.topics and not conversation_id:  # a chat client sent the history
                earlier_topic = trial.topics.among(state.topics)
            if bases and not has_files and trial.verified.questions().texts:
                search = Search(whole, [base.name for base in bases], as_of=state.as_of, earlier=state.topics)
                served, disputes = trial.served(caller, search, asked)
    topic = topic or trial.topics.among([question], by_meaning=False)
    if earlier_topic and not topic and not served and not names_a_topic(question):  # such as "Whom do I tell?"
        topic = earlier_topic
    contact = ""
    if topic and not is_small_talk(question):
        with services.database.reading() as connection:
            contact = sensitive.contact_for(connection, topic, question, [base.contact for base in bases])
    is_narrowed = bool(state.knowledge_bases) or own is not None
    return Screening(
        bases=bases,
        is_narrowed=is_narrowed,
        stamp=stamp,
        topic=topic,
        topic_contact=contact,
        earlier_topic=earlier_topic,
        verified=served,
        disputes=disputes,
    )


def _searched_by(state: RunState) -> set[str] | None:
    """The knowledge bases of the agent and its collaborators. None: all."""
    searches = [tools[SEARCH_DOCS] for member in state.team if SEARCH_DOCS in (tools := tools_of(member.spec))]
    names = [settings.get("knowledge_bases") for settings in searches]
    return {name for each in names for name in each or ()} if all(names) else None


def _last_topic(connection: sa.Connection, conversation_id: str | None) -> str | None:
    last = sa.select(runs.c.topic).where(runs.c.conversation_id == conversation_id).order_by(runs.c.created_at.desc())
    return connection.scalar(last.limit(1)) if conversation_id else None
