"""Cuts a section into windows that the embedder reads whole, sized in its own tokens."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sopdesk.text.addresses import without_addresses
from sopdesk.text.sections import HEADING_SEPARATOR, TABLE_RULE, Section, Span, line_spans
from sopdesk.text.sentences import CLAUSE_END, PHRASE_END, SENTENCE_END, WORD_END, cut

_EVER_FINER = (SENTENCE_END, CLAUSE_END, PHRASE_END, WORD_END)
_SLACK = 2  # tokens can merge differently where two texts meet


@dataclass(frozen=True)
class Window:
    span: Span
    text: str  # what is embedded: the heading path, a table's header, then the span


@dataclass(frozen=True)
class _Piece:
    span: Span
    tokens: int


class Chunker:
    def __init__(
        self, count_tokens: Callable[[Sequence[str]], list[int]], max_tokens: int, size: int, overlap: int
    ) -> None:
        """`size` and `overlap` are of a window's own text. With its headings it never passes `max_tokens`."""
        self._count_tokens = count_tokens
        self._max_tokens = max_tokens
        self._size = min(size, max_tokens * 3 // 4)
        self._overlap = min(overlap, self._size // 2)

    def windows(self, title: str, section: Section) -> list[Window]:
        path = self._fitting_path(section.context(title))
        found, start = [], 0
        for table in section.tables:
            if table.rows.start == table.rows.end:
                continue
            found += self._windows(section.text, Span(start, table.header.start), path, self._size, self._overlap)
            found += self._table_windows(section.text, table.header, table.rows, path)
            start = table.rows.end
        return found + self._windows(section.text, Span(start, len(section.text)), path, self._size, self._overlap)

    def _count(self, texts: Sequence[str]) -> list[int]:
        return self._count_tokens([*map(without_addresses, texts)])

    def _table_windows(self, text: str, header: Span, rows: Span, path: str) -> list[Window]:
        """Whole rows under the header. A header too long to repeat is shortened, and gets windows of its own."""
        repeated = self._shortened(header.of(text), self._size // 2)
        own = [] if repeated == header.of(text) else self._windows(text, header, path, self._size, 0)
        return own + self._windows(text, rows, f"{path}\n{repeated}", self._size - self._count([repeated])[0], 0)

    def _windows(self, text: str, within: Span, prefix: str, size: int, overlap: int) -> list[Window]:
        lines = [
            Span(within.start + line.start, within.start + line.end)
            for line in line_spans(within.of(text))
            if not TABLE_RULE.fullmatch(text, within.start + line.start, within.start + line.end)
        ]
        room = max(size, self._max_tokens - self._count([prefix])[0] - _SLACK)
        spans = _packed(list(self._pieces(text, lines, size, room)), size, overlap)
        return list(self._within_limit(text, spans, prefix))

    def _pieces(self, text: str, spans: Sequence[Span], size: int, row_room: int, depth: int = 0) -> Iterator[_Piece]:
        for span, tokens in zip(spans, self._count([span.of(text) for span in spans]), strict=True):
            is_row = depth == 0 and text.startswith("|", span.start)
            if tokens <= (row_room if is_row else size) or span.end - span.start == 1:
                yield _Piece(span, tokens)
            else:
                finer = cut(text, span, _EVER_FINER[depth]) if depth < len(_EVER_FINER) else _halves(span)
                yield from self._pieces(text, finer, size, row_room, depth + 1)

    def _within_limit(self, text: str, spans: Sequence[Span], prefix: str) -> Iterator[Window]:
        """Pieces were counted apart. Count each window as it will be embedded, and halve the rare one that grew."""
        windows = [Window(span, without_addresses(f"{prefix}\n{span.of(text)}")) for span in spans]
        for window, tokens in zip(windows, self._count([window.text for window in windows]), strict=True):
            if tokens <= self._max_tokens:
                yield window
            elif window.span.end - window.span.start > 1:
                yield from self._within_limit(text, _halves(window.span), prefix)
            else:
                yield Window(window.span, window.span.of(text))

    def _fitting_path(self, headings: Sequence[str]) -> str:
        """Drops outer headings first, but keeps the title as long as it can."""
        room = self._max_tokens - self._size - _SLACK
        choices = [[headings[0], *headings[start:]] for start in range(1, len(headings))] + [headings[-1:]]
        paths = [HEADING_SEPARATOR.join(choice) for choice in choices]
        fitting = (path for path, tokens in zip(paths, self._count(paths), strict=True) if tokens <= room)
        return next(fitting, None) or self._shortened(paths[-1], room)

    def _shortened(self, text: str, tokens: int) -> str:
        while text and (count := self._count([text])[0]) > tokens:
            text = text[: min(len(text) - 1, len(text) * tokens // count)]
        return text


def _halves(span: Span) -> list[Span]:
    middle = (span.start + span.end) // 2
    return [Span(span.start, middle), Span(middle, span.end)]


def _packed(pieces: Sequence[_Piece], size: int, overlap: int) -> list[Span]:
    """Runs of whole pieces. Each starts with as many of the last one's pieces as fit in `overlap`."""
    spans: list[Span] = []
    run: list[_Piece] = []
    for piece in pieces:
        if run and _tokens(run) + piece.tokens > size:
            spans.append(Span(run[0].span.start, run[-1].span.end))
            run = run[1:]
            while run and _tokens(run) > min(overlap, size - piece.tokens):
                run = run[1:]
        run.append(piece)
    return [*spans, Span(run[0].span.start, run[-1].span.end)] if run else spans


def _tokens(pieces: Sequence[_Piece]) -> int:
    return sum(piece.tokens for piece in pieces)
