"""BM25 as sparse vectors. Qdrant multiplies in each term's IDF."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from sopdesk.text.addresses import without_addresses
from sopdesk.text.markers import clause_number
from sopdesk.text.sections import Section, Span
from sopdesk.text.terms import terms

K1, B = 1.2, 0.75
# Fixed rather than measured, so that a chunk's vector never depends on other documents.
# Bytes of UTF-8, since a chunk of Chinese and one of English hold about as many.
_TYPICAL_BYTES = 300


def clause_term(number: str) -> str:
    """A term that only the clause with this number holds, unlike the many that refer to it."""
    return f"§{number}"


def chunk_vector(title: str, path: str, section: Section, span: Span) -> dict[int, float]:
    heading_terms, heading_bytes = _heading_terms(section.context(title, path))
    body = without_addresses(section.excerpt(span))
    return term_weights([*heading_terms, *terms(body)], (heading_bytes + len(body.encode())) / _TYPICAL_BYTES)


def term_weights(found: Iterable[str], relative_length: float) -> dict[int, float]:
    damping = K1 * (1 - B + B * relative_length)
    return {_term_id(term): count * (K1 + 1) / (count + damping) for term, count in Counter(found).items()}


def query_vector(weights: Mapping[str, float]) -> dict[int, float]:
    return {_term_id(term): weight for term, weight in weights.items()}


@lru_cache(maxsize=64)
def _heading_terms(context: tuple[str, ...]) -> tuple[tuple[str, ...], int]:
    numbers = [clause_term(number) for heading in context if (number := clause_number(heading))]
    joined = " > ".join(context)
    return (*terms(joined), *numbers), len(joined.encode())


def _term_id(term: str) -> int:
    return zlib.crc32(term.encode())
