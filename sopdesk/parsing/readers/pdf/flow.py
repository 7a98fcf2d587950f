"""Follows the text from column to column and from page to page, and makes blocks of it."""

import heapq

from sopdesk.parsing.blocks import Block, Paragraph, Table
from sopdesk.parsing.readers.pdf import long_tables
from sopdesk.parsing.readers.pdf.headings import Bookmark, to_blocks
from sopdesk.parsing.readers.pdf.layout import Column, read_columns
from sopdesk.parsing.readers.pdf.model import Grid, Line, Page, Passage, usual_size
from sopdesk.parsing.readers.pdf.paragraphs import Paragraphs
from sopdesk.parsing.readers.pdf.running import remove_running_text
from sopdesk.parsing.titles import title_index
from sopdesk.text.fold import squash


def read_flow(pages: list[Page], bookmarks: list[Bookmark]) -> list[Block]:
    pages, running = remove_running_text(pages)
    columns = [read_columns(page) for page in pages]
    lines = [item for page in columns for column in page for item in column if isinstance(item, Line)]
    flow = _Flow(Paragraphs(lines), usual_size(lines))
    for page, page_columns in zip(pages, columns, strict=True):
        for column in page_columns:
            flow.add_column(column, page)
        flow.set_aside([Passage(text, page.number) for text in page.asides])
    return _with_running_text(to_blocks(flow.finish(), bookmarks), running)


def _with_running_text(blocks: list[Block], running: list[Paragraph]) -> list[Block]:
    """What stands nowhere else goes before the first block of its page, unless the title would be lost behind it."""
    if not running:
        return blocks
    in_body = {squash(block.text) for block in blocks if not isinstance(block, Table) and len(block.text) < 200}
    kept = [line for line in running if squash(line.text) not in in_body]

    def placed_after(count: int) -> list[Block]:
        return [*blocks[:count], *heapq.merge(kept, blocks[count:], key=lambda block: block.page or 0)]

    placed, title = placed_after(0), title_index(blocks, [])
    found = title_index(placed, [])
    return (
        placed if title is None or (found is not None and placed[found] is blocks[title]) else placed_after(title + 1)
    )


class _Flow:
    """Holds a table and a paragraph after it open, since the next column or page, or a band, may carry them on."""

    def __init__(self, paragraphs: Paragraphs, body_size: float) -> None:
        self._paragraphs, self._body_size = paragraphs, body_size
        self._done: list[Passage | Table] = []
        self._lines: list[Line] = []
        self._grids: list[tuple[int, Grid]] = []
        self._below_table = False  # whether the open lines began in the column where the table stopped
        self._waiting: list[Passage] = []  # footnotes and the like, which must not cut a sentence in two
        self._waited = 0  # how many of those came before the open lines

    def add_column(self, column: Column, page: Page) -> None:
        head, body, foot = self._split_small_print(column, page)
        self.set_aside(self._paragraphs.join(head))
        for index, item in enumerate(body):
            if isinstance(item, Grid):
                self._add_grid(item, page.number, opens_column=index == 0)
            elif self._lines and self._paragraphs.continues(self._lines, item):
                self._lines.append(item)
            else:
                if self._lines:
                    self._close()
                self._lines = [item]
                self._below_table, self._waited = index > 0, len(self._waiting)
        self.set_aside(self._paragraphs.join(foot))

    def _add_grid(self, grid: Grid, page: int, opens_column: bool) -> None:
        parts = [part for _, part in self._grids]
        if parts and len(self._lines) == 1:
            line = self._lines[0]
            spacing = [line.bottom - line.size - parts[-1].box[3]] * self._below_table
            spacing += [grid.box[1] - line.bottom] * (not opens_column)
            if banded := long_tables.across_band(parts, line, grid, spacing):
                self._grids.append((page, banded))
                self._lines = []
                return
        if self._lines or not (opens_column and parts and long_tables.continues(parts, grid)):
            self._close()
        self._grids.append((page, grid))

    def set_aside(self, passages: list[Passage]) -> None:
        (self._waiting if self._lines or self._grids else self._done).extend(passages)

    def finish(self) -> list[Passage | Table]:
        self._close()
        return self._done

    def _close(self) -> None:
        if self._grids:
            self._done.extend(long_tables.table_items(self._grids))
        if self._lines:
            self._waiting.insert(self._waited, self._paragraphs.passage(self._lines))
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
