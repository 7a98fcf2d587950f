"""Whether a question follows on from the one before. It is searched both ways, and what each way finds decides."""

from math import log

from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.inquiry import Inquiry
from sopdesk.retrieval.weights import Signals
from sopdesk.retrieval.windows import logits
from sopdesk.text.language import is_chinese


def follow_up_signals(alone: Inquiry, following: Inquiry, reranker: Reranker) -> Signals:
    """A true follow-up, even when read alone, fits what was found for it under the earlier topic."""
    own, other = alone.windows[0], following.windows[0]
    [fit] = logits(alone.query, [other.text], reranker)
    towards, coverage = alone.towards, alone.coverage
    likeness = [towards.likeness(each.chunk.vector) if towards else 0 for each in (own, other)]
    return {
        "bias": 1,
        "alone": alone.log_odds,
        "following": following.log_odds,
        "fit": fit,
        "fit_lost": min(fit - (own.logit or 0), 0),
        "likeness_lost": likeness[1] - likeness[0],
        "alone_likeness": likeness[0],
        "coverage": coverage.of_all(coverage.met_in(other.text)),
        "unseen": coverage.unseen,
        "raises_topic": any(each.is_topic for each in alone.query.expansions),
        "length": log(sum(alone.query.own_terms.values()) / (1 if alone.query.text.isascii() else 2.5) + 1),
        "other_language": is_chinese(alone.query.text) != is_chinese(following.query.topic),
        "drift": towards.likeness(following.towards.vector) if towards and following.towards else 0,
        "same_section": own.chunk.section_id == other.chunk.section_id,
    }
