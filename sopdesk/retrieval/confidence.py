"""Decides when the passages are only the nearest, and the documents probably do not say.

The reranker alone is a poor judge: it scores a question in everyday words as low as one that has no answer. So each
glossary topic that the question raises and the best passages never mention counts against them too.
"""

from collections.abc import Sequence

from sopdesk.retrieval.candidates import Candidate
from sopdesk.retrieval.glossary import Expansion, Glossary, expansions, starter_glossary
from sopdesk.retrieval.query import Query
from sopdesk.retrieval.results import Passage
from sopdesk.text.brackets import subject_of, words_shared
from sopdesk.text.language import is_chinese
from sopdesk.text.wording import Wording

_PASSAGES_READ = 3
_GAP_PENALTY, _MOST_GAPS = 5.0, 2
_WEAK_BELOW = -9.2
_UNRELATED_BELOW = 0.3  # cosine


def is_weak(query: Query, ranked: Sequence[Candidate], passages: Sequence[Passage]) -> bool:
    """Without the reranker's scores, only a search that matched nothing is weak."""
    logits = [candidate.rerank for candidate in ranked if candidate.rerank is not None]
    if not logits or ranked[0].is_named:
        return not passages
    found = "\n".join(f"{p.document} {p.section} {p.text}" for p in passages[:_PASSAGES_READ])
    if max(logits) < 0 and _is_off_topic(query, ranked, found):
        return True
    return max(logits) - _GAP_PENALTY * min(_gaps(query, found), _MOST_GAPS) < _WEAK_BELOW


def _is_off_topic(query: Query, ranked: Sequence[Candidate], found: str) -> bool:
    """Nothing ties it to the documents: no glossary term, no word and no likeness in meaning."""
    likeness = max((candidate.dense for candidate in ranked if candidate.dense is not None), default=1)
    return likeness < _UNRELATED_BELOW and not query.expansions and not words_shared(query.text, (), found)


def _gaps(query: Query, found: str) -> int:
    wording = Wording(found)
    raised = {topic.means for topic in expansions(found, Glossary([]), [starter_glossary()])}
    topics = [expansion for expansion in query.expansions if expansion.is_topic and subject_of(expansion.said)]
    mentioned = sum(topic.means in raised or any(name in wording for name in _names(topic)) for topic in topics)
    # Sharing no word catches a topic that no glossary knows. Across languages it tells nothing by itself.
    is_comparable = bool(topics) or is_chinese(query.text) == is_chinese(found)
    return len(topics) - mentioned + (not mentioned and is_comparable and not words_shared(query.text, (), found))


def _names(topic: Expansion) -> list[str]:
    """English shortens a name to its first word: "severance" for "severance pay"."""
    first_words = (meaning.partition(" ")[0] for meaning in topic.means if meaning.isascii())
    return [topic.said, *topic.means, *(word for word in first_words if word in Wording(topic.said))]
