"""Answers "summarise FILE" and "list all" with the opening of each of a document's sections."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sopdesk.retrieval.candidates import Candidate
from sopdesk.retrieval.coverage import Coverage
from sopdesk.retrieval.lines import Line
from sopdesk.retrieval.picks import LONGEST_ANSWER, MOST_LINES, Outline, Pick
from sopdesk.retrieval.query import Query
from sopdesk.store.chunks import Chunk
from sopdesk.text.asking import codes_in
from sopdesk.text.rules import Rule
from sopdesk.text.sections import Span, line_spans
from sopdesk.text.sentences import sentence_spans
from sopdesk.text.terms import terms
from sopdesk.text.wording import Wording

MOST_SECTIONS = 30
_SEVERAL = 3
_ASKING_WORDS = 4  # that a request for a summary may have besides the document's name


@dataclass(frozen=True)
class Overview:
    picks: list[Pick]
    sections_left_out: int
    is_named: bool  # the question names the document


def overview_of(
    query: Query, candidates: Sequence[Candidate], best: Line, coverage: Coverage, outline: Outline
) -> Overview | None:
    """None if the question is about one rule after all."""
    if query.shape not in ("summary", "all") or best.window.members[0].signals["named"]:
        return None
    chunks = [candidate.chunk for candidate in candidates]
    named = _named_document(query, chunks)
    anchor = named if query.shape == "summary" else named or _with_most_headings(chunks, coverage) or best.chunk
    if not anchor or not (sections := outline(anchor)):
        return None
    in_name = coverage.met_in(f"{anchor.document}\n{anchor.title}")
    met = [coverage.met_in(_heading(each)) for each in sections]
    counts = Counter(term for its in met for term in its)
    if query.shape == "summary":
        is_one_part = any(len(term) > 1 and term not in in_name for term in counts)
        return None if is_one_part else _opened(sections, is_named=True)
    # "List all" spans the sections only if the best one has no word of the question to itself.
    own = coverage.met_in(f"{_heading(best.chunk)}\n{best.span.of(best.chunk.section.text)}") - in_name
    alike = [each for each, its in zip(sections, met, strict=True) if any(counts[term] >= _SEVERAL for term in its)]
    is_own = best.chunk.document_id == anchor.document_id
    if is_own and any(len(term) > 1 and counts[term] < _SEVERAL for term in own):
        return None
    if not alike and (len(sections) < _SEVERAL or not in_name or best.chunk.section.table_at(best.span.start)):
        return None
    return _opened(alike if alike and len(sections) > MOST_SECTIONS else sections, is_named=False)


def _heading(chunk: Chunk) -> str:
    return "".join(chunk.section.headings[1:][-1:])


def _with_most_headings(chunks: Sequence[Chunk], coverage: Coverage) -> Chunk | None:
    """The document in which several headings have a word of the question."""
    matching = {chunk.section_id: chunk for chunk in chunks if coverage.met_in(_heading(chunk))}.values()
    for document_id, count in Counter(chunk.document_id for chunk in matching).most_common(1):
        if count >= _SEVERAL:
            return next(chunk for chunk in matching if chunk.document_id == document_id)
    return None


def _named_document(query: Query, chunks: Sequence[Chunk]) -> Chunk | None:
    """The longest name wins. The question must not ask about much else."""
    asked = Wording(query.question)
    names = {name: chunk for chunk in reversed(chunks) for name in _names(chunk) if terms(name) and name in asked}
    name = max(names, key=len, default="")
    rest = {term for term in set(terms(query.question)) - set(terms(name)) if len(term) > 1}
    return names[name] if name and len(rest) <= _ASKING_WORDS * (1 if query.question.isascii() else 2) else None


def _names(chunk: Chunk) -> list[str]:
    stem = PurePosixPath(chunk.document).stem
    return [stem, chunk.title, *codes_in(stem)]


def _opened(sections: Sequence[Chunk], is_named: bool) -> Overview:
    shown = sections[:MOST_SECTIONS]
    is_short = sum(len(each.section.text.encode()) for each in shown) <= LONGEST_ANSWER // 2
    room = LONGEST_ANSWER if is_short else LONGEST_ANSWER // len(shown)
    return Overview(
        [Pick(each, _opening(each.section.text, room, MOST_LINES // len(shown))) for each in shown],
        len(sections[len(shown) :]),
        is_named,
    )


def _opening(text: str, room: int, most_lines: int) -> Rule:
    """As many whole lines as fit, or else the first sentence."""
    lines = list(line_spans(text))
    fitting = (line.end for line in lines[:most_lines] if len(text[: line.end].encode()) <= room)
    least = lines[:3][-1] if text.startswith("|") else sentence_spans(text, lines[0])[0]
    end = max([least.end, *fitting])
    return Rule(Span(0, end), left_out=sum(line.end > end for line in lines))
