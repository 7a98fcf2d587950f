"""Turns ranked chunks into passages that do not repeat each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sopdesk.retrieval.candidates import Candidate
from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.results import Explanation, Passage
from sopdesk.text.brackets import select_brackets
from sopdesk.text.fold import squash
from sopdesk.text.sections import Section, Span


def distinct_passages(
    question: str, ranked: Sequence[Candidate], base_names: Mapping[str, str], explain: bool
) -> Iterator[Passage]:
    taken: defaultdict[int, list[Span]] = defaultdict(list)
    seen: set[tuple[str, str]] = set()
    for candidate in ranked:
        chunk = candidate.chunk
        others = taken[chunk.section_id]
        match = _outside(_holding_bracket(question, chunk.section, chunk.span), others, chunk.section.text)
        if match is None:
            continue
        span = widen(chunk.section, match, others)
        others.append(span)
        # Only the same words under the same heading are a copy: texts that differ by one figure are two rules.
        wording = squash("".join(chunk.section.headings[-1:])), "".join(chunk.section.excerpt(span).split())
        if wording not in seen:
            seen.add(wording)
            yield _passage(candidate, span, match, base_names[chunk.knowledge_base_id], explain)


def _holding_bracket(question: str, section: Section, match: Span) -> Span:
    """The brackets of a long list or table read alike, so a match on the wrong one moves to the right one."""
    if len(section.text) > len(section.excerpt(widen(section, match))) and (
        choice := select_brackets(question, section.text)
    ):
        matched = match.of(section.text)
        if choice.held and any(other.text in matched for other in choice.others):
            start = section.text.find(choice.held[0].text)
            return Span(start, start + len(choice.held[0].text))
    return match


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


def _passage(candidate: Candidate, span: Span, match: Span, knowledge_base: str, explain: bool) -> Passage:
    chunk, section = candidate.chunk, candidate.chunk.section
    text = section.excerpt(span)
    shift = len(text) - span.end
    scores = Explanation(
        keyword=candidate.keyword, dense=candidate.dense, fused=candidate.fused, rerank=candidate.rerank
    )
    return Passage(
        passage_id=f"{chunk.section_id}:{span.start}-{span.end}",
        knowledge_base=knowledge_base,
        document_id=chunk.document_id,
        document=chunk.document,
        edition=chunk.edition,
        effective_from=chunk.effective_from,
        section=section.path,
        page=section.page_at(match.start),
        text=text,
        score=round(candidate.score, 4),
        explanation=scores if explain else None,
        pages=tuple((offset + shift, page) for offset, page in section.pages if offset < span.end),
    )
