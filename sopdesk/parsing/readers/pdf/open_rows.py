"""Tells apart the rows of a table that no rule parts. They must not be confused with one row of wrapped cells."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sopdesk.parsing.readers.pdf.cells import is_figure, join_in_cell, spans_text
from sopdesk.parsing.readers.pdf.lines import drawn_in_turn, is_wide, rows_of, text_of
from sopdesk.parsing.readers.pdf.model import Row, Span
from sopdesk.text.addresses import without_addresses

_MOST_LABELS = 2  # columns that name a group of rows
_WRAP = re.compile(r"[，、,(（~～–至-]\n|\n[(（]")


class Stack(NamedTuple):
    """What stands between two rules in one column."""

    spans: list[Span]
    width: float
    merged: bool = False  # the rules show that it holds for other rows too


def open_rows(stacks: Sequence[Stack], is_first: bool) -> list[tuple[str, ...]]:
    """The rows, each with the labels of its group, or none if there is only one."""
    if sum(any(abs(span.top - stack.spans[0].top) > span.size / 2 for span in stack.spans) for stack in stacks) < 2:
        return []
    return max((_rows(stacks, labels, is_first) for labels in range(_MOST_LABELS + 1)), key=len)


def has_room(lines: list[Row], width: float) -> bool:
    """Whether each line stops although the next word would have fitted on it."""

    def needed(line: Row, following: Row) -> float:
        text, size = text_of(following), line[0].size
        word = size if is_wide(text[:1]) else 0.55 * size * (len(text.partition(" ")[0]) + 1)
        return line[-1].right - line[0].left + word + 1.2 * size  # with the cell's padding

    return all(needed(*pair) < width and not pair[1][0].text[0].islower() for pair in pairwise(lines))


def _rows(stacks: Sequence[Stack], labels: int, is_first: bool) -> list[tuple[str, ...]]:
    own = [
        stack
        for column, stack in enumerate(stacks)
        if column >= labels and not stack.merged and len(rows_of(stack.spans)) > 1
    ]
    if len(own) < 2:
        return []
    lines = rows_of(span for stack in own for span in stack.spans)
    runs = drawn_in_turn(lines)
    cell_by_cell = len(runs) == 1
    if cell_by_cell and len(own) > 2 and len(drawn_in_turn(rows_of(s for stack in own[1:] for s in stack.spans))) > 1:
        return []  # the first column holds one wrapped label
    if cell_by_cell:  # its author may have typed several rows into one, a line each
        runs = [range(index, index + 1) for index in range(len(lines))]
    records: list[set[Span]] = []
    for run in runs:
        drawn = {span for index in run for span in lines[index]}
        if not records or not drawn.isdisjoint(own[0].spans):
            records.append(set())
        records[-1] |= drawn
    columns = {id(stack): [spans_text([s for s in stack.spans if s in record]) for record in records] for stack in own}
    values = [list(map(without_addresses, column)) for column in columns.values()]
    if len(records) < 2 or not all(row[0] and any(row[1:]) for row in zip(*values, strict=True)):
        return []
    grouped = any(stack.spans and id(stack) not in columns for stack in stacks)
    # Each row was drawn in full before the next. With a line to each, that proves nothing.
    if len(runs) == len(lines) and not _are_rows(own, values, cell_by_cell, grouped, is_first):
        return []
    texts = [
        columns.get(id(stack)) or _shared(stack, records, is_label=cell_by_cell or column < stacks.index(own[0]))
        for column, stack in enumerate(stacks)
    ]
    return list(zip(*texts, strict=True))


def _are_rows(own: list[Stack], values: list[list[str]], cell_by_cell: bool, grouped: bool, is_first: bool) -> bool:
    figures = [column for column in values if all(map(is_figure, column))]
    if any(_WRAP.search("\n".join(cell for cell in column if len(cell) > 1)) for column in values):
        return False
    if any(" " not in join_in_cell(column[:2]) and column[0][-1].isascii() for column in figures):
        return False  # a number too long for its cell
    roomy = [has_room(rows_of(stack.spans), stack.width) for stack in own]
    is_full = all(map(all, values))
    if not cell_by_cell and ((sum(roomy) > 1 and not is_first) or (len(values[0]) > 3 and not grouped)):
        return True
    if not grouped:
        return is_full and bool(figures)
    alike = [column for column in figures if len({re.sub(r"[\d,. ]", "", cell) for cell in column}) == 1]
    return bool(alike) and (len(alike) > 1 or (is_full and (all(roomy) or not cell_by_cell)))


def _shared(stack: Stack, records: list[set[Span]], is_label: bool) -> list[str]:
    """A label holds from the row that it was drawn with until the next label. Another lone value is its row's alone."""
    if stack.merged or not stack.spans:
        return [spans_text(stack.spans)] * len(records)
    starts = [min(span.order for span in record) for record in records]
    ends = [max(span.order for span in record) for record in records]
    if not is_label:
        lone = stack.spans[0]
        at = max(0, sum(start < lone.order for start in starts) - 1)
        if any(span.top < lone.middle < span.bottom for span in records[at]):
            return [spans_text(stack.spans) * (index == at) for index in range(len(records))]
    entries: dict[int, list[Span]] = {}
    for span in stack.spans:
        entries.setdefault(sum(end < span.order for end in ends[:-1]), []).append(span)
    if all(index + 1 in entries for index in sorted(entries)[:-1]):  # one label, whose lines were drawn with the rows
        entries = {0: stack.spans}
    return [
        spans_text(entries[max((at for at in entries if at <= index), default=min(entries))])
        for index in range(len(records))
    ]
