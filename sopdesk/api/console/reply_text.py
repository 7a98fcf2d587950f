"""Sets apart what the desk puts around an answer, which other channels show as one text."""

from dataclasses import dataclass

from sopdesk.answering.drafts import as_text
from sopdesk.answering.phrases import phrases_for
from sopdesk.runs.records import RunRecord


@dataclass(frozen=True)
class ReplyText:
    lead: str  # whom to turn to about a sensitive topic
    answer: str  # without the line that says it is verified, as a badge does that
    contact: str  # whom to ask where the desk cannot answer


def reply_text(run: RunRecord) -> ReplyText:
    phrases, contact, text = phrases_for(run.question), as_text(run.contact or ""), run.answer
    lead, last = phrases.sensitive + contact, phrases.contact + contact
    has_lead, has_last = text.startswith(f"{lead}\n\n"), text.endswith(f"\n\n{last}")
    text = text.removeprefix(f"{lead}\n\n").removesuffix(f"\n\n{last}")
    if run.verified:
        text = text.removeprefix(f"{phrases.verified.format(day=run.verified.verified_on)}\n\n")
    return ReplyText(lead if has_lead else "", text, last if has_last else "")
