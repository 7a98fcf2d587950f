"""An answer as one text, for clients that show nothing else: its warnings and sources must be in it."""

import json
import re

from sopdesk.answering.answers import Answer, by_source, has_faults, warnings_to_show
from sopdesk.answering.drafts import MARKER
from sopdesk.answering.phrases import PHRASES, phrases_for
from sopdesk.runs.records import RunRecord

# These clients render Markdown. A picture's address, which a document may have dictated, would carry text away.
_PICTURE = re.compile(r"(?<=!)(?=\[)|(?<=\])(?=:)|(?<=<)(?=[A-Za-z])")  # and the definition of a link
_WORD_JOINER = "\u2060"


def as_text(answer: Answer | RunRecord, question: str, site: str | None = None) -> str:
    """With a `site`, it tells where a waiting call can be approved, and where to ask a person."""
    phrases = phrases_for(question)
    parts = [phrases.unchecked] if has_faults(answer.warnings) else []
    parts.append(answer.answer)
    parts += [f"{each.tool} {json.dumps(each.arguments, ensure_ascii=False)}" for each in answer.pending_approvals]
    if answer.pending_approvals and site:
        parts.append(f"{phrases.approve_at} {site}/conversations/{answer.conversation_id}")
    parts += [f"⚠ {each.message}" for each in warnings_to_show(answer.warnings) if each.message not in answer.answer]
    if answer.needs_a_person and site:
        parts.append(f"{phrases.hand_off_at} {site}/conversations/{answer.conversation_id}")
    if answer.citations:
        parts.append(phrases.sources)
    for source, alike in by_source(answer.citations):
        quotes = [each.quote.replace("\n", "\n> ") for each in alike if each.quote not in answer.answer]
        parts.append("\n> ".join([source, *quotes]))
    return _PICTURE.sub(_WORD_JOINER, "\n\n".join(filter(None, parts)))


def without_sources(text: str) -> str:
    """For when a client sends an answer back as history."""
    for phrases in PHRASES.values():
        text = text.partition(f"\n\n{phrases.sources}\n\n")[0]
    return MARKER.sub("", text).strip()
