"""Whether a statement follows from the facts that it cites.

The entailer alone doubts too many fair rewordings, above all of a prohibition. So what it says is weighed with two
signals of wording.
"""

import re
from collections.abc import Sequence

import numpy as np

from sopdesk.agent.checks.asides import CLAUSE
from sopdesk.agent.checks.conditions import RESTRICTION
from sopdesk.agent.checks.statements import Fact
from sopdesk.agent.checks.weights import weights_of
from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Embedder
from sopdesk.retrieval.weights import Signals, probability, score, softened_log_odds
from sopdesk.text.fold import fold
from sopdesk.text.numerals import plain
from sopdesk.text.terms import terms

_SURELY_FOLLOWS, _UNSUPPORTED_FROM = 0.6, 0.65
_FEWEST_WORDS = 2  # with fewer it only gives a figure
_MOST_EMBEDDED = 32
_ASKING = re.compile(r"[^,.。;?]*(?:\?|[吗呢]$)|^[^,.。;]*$")  # what is asked must not count as given
_NEGATION = re.compile(
    r"[不没无未禁勿免拒否]|n't"
    r"|\b(?:no|not|never|none|cannot|without|banned|prohibited|forbidden|unpaid|refuse\w*|decline|turn down|excluded)\b"
)


def is_supported(signals: Signals) -> bool:
    return probability(score(weights_of("support"), signals)) < _UNSUPPORTED_FROM


def signals_of_doubt(hypothesis: str, facts: Sequence[Fact], question: str, encoders: Encoders) -> Signals | None:
    """None if there is no doubt. `facts` are best first. A long premise confuses the entailer, so few are tried."""
    words = sum(1 if term.isascii() else 0.25 for term in terms(hypothesis) if term.isalpha())
    if not (entailer := encoders.entailer) or words < _FEWEST_WORDS:
        return None
    [first] = entailer.infer([(plain(facts[0].in_context), hypothesis)])
    if first.entailment >= _SURELY_FOLLOWS:
        return None
    # Across languages, the embedder finds the fact more often than the reranker does.
    by_meaning = _nearest(hypothesis, [plain(fact.text) for fact in facts[:_MOST_EMBEDDED]], encoders.embedder)
    likest = facts[by_meaning[0]]
    tried = list(dict.fromkeys([facts[0], likest, *facts[1:3], *(facts[at] for at in by_meaning[1:2])]))
    in_order = sorted(tried[:3], key=lambda fact: fact.line)
    together = " ".join(dict.fromkeys(part for fact in in_order for part in (fact.heading, fact.lead_in, fact.text)))
    premises = [*(fact.in_context for fact in tried[1:]), together, f"{together} {_ASKING.sub('', fold(question))}"]
    *alone, joined, with_question = [first, *entailer.infer([(plain(each), hypothesis) for each in premises])]
    clauses = CLAUSE.findall(plain(likest.text)) or [likest.text]
    clause = clauses[_nearest(hypothesis, clauses, encoders.embedder)[0]]
    is_turned_round = bool(_NEGATION.search(hypothesis)) != bool(_NEGATION.search(clause))
    return {
        "bias": 1,
        "follows_from_one": softened_log_odds(max(each.entailment for each in alone)),
        "follows_from_several": softened_log_odds(max(joined.entailment, with_question.entailment)),
        "denied": alone[tried.index(likest)].contradiction * is_turned_round,
        "sets_a_condition": bool(RESTRICTION.search(hypothesis)),
    }


def _nearest(text: str, others: Sequence[str], embedder: Embedder) -> list[int]:
    own, *theirs = embedder.embed_queries([text, *others])
    return [int(at) for at in np.argsort(-(np.stack(theirs) @ own), kind="stable")]
