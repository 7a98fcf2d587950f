"""Follows the text from column to column and from page to page, and makes blocks of it."""

import heapq

from sopdesk.parsing.blocks import Block, Table
from sopdesk.parsing.readers.pdf import long_tables
from sopdesk.parsing.readers.pdf.headings import Bookmark, to_blocks
from sopdesk.parsing.readers.pdf.layout import Column, read_columns
from sopdesk.parsing.readers.pdf.model import Grid, Line, Page, Passage, usual_size
from sopdesk.parsing.readers.pdf.paragraphs import Paragraphs
from sopdesk.parsing.readers.pdf.running import remove_running_text
from sopdesk.text.fold import squash


def read_flow(pages: list[Page], bookmarks: list[Bookmark]) -> list[Block]:
    pages, running = remove_running_text(pages)
    columns = [read_columns(page) for page in pages]
    lines = [item for page in columns for column in page for item in column if isinstance(item, Line)]
    flow = _Flow(Paragraphs(lines), usual_size(lines))
    kept = _standing_nowhere_else(running, lines)
    for page, page_columns in zip(pages, columns, strict=True):
        for column in page_columns:
            flow.add_column(column, page)
        flow.set_aside([Passage(text, page.number) for text in page.asides])
    items = flow.finish()
    return to_blocks(_with_running_text(items, kept), bookmarks)


def _standing_nowhere_else(running: list[tuple[int, str]], lines: list[Line]) -> list[Passage]:
    in_body = {squash(line.text) for line in lines if len(line.text) < 100} if running else set()
    return [Passage(text, page) for page, text in running if squash(text) not in in_body]


def _with_running_text(items: list[Passage | Table], kept: list[Passage]) -> list[Passage | Table]:
    """Each goes before the first item of its page."""
    return list(heapq.merge(kept, items, key=lambda item: item.page or 0))


class _Flow:
    """Holds one paragraph or table open, since the next column or page may carry it on."""

    def __init__(self, paragraphs: Paragraphs, body_size: float) -> None:
        self._paragraphs, self._body_size = paragraphs, body_size
        self._done: list[Passage | Table] = []
        self._lines: list[Line] = []
        self._grids: list[tuple[int, Grid]] = []
        self._waiting: list[Passage] = []  # footnotes and the like, which must not cut a sentence in two

    def add_column(self, column: Column, page: Page) -> None:
        head, body, foot = self._split_small_print(column, page)
        self.set_aside(self._paragraphs.join(head))
        for index, item in enumerate(body):
            if isinstance(item, Grid):
                if not (index == 0 and self._grids and long_tables.continues(self._grids[-1][1], item)):
                    self._close()
                self._grids.append((page.number, item))
            else:
                if not (self._lines and self._paragraphs.continues(self._lines, item)):
                    self._close()
                self._lines.append(item)
        self.set_aside(self._paragraphs.join(foot))

    def set_aside(self, passages: list[Passage]) -> None:
        (self._waiting if self._lines or self._grids else self._done).extend(passages)

    def finish(self) -> list[Passage | Table]:
        self._close()
        return self._done

    def _close(self) -> None:
        if self._lines:
            self._done.append(self._paragraphs.passage(self._lines))
        if self._grids:
            self._done.extend(long_tables.table_items(self._grids))
        self._done.extend(self._waiting)
        self._lines, self._grids, self._waiting = [], [], []

    def _split_small_print(self, column: Column, page: Page) -> tuple[list[Line], Column, list[Line]]:
        """A header that no other page repeats, the body, and footnotes."""
        _, top, _, bottom = page.box
        small = [isinstance(item, Line) and item.size < 0.93 * self._body_size for item in column]
        if all(small):
            return [], column, []
        start, end = small.index(False), len(small) - small[::-1].index(False)
        head = [item for item in column[:start] if isinstance(item, Line)]
        foot = [item for item in column[end:] if isinstance(item, Line)]
        if len(head) != 1 or head[0].bottom > top + 0.15 * (bottom - top):
            head = []
        if foot and foot[0].bottom < top + 0.6 * (bottom - top):
            foot = []
        return head, column[len(head) : len(column) - len(foot)], foot
