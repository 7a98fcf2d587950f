"""Turns ranked windows into passages that do not repeat each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from sopdesk.parsing.doubts import doubtful_pages
from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.results import Explanation, Passage
from sopdesk.retrieval.weights import log_sum
from sopdesk.retrieval.windows import Window
from sopdesk.store.chunks import Chunk
from sopdesk.text.fold import squash
from sopdesk.text.sections import Span

_SPARE = 3  # passages that may yet move up


def best_passages(windows: Sequence[Window], base_names: Mapping[str, str], count: int, explain: bool) -> list[Passage]:
    """Evidence may be spread over a passage, so its score is the chance of all the windows in it."""
    passages = []
    for window, span in islice(_distinct(windows), count + _SPARE):
        chunk, hit = window.chunk, window.members[0].hit
        inside = (each for each in windows if each.chunk.section_id == chunk.section_id and span.holds(each.chunk.span))
        share = log_sum([window.share, *(each.share for each in inside if each is not window)])
        scores = Explanation(keyword=hit.keyword, dense=hit.dense, fused=window.prior, rerank=window.logit)
        passage = passage_of(chunk, span, base_names, max(chunk.span.start, span.start))
        passages.append(
            passage.model_copy(update={"score": round(share, 4), "explanation": scores if explain else None})
        )
    return sorted(passages, key=lambda passage: -passage.score)[:count]


def _distinct(windows: Sequence[Window]) -> Iterator[tuple[Window, Span]]:
    taken: defaultdict[int, list[Span]] = defaultdict(list)
    seen: set[tuple[str, str]] = set()
    for window in windows:
        section, others = window.chunk.section, taken[window.chunk.section_id]
        if any(other.holds(window.chunk.span) for other in others):
            continue
        if (match := _outside(window.span, others, section.text)) is None:
            continue
        span = widen(section, match, others)
        others.append(span)
        # Only the same words under the same heading are a copy: texts that differ by one figure are two rules.
        wording = squash("".join(section.headings[-1:])), "".join(section.excerpt(span).split())
        if wording not in seen:
            seen.add(wording)
            yield window, span


def _outside(match: Span, taken: Sequence[Span], text: str) -> Span | None:
    """The part of the match that no passage shows yet."""
    start, end = match
    for span in sorted(taken):
        if span.start <= start < span.end:
            start = span.end
        elif start < span.start < end:
            end = span.start
    piece = text[start:end]
    return Span(end - len(piece.lstrip()), start + len(piece.rstrip())) if squash(piece) else None


def passage_of(chunk: Chunk, span: Span, base_names: Mapping[str, str], matched_at: int) -> Passage:
    section = chunk.section
    text = section.excerpt(span)
    shift = len(text) - span.end
    return Passage(
        passage_id=f"{chunk.section_id}:{span.start}-{span.end}",
        knowledge_base=base_names[chunk.knowledge_base_id],
        document_id=chunk.document_id,
        document=chunk.document,
        edition=chunk.edition,
        effective_from=chunk.effective_from,
        section=section.path,
        page=section.page_at(matched_at),
        applies_to=tuple(chunk.applies_to or ()),
        doubtful_pages=frozenset(doubtful_pages(chunk.warnings)),
        text=text,
        score=0,
        pages=tuple((offset + shift, page) for offset, page in section.pages if offset < span.end),
    )
