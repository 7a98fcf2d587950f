"""Orders the best candidates by the cross-encoder."""

from collections.abc import Sequence
from dataclasses import replace

from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.candidates import Candidate
from sopdesk.retrieval.query import Query
from sopdesk.text.sections import HEADING_SEPARATOR


def reranked(query: Query, candidates: Sequence[Candidate], reranker: Reranker) -> list[Candidate]:
    head = candidates[:30]
    texts = [
        f"{HEADING_SEPARATOR.join(c.chunk.section.context(c.chunk.title))}\n{c.chunk.section.excerpt(c.chunk.span)}"
        for c in head
    ]
    logits = reranker.score(query.text, texts).tolist()
    scored = [replace(c, rerank=logit, score=logit + c.fused) for c, logit in zip(head, logits, strict=True)]
    return sorted(scored, key=lambda c: -c.score)
