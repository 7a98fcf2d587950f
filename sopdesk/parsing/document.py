"""A reading made into a document: its Markdown, and its text cut into sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePosixPath

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Heading, Paragraph, Reading, Table
from sopdesk.parsing.outline import Placed, outline
from sopdesk.parsing.titles import title_index
from sopdesk.text.addresses import without_addresses
from sopdesk.text.fold import tidy
from sopdesk.text.markers import is_list_item, leading_marker
from sopdesk.text.sections import Section, Span
from sopdesk.text.sentences import SENTENCE_END, cut

# A search loads whole sections, so a longer one is stored in parts under the same headings.
SECTION_CHARACTERS = 6000
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class ParsedDocument:
    title: str
    markdown: str
    sections: tuple[Section, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class _Line:
    """One line, or for a table its header, its rule and some rows."""

    text: str
    pages: tuple[tuple[int, int], ...]


def structure(reading: Reading, name: str) -> ParsedDocument:
    blocks = [block for block in map(_tidied, reading.blocks) if block]
    if not any(map(_has_words, blocks)):
        raise UnreadableDocumentError(" ".join(["It holds no text.", *reading.warnings[:3]]))
    declared, stem = tidy(reading.title or ""), tidy(PurePosixPath(name).stem)
    title_at = title_index(blocks, [declared, stem])
    placed = list(outline(blocks, title_at))
    markdown = "\n\n".join(_markdown(item.block) for item in placed)
    title = (declared or stem or name) if title_at is None else placed[title_at].headings[0]
    return ParsedDocument(
        without_addresses(title)[:_LONGEST_TITLE], markdown, tuple(_sections(placed)), reading.warnings
    )


def _tidied(block: Block) -> Block | None:
    if isinstance(block, Table):
        rows = tuple(tuple(map(tidy, row)) for row in block.rows)
        return Table(rows[:1] + tuple(filter(any, rows[1:])), block.page) if any(map(any, rows)) else None
    text = tidy(block.text)
    return replace(block, text=text) if text else None


def _has_words(block: Block) -> bool:
    texts = [cell for row in block.rows for cell in row] if isinstance(block, Table) else [block.text]
    return any(character.isalnum() for text in texts for character in text)


def _markdown(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(_table_lines(block))
    return f"{'#' * min(block.level, 6)} {block.text}" if isinstance(block, Heading) else block.text


def _table_lines(table: Table) -> list[str]:
    rows = [table.rows[0], ["---"] * len(table.rows[0]), *table.rows[1:]]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]


def _sections(placed: Sequence[Placed]) -> Iterator[Section]:
    starts = [index for index, item in enumerate(placed) if item.starts_section or index == 0]
    for start, end in zip(starts, [*starts[1:], len(placed)], strict=True):
        first = placed[start]
        body = [item.block for item in placed[start:end] if not isinstance(item.block, Heading)]
        has_children = end < len(placed) and len(placed[end].headings) > len(first.headings)
        if not body and not has_children:  # a heading over nothing would otherwise be lost
            body = [Paragraph(first.headings[-1], first.block.page)]
        for lines in _parts([line for block in body for line in _lines(block)]):
            yield _section(tuple(map(without_addresses, first.headings)), lines)


def _lines(block: Paragraph | Table) -> Iterator[_Line]:
    first_page = ((0, block.page),) if block.page else ()
    if isinstance(block, Table):
        header, rule, *rows = _table_lines(block)
        for some in list(_parts([_Line(row, ()) for row in rows])) or [[]]:
            yield _Line("\n".join([header, rule, *(row.text for row in some)]), first_page)
        return
    pages = [(offset, block.page + n) for n, offset in enumerate((0, *block.page_turns))] if block.page else []
    for span in _stretches(block.text):
        current = [(0, page) for offset, page in pages if offset <= span.start][-1:]
        later = [(offset - span.start, page) for offset, page in pages if span.start < offset < span.end]
        yield _Line(span.of(block.text), (*current, *later))


def _stretches(text: str) -> list[Span]:
    """A paragraph too long for one section, cut between sentences."""
    if len(text) <= SECTION_CHARACTERS:
        return [Span(0, len(text))]
    pieces = [
        Span(start, min(start + SECTION_CHARACTERS // 2, sentence.end))
        for sentence in cut(text, Span(0, len(text)), SENTENCE_END)
        for start in range(sentence.start, sentence.end, SECTION_CHARACTERS // 2)
    ]
    runs = [list(run) for _, run in groupby(pieces, lambda piece: piece.start // (SECTION_CHARACTERS // 2))]
    return [Span(run[0].start, run[-1].end) for run in runs]


def _parts(lines: Sequence[_Line]) -> Iterator[list[_Line]]:
    part: list[_Line] = []
    length = 0
    for line in lines:
        if part and length + len(line.text) > SECTION_CHARACTERS:
            end = _before_list(part, line)
            yield part[:end]
            part = part[end:]
            length = sum(len(kept.text) + 1 for kept in part)
        part.append(line)
        length += len(line.text) + 1
    if part:
        yield part


def _before_list(part: Sequence[_Line], following: _Line) -> int:
    """Where to end a full part. A list or table moves on to the next with its lead-in, if it fits there."""
    end, length, line = len(part), len(following.text), following
    while end and (is_list_item(line.text) or leading_marker(line.text) or part[end - 1].text.endswith((":", "："))):
        end -= 1
        line, length = part[end], length + len(part[end].text) + 1
    return end if end and length <= SECTION_CHARACTERS else len(part)


def _section(headings: tuple[str, ...], lines: Sequence[_Line]) -> Section:
    pages: list[tuple[int, int]] = []
    start = 0
    for line in lines:
        for offset, page in line.pages:
            if not pages or pages[-1][1] != page:
                pages.append((start + offset, page))
        start += len(line.text) + 1
    return Section(headings, "\n".join(line.text for line in lines), tuple(pages))
