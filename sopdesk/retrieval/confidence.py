"""Decides when the passages are only the nearest, and the documents probably do not say.

The reranker alone is a poor judge: it scores a question in everyday words as low as one that has no answer. So each
glossary topic that the question raises and the best passages never mention counts against them too.
"""

from collections.abc import Sequence

from sopdesk.retrieval.candidates import Candidate
from sopdesk.retrieval.query import Query
from sopdesk.retrieval.results import Passage
from sopdesk.text.language import is_chinese
from sopdesk.text.terms import terms
from sopdesk.text.wording import Wording

_PASSAGES_READ = 3
_GAP_PENALTY, _MOST_GAPS = 5.0, 2
_WEAK_BELOW = -9.2


def is_weak(query: Query, ranked: Sequence[Candidate], passages: Sequence[Passage]) -> bool:
    """Without the reranker's scores, only a search that matched nothing is weak."""
    logits = [candidate.rerank for candidate in ranked if candidate.rerank is not None]
    if not logits or ranked[0].is_named:
        return not passages
    found = "\n".join(f"{p.document} {p.section} {p.text}" for p in passages[:_PASSAGES_READ])
    return max(logits) - _GAP_PENALTY * min(_gaps(query, found), _MOST_GAPS) < _WEAK_BELOW


def _gaps(query: Query, found: str) -> int:
    wording = Wording(found)
    topics = [expansion for expansion in query.expansions if expansion.is_topic]
    mentioned = sum(any(phrase in wording for phrase in (topic.said, *topic.means)) for topic in topics)
    return len(topics) - mentioned + (not mentioned and _shares_no_word(query.text, found))


def _shares_no_word(question: str, found: str) -> bool:
    """This catches a topic that no glossary knows, above all in a small knowledge base."""
    shared = set(terms(question)).intersection(terms(found))
    return is_chinese(question) == is_chinese(found) and all(len(term) == 1 for term in shared)
